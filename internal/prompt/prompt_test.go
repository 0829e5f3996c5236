package prompt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// words makes a token of each word, so that a test can read its sequences.
type words struct{ seen []string }

func (w *words) ID(token string) (int32, bool) {
	if !slices.Contains(w.seen, token) {
		w.seen = append(w.seen, token)
	}
	return int32(slices.Index(w.seen, token)), token != "unknown"
}

func (w *words) Encode(text string) (ids []int32) {
	for word := range strings.FieldsSeq(text) {
		id, _ := w.ID(word)
		ids = append(ids, id)
	}
	return ids
}

func (w *words) Decode(ids []int32) string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		tokens[i] = w.seen[id]
	}
	return strings.Join(tokens, " ")
}

func build(t *testing.T, instructions string, options []string, budget Budget) (*words, *Builder, *Head, error) {
	w := &words{}
	b, err := NewBuilder(w, "<cls>", "<sep>", "<mask>")
	if err != nil {
		t.Fatal(err)
	}
	head, err := b.Head(Question{TypeName: "choice", Instructions: instructions, Options: options}, budget)
	return w, b, head, err
}

func desks(n int) (labels []string) {
	for i := range n {
		labels = append(labels, fmt.Sprint("send this to desk ", i))
	}
	return labels
}

func TestStateIsCutToTheRoomThatTheHeadLeaves(t *testing.T) {
	const head = "<cls> choice question: Who? <sep> <mask> a <mask> b"
	for _, c := range []struct {
		maxLen   int
		keepTail bool
		want     string
	}{
		{99, false, head + " <sep> 1 2 3 <sep>"},
		{13, false, head + " <sep> 1 2 <sep>"},
		{13, true, head + " <sep> 2 3 <sep>"},
		{11, true, head + " <sep> <sep>"},
		{9, true, head},
	} {
		w, b, h, err := build(t, "Who?", []string{"a", "b"}, Budget{c.maxLen, 192})
		if err != nil {
			t.Fatal(err)
		}
		s := h.Sequence(b.Encode("1 2 3"), c.keepTail)
		if got := w.Decode(s.IDs); got != c.want || !slices.Equal(s.Markers, []int{5, 7}) || s.OptionsEnd != 9 || h.Shortened {
			t.Errorf("%+v: %s, markers %v, options end at %d", c, got, s.Markers, s.OptionsEnd)
		}
	}
}

func TestMaskInTheUsersTextIsASpace(t *testing.T) {
	w, b, h, _ := build(t, "x<mask>y", []string{"a <mask>"}, Budget{99, 99})
	const want = "<cls> choice question: x y <sep> <mask> a <sep> 1 2 [MASK] <sep>"
	if got := w.Decode(h.Sequence(b.Encode("1<mask>2 [MASK]"), false).IDs); got != want {
		t.Fatal(got)
	}
}

func TestManyOptionsLeaveLessRoomThanTheHeadBudgetSuggests(t *testing.T) {
	_, _, h, err := build(t, strings.Repeat("word ", 20), desks(100), Budget{512, 192})
	if err != nil || h.Room() != 100 {
		t.Fatal(h, err)
	}
}

func TestOptionsCutToOnePrefixAreCounted(t *testing.T) {
	_, _, h, _ := build(t, "Who?", desks(60), Budget{512, 192})
	if h.Distinct != 1 || h.TokensPerOption != 4 || !h.Shortened {
		t.Fatalf("%+v", h)
	}
}

func TestOptionsPastTheEndAreRefusedWithBothBudgets(t *testing.T) {
	_, _, _, err := build(t, strings.Repeat("word ", 20), desks(140), Budget{512, 192})
	if err == nil || !strings.Contains(err.Error(), "only 126 of 140 options fit in max_len=512 with head_max_len=192") {
		t.Fatal(err)
	}
}

func TestAnOptionKeeps48Tokens(t *testing.T) {
	_, _, h, _ := build(t, "Who?", []string{strings.Repeat("word ", 60), "b"}, Budget{512, 192})
	if markers := h.Sequence(nil, false).Markers; markers[1]-markers[0] != 49 || !h.Shortened || h.TokensPerOption != 0 {
		t.Fatalf("%+v", h)
	}
}

func TestUnknownSpecialTokenIsRefused(t *testing.T) {
	if _, err := NewBuilder(&words{}, "<cls>", "<sep>", "unknown"); err == nil || !strings.Contains(err.Error(), `"unknown"`) {
		t.Fatal(err)
	}
}
