package eval

import (
	"cmp"
	"slices"
)

// Confusion counts the answers with one right label and one given, which may be the same.
type Confusion struct {
	Expected  string `json:"expected"`
	Predicted string `json:"predicted"`
	Answers   int    `json:"answers"`
}

// confusions lists the commonest first.
func confusions(outcomes []*Outcome) (cells []Confusion) {
	counts := map[[2]string]int{}
	for _, o := range outcomes {
		expected, predicted := o.names()
		counts[[2]string{expected, predicted}]++
	}
	for pair, n := range counts {
		cells = append(cells, Confusion{pair[0], pair[1], n})
	}
	slices.SortFunc(cells, func(a, b Confusion) int {
		return cmp.Or(b.Answers-a.Answers, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Predicted, b.Predicted))
	})
	return cells
}

func macroF1(cells []Confusion) (mean float64) {
	mentions := map[string]int{}
	for _, c := range cells {
		mentions[c.Expected] += c.Answers
		mentions[c.Predicted] += c.Answers
	}
	for _, c := range cells {
		if c.Expected == c.Predicted {
			mean += 2 * float64(c.Answers) / float64(mentions[c.Expected]) / float64(len(mentions))
		}
	}
	return mean
}
