// Package language tells English text from any other, so that it can be sent to a model that reads it.
package language

import (
	"iter"
	"strings"
	"unicode"
)

// Verdict says whether a text is English.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota // too little to go on
	English
	Other
)

// The scripts that are not named after one of Unicode's.
const (
	NoScript    = "unknown" // there are no letters
	otherScript = "other"
)

// Latin is the script of English.
const Latin = "latin"

// Detection is what is known of a text's language.
type Detection struct {
	Verdict       Verdict
	Script        string  // in lower case
	Language      string  // an ISO 639-1 code, if the text is in Latin letters and one language stands out
	NonLatinShare float64 // of the letters in words
	Passage       string  // the sentence that decided it, when the text as a whole would not have been Other
}

// Detect reads all of the texts, as parts of one document. One sentence that is clearly not English makes it [Other].
func Detect(texts iter.Seq[string]) Detection {
	var (
		s       scanner
		whole   evidence
		foreign Detection
	)
	for text := range texts {
		for text != "" {
			var e evidence
			length := s.readSentence(text, &e)
			if foreign.Verdict != Other && e.clearlyForeign() {
				foreign = e.detection()
				foreign.Passage = strings.TrimSpace(text[:length])
			}
			whole.add(&e)
			text = text[length:]
		}
	}
	d := whole.detection()
	if d.Verdict != Other && foreign.Verdict == Other {
		foreign.NonLatinShare = d.NonLatinShare
		return foreign
	}
	return d
}

// OfCode reads a language tag or a locale, such as "en-GB" or "pt_BR.UTF-8". One that names no language is [Undecided].
func OfCode(code string) Verdict {
	code = strings.ToLower(strings.TrimSpace(code))
	if end := strings.IndexAny(code, "-_."); end >= 0 {
		code = code[:end]
	}
	switch code {
	case "", "c", "posix", "und", "mul", "zxx":
		return Undecided
	case "en", "eng", "english":
		return English
	}
	return Other
}

func scriptOf(letter rune) string {
	for name, table := range unicode.Scripts {
		if table != unicode.Latin && table != unicode.Common && unicode.Is(table, letter) {
			return strings.ToLower(name)
		}
	}
	return otherScript
}
