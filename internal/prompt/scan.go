package prompt

import (
	"cmp"
	"fmt"
)

// The default window leaves the whole of the question's budget free, and a little more.
const (
	windowReserve    = 8
	minDefaultWindow = 64
)

// Scan lays overlapping windows over a long state.
type Scan struct {
	Size, Stride int
	Room         int // the most that every question can read
	whole        int // a state of up to this many tokens is not split
}

// NewScan fits the size and stride that were asked for, 0 being the default, to the room that the heads leave.
func NewScan(heads []*Head, budget Budget, size, stride int) (Scan, error) {
	room := budget.MaxLen
	for _, h := range heads {
		room = min(room, h.Room())
	}
	asked := cmp.Or(size, max(minDefaultWindow, budget.MaxLen-budget.HeadMaxLen-windowReserve))
	switch {
	case room == 0:
		return Scan{}, fmt.Errorf("a question fills all of max_len=%d and leaves no room for a window; raise max_len or use fewer options", budget.MaxLen)
	case stride > asked:
		return Scan{}, fmt.Errorf("a stride of %d would skip tokens between windows of %d", stride, asked)
	}
	s := Scan{Size: min(asked, room), Stride: stride, Room: room, whole: min(cmp.Or(size, room), room)}
	if stride == 0 || stride > s.Size {
		s.Stride = max(1, s.Size/2)
	}
	return s, nil
}

// Count is how many windows cover a state of this many tokens.
func (s Scan) Count(tokens int) int {
	if tokens <= s.whole {
		return 1
	}
	return 1 + (tokens-s.Size+s.Stride-1)/s.Stride
}
