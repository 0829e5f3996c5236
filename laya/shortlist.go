package laya

import (
	"cmp"
	"context"
	"fmt"

	"github.com/layago/laya-go/internal/nearest"
	"github.com/layago/laya-go/schema"
)

const defaultShortlistSize = 20

// EmbedFunc returns a vector for each text, all of one length. Concurrent calls run it concurrently.
type EmbedFunc = nearest.Embed

// Shortlist answers a choice of many options by asking about only those whose embeddings are nearest to the state's,
// the nearest first. The answer's probabilities are over those.
type Shortlist struct {
	Embed EmbedFunc
	Size  int // options kept; 0: 20
}

// CachedEmbed remembers the vectors of up to the given number of texts, so that calls share their options' embeddings.
func CachedEmbed(embed EmbedFunc, texts int) EmbedFunc { return nearest.Cached(embed, texts) }

func (s *Shortlist) validate() error {
	switch {
	case s == nil:
		return nil
	case s.Embed == nil:
		return refuse("shortlist", "has no embedding function")
	case s.Size < 0:
		return refuse("shortlist", "must keep at least 1 option, not %d", s.Size)
	}
	return nil
}

// shortlister embeds each question's options once for a whole request.
type shortlister struct {
	*Shortlist
	options map[string][][]float32
}

func (s shortlister) narrow(ctx context.Context, entrants []entrant) error {
	if s.Shortlist == nil {
		return nil
	}
	for _, e := range entrants {
		questions, reports := e.choices()
		e.result.Shortlist = reports
		for i, q := range questions {
			if err := s.narrowOne(ctx, e.text, q, &reports[i]); err != nil {
				return fmt.Errorf("the shortlist for %q: %w", q.ID, err)
			}
		}
	}
	return nil
}

func (s shortlister) narrowOne(ctx context.Context, text string, q *Question, report *Narrowing) error {
	if report.Size = cmp.Or(s.Size, defaultShortlistSize); len(q.Options) <= report.Size {
		return nil
	}
	texts := []string{q.Instructions + "\n" + text}
	options, known := s.options[q.ID]
	if !known {
		texts = append(texts, Question{Type: q.Type, Options: q.Options}.OptionTexts()...)
	}
	vectors, err := nearest.Vectors(ctx, s.Embed, texts)
	if err != nil {
		return err
	}
	if !known {
		options = vectors[1:]
		s.options[q.ID] = options
	}
	matches, err := nearest.Rank(vectors[0], options)
	if err != nil {
		return err
	}
	kept := make([]schema.Option, report.Size)
	for i, m := range matches[:report.Size] {
		kept[i], report.Scores = q.Options[m.Index], append(report.Scores, m.Similarity)
	}
	report.keep(q, kept)
	return nil
}
