package email

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A sentence is a notice if it has a phrase from every group of one rule. No single phrase is enough, since people
// also write about confidential messages and mistakes.
var noticeRules = [][][]string{
	{
		{"this message", "this email", "this e-mail", "this communication", "this transmission"},
		{"confidential", "privileged"},
		{"intended solely", "intended only", "intended for", "intended exclusively", "addressee", "and privileged", "or privileged", "be privileged", "legally privileged"},
	},
	{{"if you are not the", "if you're not the"}, {"intended recipient", "addressee"}},
	{{"if you have received this", "if you received this"}, {"in error", "by mistake"}},
	{{"unauthorized", "unauthorised"}, {"disclosure", "dissemination", "distribution"}, {"prohibited"}},
	{{"consider the environment"}, {"before printing"}},
	{{"ce message", "ce courriel", "cet e-mail"}, {"confidentiel"}, {"destinataire"}}, //nolint:misspell // French
	{{"si vous avez reçu ce", "si vous recevez ce"}, {"par erreur"}},
	{{"este mensaje", "este correo", "esta mensagem", "este e-mail"}, {"confidencia"}, {"destinat", "privilegiad"}},
	{{"si ha recibido este", "si usted ha recibido este", "se você recebeu est", "se recebeu est"}, {"por erro", "por engano"}},
	{{"diese e-mail", "diese nachricht"}, {"vertraulich"}, {"geschützt", "adressat", "empfänger"}},
	{{"wenn sie nicht der"}, {"adressat", "empfänger"}},
}

// longestNotice keeps a long text without punctuation from going for the sake of a notice somewhere in it.
const longestNotice = 600

// withoutNotices removes sentences and not paragraphs, as a notice can follow the message with no blank line.
func withoutNotices(text string) string {
	var kept strings.Builder
	for text != "" {
		sentence := text[:sentenceLength(text)]
		text = text[len(sentence):]
		if !isNotice(sentence) {
			kept.WriteString(sentence)
		} else if strings.HasSuffix(sentence, "\n") {
			kept.WriteByte('\n')
		}
	}
	return strings.ReplaceAll(kept.String(), " \n", "\n")
}

// sentenceLength includes the space or line end after the sentence. A line that starts in lower case is a wrapped one.
func sentenceLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] != ' ' && text[i] != '\n' {
			continue
		}
		next, _ := utf8.DecodeRuneInString(text[i+1:])
		if strings.IndexByte(".!?", text[i-1]) >= 0 || text[i] == '\n' && !unicode.IsLower(next) {
			return i + 1
		}
	}
	return len(text)
}

func isNotice(sentence string) bool {
	if len(sentence) > longestNotice || strings.Contains(sentence, "?") {
		return false
	}
	sentence = strings.ToLower(strings.ReplaceAll(sentence, "\n", " "))
	lacksAll := func(phrases []string) bool {
		return !slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(sentence, phrase) })
	}
	return slices.ContainsFunc(noticeRules, func(rule [][]string) bool { return !slices.ContainsFunc(rule, lacksAll) })
}
