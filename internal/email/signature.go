package email

import (
	"slices"
	"strings"
	"unicode"
)

// The most that a signature holds.
const (
	signatureLines = 8
	signatureWords = 8   // in a line
	signatureBytes = 100 // likewise
)

var (
	// A farewell may be followed by a name, which is told from more of the sentence by its capitals.
	isFarewell = linePattern(`(((with )?(best|kind|warm|warmest) |thanks (and|&) )?(regards|wishes)|(all the )?best|cheers` +
		`|(yours )?(sincerely|faithfully|truly)|(many )?thanks( again| in advance| a lot)?|thank you( very much| so much| in advance)?` +
		`|(bien )?cordialement|merci|(un )?saludos?( cordiales)?|atentamente|(muchas )?gracias|atenciosamente|obrigad[oa]|abraços?` +
		`|mit freundlichen grü(ß|ss)en|(viele|beste|liebe) grü(ß|ss)e|cordiali saluti|met vriendelijke groet(en)?)` +
		`[,.!]*(?-i: [\p{Lu}\p{Lo}][\pL\pM'.-]*){0,3}`)
	isDeviceFooter = linePattern(`(sent from|envoyé de(puis)?|enviado (desde|do|de)|von meinem|inviato da)( my| mon| mi| meu)? ` +
		`(iphone|ipad|android|samsung|galaxy|phone|mobile|outlook|mail|yahoo mail)( (for|ios|android|windows|galaxy|smartphone|phone|device|gesendet|\d+))*\.?` +
		`|get outlook for (ios|android)`)
)

func withoutSignature(lines []string) []string {
	lines = slices.DeleteFunc(lines, isDeviceFooter)
	end, seen, onlyDetails := len(lines), 0, true
	for i := len(lines) - 1; i > 0 && seen <= signatureLines; i-- {
		switch line := lines[i]; {
		case line == "":
			continue
		case line == "--", onlyDetails && isFarewell(line):
			end = i
		case strings.Trim(line, "_-=") == "" && seen == 0:
			end = i // a rule that stood above something now removed
			continue
		default:
			onlyDetails = onlyDetails && isContactDetail(line)
		}
		seen++
	}
	return lines[:end]
}

// isContactDetail tells a name, a title, an address or a number from prose, which has more words in lower case.
func isContactDetail(line string) bool {
	words := strings.Fields(line)
	lower := 0
	for _, word := range words {
		if isLowerWord(word) {
			lower++
		}
	}
	isSentence := strings.ContainsAny(line, "?!。") || strings.HasSuffix(line, ".") && isLowerWord(words[len(words)-1])
	// Scripts without spaces or capitals make a whole sentence one word.
	isShort := len(words) <= signatureWords && len(line) <= signatureBytes
	return isShort && !isSentence && (len(words) == 1 || 2*lower < len(words))
}

func isLowerWord(word string) bool {
	word = strings.TrimRight(word, ".,")
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '\'' })
}
