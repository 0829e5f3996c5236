// Package nearest ranks texts by the cosine similarity of a caller's embeddings.
package nearest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Embed returns a vector for each text.
type Embed = func(ctx context.Context, texts []string) ([][]float32, error)

// Vectors calls embed and checks what it gives. The vectors are copies, since embed may reuse its memory.
func Vectors(ctx context.Context, embed Embed, texts []string) ([][]float32, error) {
	given, err := embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(given) != len(texts) {
		return nil, fmt.Errorf("the embedding function gave %d vectors for %d texts", len(given), len(texts))
	}
	vectors := make([][]float32, len(given))
	for i, v := range given {
		if square := dot(v, v); len(v) == 0 || math.IsNaN(square) || math.IsInf(square, 0) {
			return nil, errors.New("the embedding function gave a vector that is empty or not finite")
		}
		vectors[i] = slices.Clone(v)
	}
	return vectors, nil
}

// Match is one candidate's place in the list given, and its cosine similarity to the query.
type Match struct {
	Index      int
	Similarity float64
}

// Rank orders the candidates from the nearest. Ties keep their order, and a zero vector has a similarity of 0.
func Rank(query []float32, candidates [][]float32) ([]Match, error) {
	matches := make([]Match, len(candidates))
	queryNorm := math.Sqrt(dot(query, query))
	for i, c := range candidates {
		if len(c) != len(query) {
			return nil, fmt.Errorf("the embedding function gave vectors of both %d and %d numbers", len(query), len(c))
		}
		matches[i].Index = i
		if norms := math.Sqrt(dot(c, c)) * queryNorm; norms > 0 {
			matches[i].Similarity = min(max(dot(c, query)/norms, -1), 1)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return matches, nil
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
