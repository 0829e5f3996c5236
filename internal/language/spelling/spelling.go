// Package spelling tells how well one word fits each language that is written in Latin letters.
//
// The model is a linear classifier of low rank over a word's hashed letter sequences. The program in ./fit makes
// weights.bin, which is read in place, so nothing happens at start-up.
package spelling

import (
	_ "embed"
	"math"
)

// Languages are the model's ISO 639-1 codes, with English first.
var Languages = [...]string{
	"en", "af", "az", "bs", "ca", "cs", "cy", "da", "de", "es", "et", "eu", "fi", "fr", "ga", "hr", "hu", "id", "is", "it",
	"lg", "lt", "lv", "mi", "ms", "nb", "nl", "nn", "pl", "pt", "ro", "sk", "sl", "sn", "so", "sq", "st", "sv", "sw", "tl",
	"tn", "tr", "ts", "vi", "xh", "yo", "zu",
}

// The shape of weights.bin: a row of Rank signed bytes for each bucket, then one for each language.
const (
	Buckets = 1 << bucketBits
	Rank    = 24
	Step    = 1.0 / 32 // what one unit of a weight is worth

	bucketBits = 15
)

// MaxLetters is the length of the longest word.
const MaxLetters = 40

const longestSequence = 5

//go:embed weights.bin
var weights string

// Scores holds a log-likelihood for each of [Languages]. Only their differences mean anything.
type Scores [len(Languages)]float32

// Features appends the bucket of every short sequence of letters in a word, whose two ends count as letters.
func Features(buckets []uint16, word []rune) []uint16 {
	for start := -1; start < len(word); start++ {
		hash := uint32(1)
		for i := start; i <= len(word) && i < start+longestSequence; i++ {
			letter := ' '
			if i >= 0 && i < len(word) {
				letter = word[i]
			}
			hash = (hash ^ hash>>15 ^ uint32(letter)) * 0x9e3779b1
			buckets = append(buckets, uint16(hash>>(32-bucketBits)))
		}
	}
	return buckets
}

// Score rates a lower-case word in NFC.
func Score(word []rune) (scores Scores) {
	var room [(MaxLetters + 1) * longestSequence]uint16
	buckets := Features(room[:0], word)
	var sum [Rank]int32
	for _, bucket := range buckets {
		row := weights[int(bucket)*Rank:][:Rank]
		for i := range sum {
			sum[i] += int32(int8(row[i]))
		}
	}
	scale := float32(Step * Step / math.Sqrt(float64(len(buckets))))
	for language := range scores {
		row := weights[(Buckets+language)*Rank:][:Rank]
		var dot int32
		for i := 0; i < Rank; i += 4 {
			dot += sum[i]*int32(int8(row[i])) + sum[i+1]*int32(int8(row[i+1])) +
				sum[i+2]*int32(int8(row[i+2])) + sum[i+3]*int32(int8(row[i+3]))
		}
		scores[language] = float32(dot) * scale
	}
	return scores
}
