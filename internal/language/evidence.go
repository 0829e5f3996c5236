package language

import "github.com/layago/laya-go/internal/language/spelling"

// Margins between languages, in natural logarithms of likelihood.
const (
	englishMargin = 1.5 // English must lead by this much, since a wrong English is the costly mistake
	foreignMargin = 4   // another language must lead English by this much
	passageMargin = 10  // and by this much for one sentence to outweigh all the rest
	namingMargin  = 2   // a language is named when it leads every other by this much
	wordLimit     = 6   // the most that one word can count against a language, as it may be borrowed
	nameWeight    = 0.5 // of a name or an acronym, which say little about the text around them
)

const (
	foreignScriptShare   = 0.2 // of the letters, from which a text counts as written in another script
	passageScriptLetters = 4   // of another script, outside names, for one sentence to outweigh the rest
	passageOrdinaryWords = 2   // likewise, in Latin letters
)

// evidence is what a stretch of text says about its language.
type evidence struct {
	scores        spelling.Scores
	words         int // in Latin letters
	ordinaryWords int // of those, the ones that cannot be a name or an acronym
	anyLetter     bool

	latinLetters, otherLetters int
	ordinaryOtherLetters       int
	longestOther               run
}

// run is a word in another script.
type run struct {
	first   rune
	letters int
}

func (e *evidence) addScores(scores *spelling.Scores, weight float32) {
	for i := range e.scores {
		e.scores[i] += weight * scores[i]
	}
}

func (e *evidence) noteRun(r run) {
	if r.letters > e.longestOther.letters {
		e.longestOther = r
	}
}

func (e *evidence) add(part *evidence) {
	if part.words > 0 {
		e.addScores(&part.scores, 1)
	}
	e.words += part.words
	e.ordinaryWords += part.ordinaryWords
	e.anyLetter = e.anyLetter || part.anyLetter
	e.latinLetters += part.latinLetters
	e.otherLetters += part.otherLetters
	e.ordinaryOtherLetters += part.ordinaryOtherLetters
	e.noteRun(part.longestOther)
}

func (e *evidence) otherShare() float64 {
	return float64(e.otherLetters) / float64(max(1, e.otherLetters+e.latinLetters))
}

func (e *evidence) inOtherScript() bool { return e.otherShare() >= foreignScriptShare }

// bestExcept returns the likeliest language but one.
func (e *evidence) bestExcept(excluded int) int {
	best := -1
	for i, score := range &e.scores {
		if i != excluded && (best < 0 || score > e.scores[best]) {
			best = i
		}
	}
	return best
}

// lead is how far a language is ahead of all others. English is language 0.
func (e *evidence) lead(language int) float32 {
	return e.scores[language] - e.scores[e.bestExcept(language)]
}

func (e *evidence) clearlyForeign() bool {
	return e.ordinaryOtherLetters >= passageScriptLetters && e.inOtherScript() ||
		e.ordinaryWords >= passageOrdinaryWords && e.lead(0) <= -passageMargin
}

func (e *evidence) detection() Detection {
	d := Detection{Script: Latin, NonLatinShare: e.otherShare()}
	switch lead := e.lead(0); {
	case !e.anyLetter:
		d.Script = NoScript
	case e.inOtherScript():
		d.Verdict, d.Script = Other, scriptOf(e.longestOther.first)
	case lead >= englishMargin:
		d.Verdict, d.Language = English, spelling.Languages[0]
	case lead <= -foreignMargin:
		d.Verdict = Other
		if best := e.bestExcept(0); e.words > 1 && e.ordinaryWords > 0 && e.lead(best) >= namingMargin {
			d.Language = spelling.Languages[best]
		}
	}
	return d
}
