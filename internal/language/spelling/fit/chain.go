package main

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/language/spelling"
)

const wordStart = "^"

// orders are Lingua's files, for sequences of one to five letters.
var orders = []string{"unigrams", "bigrams", "trigrams", "quadrigrams", "fivegrams"}

// chain is a Markov chain of words: for up to four letters, what comes next.
type chain map[string]*context

type context struct {
	frequency float64 // what next leaves of it is the end of the word
	next      []step
}

type step struct {
	letter    rune
	frequency float64
}

// readChain recovers the ends of words, which Lingua does not mark: a sequence starts a word as often as no letter
// comes before it, and ends one as often as none follows.
func readChain(dir string) (chain, error) {
	frequencies := map[string]float64{"": 1}
	for _, order := range orders {
		if err := readFrequencies(dir, order, frequencies); err != nil {
			return nil, err
		}
	}
	delete(frequencies, "")
	starts := map[string]float64{}
	for letters, frequency := range frequencies {
		if utf8.RuneCountInString(letters) < len(orders) {
			starts[letters] += frequency
		}
		if _, size := utf8.DecodeRuneInString(letters); size < len(letters) {
			starts[letters[size:]] -= frequency
		}
	}
	for letters, frequency := range starts {
		if frequency > 1e-12 {
			frequencies[wordStart+letters] = frequency
		}
	}
	c := chain{}
	for letters, frequency := range frequencies {
		before, last := cutLast(letters)
		if c[before] == nil {
			c[before] = &context{frequency: frequencies[before]}
		}
		c[before].next = append(c[before].next, step{last, frequency})
	}
	for _, at := range c {
		slices.SortFunc(at.next, func(a, b step) int { return cmp.Compare(a.letter, b.letter) })
	}
	for _, first := range c[wordStart].next {
		c[wordStart].frequency += first.frequency
	}
	return c, nil
}

// readFrequencies adds one file, which gives the chance of each sequence's last letter after the others.
func readFrequencies(dir, order string, frequencies map[string]float64) error {
	archive, err := zip.OpenReader(filepath.Join(dir, order+".json.zip"))
	if err != nil {
		return err
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, order+".json")
	if err != nil {
		return err
	}
	var file struct{ Ngrams map[string]string }
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	for fraction, sequences := range file.Ngrams {
		var numerator, denominator float64
		if _, err := fmt.Sscanf(fraction, "%f/%f", &numerator, &denominator); err != nil {
			return err
		}
		for letters := range strings.FieldsSeq(sequences) {
			before, _ := cutLast(letters)
			frequencies[letters] = frequencies[before] * numerator / denominator
		}
	}
	return nil
}

func cutLast(letters string) (before string, last rune) {
	last, size := utf8.DecodeLastRuneInString(letters)
	return letters[:len(letters)-size], last
}

// draw returns a word, about as often as it would occur in running text.
func (c chain) draw(random *rand.Rand) string {
	word := []rune(wordStart)
	for len(word) <= spelling.MaxLetters {
		letter, found := c[string(word[max(0, len(word)-len(orders)+1):])].draw(random)
		if !found {
			break
		}
		word = append(word, letter)
	}
	return string(word[1:])
}

func (at *context) draw(random *rand.Rand) (letter rune, found bool) {
	if at == nil {
		return 0, false
	}
	left := random.Float64() * at.frequency
	for _, s := range at.next {
		if left -= s.frequency; left < 0 {
			return s.letter, true
		}
	}
	return 0, false
}
