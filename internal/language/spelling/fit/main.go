// Command fit makes the spelling model from the letter statistics of Lingua (Apache-2.0), which were counted on the
// Wortschatz news corpora of Leipzig University. It draws words from those statistics, and learns to tell them apart.
//
//	go mod download -json github.com/pemistahl/lingua-go@v1.0.5   # prints DIR
//	go run ./internal/language/spelling/fit DIR internal/language/spelling/weights.bin
package main

import (
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/layago/laya-go/internal/language/spelling"
)

const (
	wordsPerLanguage = 250_000
	englishWeight    = 8   // English gets this many times the words, since every decision is about it
	unaccentedShare  = 0.2 // people often leave accents out
	learningRate     = 0.1
)

type example struct {
	word     string
	language int
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: fit LINGUA_FOLDER OUTPUT")
	}
	random := rand.New(rand.NewPCG(1, 2))
	examples, err := drawExamples(os.Args[1], random)
	if err != nil {
		log.Fatal(err)
	}
	m := newModel(random)
	for i, e := range examples {
		m.learn(e, learningRate*(1-float32(i)/float32(len(examples))))
	}
	if err := os.WriteFile(os.Args[2], m.bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

func drawExamples(lingua string, random *rand.Rand) ([]example, error) {
	var examples []example
	for language, code := range spelling.Languages {
		words, err := readChain(filepath.Join(lingua, "language-models", code))
		if err != nil {
			return nil, err
		}
		count := wordsPerLanguage
		if language == 0 {
			count *= englishWeight
		}
		for range count {
			word := words.draw(random)
			if random.Float64() < unaccentedShare {
				word = unaccented(word)
			}
			examples = append(examples, example{word, language})
		}
	}
	random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	return examples, nil
}

func unaccented(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(word))
}

type row [spelling.Rank]float32

// addScaled keeps each weight within what a byte can hold.
func (r *row) addScaled(other *row, by float32) {
	const limit = 127 * spelling.Step
	for i := range r {
		if v := r[i] + by*other[i]; v > -limit && v < limit {
			r[i] = v
		}
	}
}

// model has the rows of weights.bin.
type model []row

func newModel(random *rand.Rand) model {
	m := make(model, spelling.Buckets+len(spelling.Languages))
	for language := range spelling.Languages {
		for i := range spelling.Rank {
			m[spelling.Buckets+language][i] = float32(random.NormFloat64()) / 4
		}
	}
	return m
}

// learn takes one step of gradient descent on the cross-entropy.
func (m model) learn(e example, rate float32) {
	buckets := spelling.Features(make([]uint16, 0, 256), []rune(e.word))
	scale := float32(1 / math.Sqrt(float64(len(buckets))))
	var hidden, gradient row
	for _, bucket := range buckets {
		for i, w := range &m[bucket] {
			hidden[i] += scale * w
		}
	}
	languages := m[spelling.Buckets:]
	var scores spelling.Scores
	for language := range scores {
		for i, w := range &languages[language] {
			scores[language] += w * hidden[i]
		}
	}
	scores[0] += float32(math.Log(englishWeight)) // so that the weights themselves do not favour English
	top, total := slices.Max(scores[:]), float32(0)
	for language, score := range scores {
		scores[language] = float32(math.Exp(float64(score - top)))
		total += scores[language]
	}
	scores[e.language] -= total
	for language, score := range scores {
		if miss := -score / total; miss*miss > 1e-6 {
			gradient.addScaled(&languages[language], miss)
			languages[language].addScaled(&hidden, miss*rate/50) // every word moves these rows
		}
	}
	for _, bucket := range buckets {
		m[bucket].addScaled(&gradient, rate*scale)
	}
}

func (m model) bytes() (data []byte) {
	for _, r := range m {
		for _, w := range r {
			data = append(data, byte(int8(math.Round(float64(w)/spelling.Step))))
		}
	}
	return data
}
