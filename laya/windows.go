package laya

import (
	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/prompt"
)

// MaxWindows limits the windows of one state.
const MaxWindows = 4096

// Windows says how to read a state that is too long for one sequence. Each question is asked of each window.
// A noul takes its answer from the window where it is most probable; a choice or a score, from the most confident one.
type Windows struct {
	Size   int // tokens of the state in each window, capped at what the questions leave; 0: MaxLen - HeadMaxLen - 8
	Stride int // tokens from one window's start to the next; 0: half of the size
}

// Window is the part of a long state that an answer came from.
type Window struct {
	Index, Count         int
	TokenStart, TokenEnd int
	Text                 string
}

func (w *Windows) validate() error {
	switch {
	case w == nil:
		return nil
	case w.Size < 0 || w.Size > engine.MaxTokens || w.Stride < 0 || w.Stride > engine.MaxTokens:
		return refuse("windows", "the size and the stride must be from 1 to %d tokens", engine.MaxTokens)
	}
	return nil
}

// view is what one sequence holds of a state.
type view struct {
	ids      []int32
	keepTail bool
	window   *Window // nil for the whole state
}

// views splits a state into windows if the request asks for that and it does not fit.
func (j *job) views(s source, p *plan) ([]view, error) {
	whole, w := []view{{ids: s.ids, keepTail: s.keepTail}}, j.request.Windows
	if w == nil {
		return whole, nil
	}
	scan, err := prompt.NewScan(p.heads, p.budget, w.Size, w.Stride)
	if err != nil {
		return nil, refuse("windows", "%v", err)
	}
	count := scan.Count(len(s.ids))
	if count == 1 {
		return whole, nil
	}
	if count > MaxWindows {
		return nil, refuse(s.path, "%d windows are over the limit of %d; split it or raise the stride", count, MaxWindows)
	}
	views := make([]view, count)
	for i := range views {
		start := i * scan.Stride
		end := min(start+scan.Size, len(s.ids))
		// As in Python, a window is tokenised as a text of its own, which can add a token where a word was split.
		text := j.agent.builder.Decode(s.ids[start:end])
		ids := j.agent.builder.Encode(text)
		if len(ids) > scan.Room { // and Python would then cut its end off
			ids = s.ids[start:end]
		}
		views[i] = view{ids: ids, window: &Window{Index: i, Count: count, TokenStart: start, TokenEnd: end, Text: text}}
	}
	return views, nil
}
