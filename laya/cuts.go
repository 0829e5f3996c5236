package laya

import (
	"fmt"
	"strings"
)

// Truncated reports whether the state was cut to fit, for the answers or in any round of a tournament.
func (r Result) Truncated() bool { return r.cuts().Truncated() }

// Collapsed lists the questions with options that read alike once cut, for the answers or in any round of a tournament.
func (r Result) Collapsed() []Collapse { return r.cuts().Collapsed }

func (r Result) cuts() Usage {
	u := r.Usage.clone()
	for _, n := range r.Tournament {
		u.add(n.Usage.clone())
	}
	return u
}

// CutError says that a struct was filled in although the model did not get to read all that it was given.
// [WithWindows] reads all of a long state, [WithTournament] has room for many options, and [AllowCuts] accepts both cuts.
type CutError struct {
	Truncated []string   // the properties that were decided on only part of the state
	Collapsed []Collapse // those with options that the model could not tell apart
	State     int        // the index of the state in its batch
}

func (e *CutError) Error() string {
	var causes []string
	if len(e.Truncated) > 0 {
		causes = append(causes, fmt.Sprintf("the state was cut to fit for %q, and WithWindows would read all of it", e.Truncated))
	}
	if len(e.Collapsed) > 0 {
		causes = append(causes, e.Collapsed[0].String()+", and WithTournament or WithHeadMaxLen would give them room")
	}
	return strings.Join(causes, "; ") + "; AllowCuts accepts the values as they are"
}

// cutError returns nil if nothing was lost.
func (r Result) cutError(state int) error {
	if u := r.cuts(); u.Truncated() || len(u.Collapsed) > 0 {
		return &CutError{u.TruncatedQuestions, u.Collapsed, state}
	}
	return nil
}
