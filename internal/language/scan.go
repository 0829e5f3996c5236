package language

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/layago/laya-go/internal/language/spelling"
)

const (
	longestAcronym = 4

	// A long text repeats its words, so their scores are remembered.
	rememberAfter = 200
	maxRemembered = 1 << 15
)

// scanner finds the words of a text and scores them.
type scanner struct {
	scored     int
	remembered map[string]*spelling.Scores
}

// readSentence adds the evidence of the first sentence or line, and returns its length in bytes.
func (s *scanner) readSentence(text string, e *evidence) int {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case isLatin(r) || isDigit(r):
			size = s.readToken(text[at:], e)
		case r >= utf8.RuneSelf && unicode.IsLetter(r):
			size = readOtherScript(text[at:], e)
		case strings.ContainsRune("\n\r.!?。", r):
			return at + size
		}
		at += size
	}
	return len(text)
}

// isLatin leaves out the late forms, such as full-width letters, which English is not written in.
func isLatin(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return r < 0x2000 && unicode.Is(unicode.Latin, r)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAccent(r rune) bool { return 0x300 <= r && r <= 0x36f }

// readToken reads Latin letters and digits, and what joins them into an address, a path or an identifier.
// Only a token of letters alone is a word.
func (s *scanner) readToken(text string, e *evidence) (length int) {
	isWord := true
scan:
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		switch {
		case isLatin(r) || isAccent(r):
			e.anyLetter = true
		case isDigit(r):
			isWord = false
		default:
			if size = joinerLength(text[length:], isWord); size == 0 {
				break scan
			}
			isWord = false
		}
		length += size
	}
	if isWord {
		s.readWord(text[:length], e)
	}
	return length
}

// joinerLength measures the punctuation at the start of a text, if the token before it goes on after it.
func joinerLength(text string, afterWord bool) int {
	length := 0
	switch {
	case text[0] == ' ':
		return 0
	case strings.HasPrefix(text, "://"):
		length = 3
	case strings.IndexByte(`.@/\_=`, text[0]) >= 0, !afterWord && strings.IndexByte("-+?&%#:", text[0]) >= 0:
		length = 1
	default:
		return 0
	}
	if next, _ := utf8.DecodeRuneInString(text[length:]); isLatin(next) || isDigit(next) {
		return length
	}
	return 0
}

func (s *scanner) readWord(word string, e *evidence) {
	letters := utf8.RuneCountInString(word)
	if letters > spelling.MaxLetters {
		return
	}
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	weight := float32(1)
	switch shouted := letters > 1 && unicode.IsUpper(last); {
	case !unicode.IsUpper(first), shouted && len(word) > longestAcronym:
		e.ordinaryWords++
	case shouted || letters > 1 && e.words > 0: // any sentence starts with a capital
		weight = nameWeight
	}
	e.words++
	e.latinLetters += letters
	if scores := s.remembered[word]; scores != nil {
		e.addScores(scores, weight)
		return
	}
	scores := scoreWord(word)
	e.addScores(&scores, weight)
	s.remember(word, &scores)
}

func (s *scanner) remember(word string, scores *spelling.Scores) {
	if s.scored++; s.scored < rememberAfter {
		return
	}
	if s.remembered == nil || len(s.remembered) == maxRemembered {
		s.remembered = map[string]*spelling.Scores{}
	}
	s.remembered[word] = new(*scores)
}

// scoreWord gives the likeliest language 0, and the others no less than -wordLimit.
func scoreWord(word string) spelling.Scores {
	letters := make([]rune, 0, spelling.MaxLetters)
	for _, r := range norm.NFC.String(word) {
		letters = append(letters, unicode.ToLower(r))
	}
	scores := spelling.Score(letters)
	top := slices.Max(scores[:])
	for i := range scores {
		scores[i] = max(scores[i]-top, -wordLimit)
	}
	return scores
}

// readOtherScript reads a run of letters that are not Latin.
func readOtherScript(text string, e *evidence) (length int) {
	var word run
	var last rune
	word.first, _ = utf8.DecodeRuneInString(text)
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		if isLatin(r) || !unicode.IsLetter(r) && !unicode.IsMark(r) {
			break
		}
		word.letters, last, length = word.letters+1, r, length+size
	}
	e.anyLetter = true
	e.otherLetters += word.letters
	if isName := unicode.IsUpper(word.first) && !unicode.IsUpper(last); !isName {
		e.ordinaryOtherLetters += word.letters
	}
	e.noteRun(word)
	return length
}
