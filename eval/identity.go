package eval

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/layago/laya-go/laya"
)

func (r *Report) identify(outcomes []*Outcome) error {
	var labels, questions []digest
	rows, byRow := group(outcomes, rowOf)
	for _, row := range rows {
		text, err := laya.StateText(row.State)
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		state := sha256.Sum256([]byte(text))
		for _, o := range byRow[row] {
			question, err := laya.Questions{o.Question}.MarshalJSON()
			if err != nil {
				return fmt.Errorf("line %d: %w", row.Line, err)
			}
			labels = append(labels, sha256.Sum256(fmt.Appendf(nil, "%x %q %v", state, o.Question.ID, o.Label)))
			questions = append(questions, sha256.Sum256(question))
		}
	}
	r.Rows, r.RowsDigest, r.QuestionsDigest = len(rows), combine(sorted(labels)), combine(slices.Compact(sorted(questions)))
	return nil
}

type digest = [sha256.Size]byte

func sorted(digests []digest) []digest {
	slices.SortFunc(digests, func(a, b digest) int { return bytes.Compare(a[:], b[:]) })
	return digests
}

func combine(digests []digest) string {
	hash := sha256.New()
	for _, d := range digests {
		hash.Write(d[:])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
