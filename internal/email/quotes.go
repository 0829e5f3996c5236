package email

import (
	"slices"
	"strings"
)

var (
	// A mail program introduces a quote with a date or an address, and a verb.
	readsAsAttribution = linePattern(`(on|le|el|em|am|il|op) .*(\d{4}|\d:\d\d|\d[/.]\d|\S@\S).*(wrote|écrit|escribió|escreveu|schrieb|scritto|schreef).{0,120}:` +
		`|.*<\S+@\S+> wrote:`)
	isDivider = linePattern(`-{2,} ?(original message|forwarded message|message d'origine|message transféré|mensaje (original|reenviado)` +
		`|mensagem (original|encaminhada)|(ursprüngliche|weitergeleitete) nachricht) ?-{2,}|begin forwarded message:`)
	isSenderField = linePattern(`\*?(from|de|von|da|van) ?:.+`)
	isOtherField  = linePattern(`\*?(sent|date|subject|envoyé|objet|enviad[oa]( e[lm])?|fecha|data|asunto|assunto|gesendet|datum|betreff|inviato|verzonden) ?:.+`)
)

// withoutQuotes keeps replies that are written between or below quoted lines.
func withoutQuotes(lines []string) (kept []string) {
	hasText := false
	for i := 0; i < len(lines); i++ {
		rest := lines[i:]
		if n := attributionLines(rest); n > 0 {
			if quoteFollows(rest[n:]) {
				i += n - 1
				continue
			}
			if hasText {
				break
			}
		}
		if hasText && startsEarlierMessage(rest) {
			break
		}
		if !isQuoted(rest[0]) {
			kept = append(kept, rest[0])
			hasText = hasText || rest[0] != ""
		}
	}
	return kept
}

func isQuoted(line string) bool { return strings.HasPrefix(line, ">") }

func quoteFollows(lines []string) bool {
	i := slices.IndexFunc(lines, func(line string) bool { return line != "" })
	return i >= 0 && isQuoted(lines[i])
}

// attributionLines counts the lines of an attribution at the start, which may be wrapped once.
func attributionLines(lines []string) int {
	switch {
	case isAttribution(lines[0]):
		return 1
	case len(lines) > 1 && strings.HasSuffix(lines[1], ":") && !isAttribution(lines[1]) && isAttribution(lines[0]+" "+lines[1]):
		return 2
	}
	return 0
}

func isAttribution(line string) bool {
	return strings.HasSuffix(line, ":") && readsAsAttribution(line)
}

// startsEarlierMessage finds a divider or a block of headers. "From:" alone could be the start of a journey.
func startsEarlierMessage(lines []string) bool {
	first := lines[0]
	if !isSenderField(first) {
		return isDivider(first)
	}
	next := lines[1:min(len(lines), 5)]
	fields := 0
	for _, line := range next {
		if isOtherField(line) {
			fields++
		}
	}
	return fields >= 2 || fields == 1 && strings.Contains(first, "@")
}
