// Package prompt lays out a question and a state as one sequence of token ids:
//
//	[CLS] instructions [SEP] [MASK] option [MASK] option ... [SEP] state [SEP]
package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/engine"
)

// Budgets that the model was trained with.
const (
	maxOptionTokens      = 48 // the marker aside
	minOptionTokens      = 4  // the marker included
	instructionsReserve  = 16 // options are shortened if they would leave less
	minInstructionTokens = 8
)

// Tokenizer is what a Builder needs of one.
type Tokenizer interface {
	Encode(text string) []int32
	Decode(ids []int32) string
	ID(token string) (int32, bool)
}

// Builder makes sequences for one checkpoint. It is safe for concurrent use.
type Builder struct {
	tokenizer      Tokenizer
	maskText       string
	cls, sep, mask int32
}

// NewBuilder takes the checkpoint's special tokens as text.
func NewBuilder(t Tokenizer, cls, sep, mask string) (*Builder, error) {
	var ids [3]int32
	for i, token := range []string{cls, sep, mask} {
		var known bool
		if ids[i], known = t.ID(token); !known {
			return nil, fmt.Errorf("tokenizer_config.json names the special token %q, which tokenizer.json lacks", token)
		}
	}
	return &Builder{tokenizer: t, maskText: mask, cls: ids[0], sep: ids[1], mask: ids[2]}, nil
}

// Encode tokenises the whole of a user's text, in which the mask token counts as a space.
func (b *Builder) Encode(text string) []int32 {
	return b.tokenizer.Encode(strings.ReplaceAll(text, b.maskText, " "))
}

// Decode turns ids back into text.
func (b *Builder) Decode(ids []int32) string { return b.tokenizer.Decode(ids) }

// Question is a question as the model reads it.
type Question struct {
	Type         int
	TypeName     string
	Instructions string
	Options      []string
}

// Budget limits a sequence, and the question's share of it, in tokens.
type Budget struct {
	MaxLen, HeadMaxLen int
}

// Head is the part of a sequence before the state. One serves any number of states.
type Head struct {
	Distinct        int  // options whose tokens still differ
	TokensPerOption int  // what the options were cut to, or 0 if they fitted the budget together
	Shortened       bool // the instructions or an option lost tokens

	ids     []int32
	markers []int
	kind    int
	maxLen  int
	sep     int32
}

// Head tokenises a question, and refuses one whose options do not all fit.
func (b *Builder) Head(q Question, budget Budget) (*Head, error) {
	h := &Head{kind: q.Type, maxLen: budget.MaxLen, sep: b.sep}
	options := make([][]int32, len(q.Options))
	left := budget.HeadMaxLen
	for i, text := range q.Options {
		options[i] = append([]int32{b.mask}, h.cut(b.Encode(" "+text), maxOptionTokens)...)
		left -= len(options[i])
	}
	if left < instructionsReserve {
		h.TokensPerOption = max(minOptionTokens, (budget.HeadMaxLen-instructionsReserve)/max(1, len(options)))
		left = budget.HeadMaxLen
		for i := range options {
			options[i] = h.cut(options[i], h.TokensPerOption)
			left -= len(options[i])
		}
	}
	instructions := h.cut(b.Encode(q.TypeName+" question: "+q.Instructions), max(minInstructionTokens, left))

	h.ids = slices.Concat([]int32{b.cls}, instructions, []int32{b.sep})
	for _, option := range options {
		h.markers = append(h.markers, len(h.ids))
		h.ids = append(h.ids, option...)
	}
	h.Shortened = h.Shortened || len(h.ids) > budget.MaxLen
	h.ids = append(h.ids, b.sep)
	if fit, _ := slices.BinarySearch(h.markers, budget.MaxLen); fit < len(options) {
		return nil, fmt.Errorf("only %d of %d options fit in max_len=%d with head_max_len=%d; raise max_len, lower head_max_len or use fewer options",
			fit, len(options), budget.MaxLen, budget.HeadMaxLen)
	}
	slices.SortFunc(options, slices.Compare)
	h.Distinct = len(slices.CompactFunc(options, slices.Equal))
	return h, nil
}

func (h *Head) cut(ids []int32, limit int) []int32 {
	h.Shortened = h.Shortened || len(ids) > limit
	return ids[:min(len(ids), limit)]
}

// Room is how many tokens of a state fit after the head.
func (h *Head) Room() int { return max(0, h.maxLen-len(h.ids)-1) }

// Length is the length of the sequence for a state of this many tokens.
func (h *Head) Length(stateTokens int) int { return min(len(h.ids)+stateTokens+1, h.maxLen) }

// Sequence joins the head to as much of a state as fits: its start, or its end if keepTail is set.
func (h *Head) Sequence(state []int32, keepTail bool) engine.Sequence {
	kept := min(len(state), h.Room())
	if keepTail {
		state = state[len(state)-kept:]
	}
	ids := slices.Concat(h.ids, state[:kept], []int32{h.sep})
	return engine.Sequence{IDs: ids[:min(len(ids), h.maxLen)], Markers: h.markers, Type: h.kind, OptionsEnd: len(h.ids) - 1}
}
