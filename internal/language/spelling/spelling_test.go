package spelling

import (
	"slices"
	"testing"
)

func TestWeightsHaveTheDeclaredShape(t *testing.T) {
	if want := (Buckets + len(Languages)) * Rank; len(weights) != want {
		t.Errorf("%d bytes, want %d; fit them again", len(weights), want)
	}
}

func TestTypicalWordsFitTheirOwnLanguageBest(t *testing.T) {
	for word, want := range map[string]string{"through": "en", "wirklich": "de", "beaucoup": "fr", "wszystko": "pl", "người": "vi"} {
		scores := Score([]rune(word))
		if got := Languages[slices.Index(scores[:], slices.Max(scores[:]))]; got != want {
			t.Errorf("%s: %s, want %s", word, got, want)
		}
	}
}
