package nearest

import (
	"context"
	"crypto/sha256"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Cached remembers the vectors of the texts that were last used, and none of the texts.
func Cached(embed Embed, size int) Embed {
	cache, _ := lru.New[[sha256.Size]byte, []float32](max(size, 1)) // fails only for a size under 1
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		vectors := make([][]float32, len(texts))
		var missing []string
		var places []int
		for i, text := range texts {
			if v, found := cache.Get(sha256.Sum256([]byte(text))); found {
				vectors[i] = slices.Clone(v)
			} else {
				missing, places = append(missing, text), append(places, i)
			}
		}
		if len(missing) == 0 {
			return vectors, nil
		}
		fresh, err := Vectors(ctx, embed, missing)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			vectors[place] = fresh[i]
			cache.Add(sha256.Sum256([]byte(texts[place])), slices.Clone(fresh[i]))
		}
		return vectors, nil
	}
}
