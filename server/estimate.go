package server

import (
	"cmp"

	"github.com/layago/laya-go/laya"
)

const (
	bytesPerToken = 3 // English prose has about 4, and JSON and other scripts fewer

	// unreadTokens caps the estimate for a body that has not arrived, so that stalled uploads keep little work out.
	unreadTokens = 128

	sequenceOverhead = 8   // special tokens, and the name of the question's type
	optionOverhead   = 2   // the marker and the colon
	answerOverhead   = 256 // bytes of an answer's fixed fields
	entryOverhead    = 32  // bytes of an option's probability
)

func estimateUnread(contentLength int64) int64 {
	if contentLength < 0 {
		return unreadTokens
	}
	return min(1+contentLength/bytesPerToken, unreadTokens)
}

// estimate gives the tokens that a valid request will take and the bytes of its answers, from lengths alone.
// Each question reads each state again, once for each window and each group of a tournament.
func estimate(r laya.Request, modelMaxLen int) (tokens, answerBytes int64) {
	maxLen := int64(cmp.Or(r.MaxLen, modelMaxLen))
	heads, groups := make([]int64, len(r.Questions)), make([]int64, len(r.Questions))
	for i, q := range r.Questions {
		var optionBytes int64
		for _, option := range q.OptionTexts() {
			optionBytes += int64(len(option))
		}
		options := int64(q.OptionCount())
		groups[i] = groupsOf(q, r.Tournament)
		heads[i] = sequenceOverhead + int64(len(q.Instructions))/bytesPerToken + (optionBytes/bytesPerToken+options*optionOverhead)/groups[i]
		answerBytes += int64(len(r.States)) * (answerOverhead + int64(len(q.ID)) + optionBytes + options*entryOverhead)
	}
	for _, state := range r.States {
		stateText, _ := laya.StateText(state) // the request is valid
		size, windows := windowsOf(1+int64(len(stateText))/bytesPerToken, maxLen, r.Windows)
		for i, head := range heads {
			tokens += windows * groups[i] * min(head+size, maxLen)
		}
	}
	return tokens, answerBytes
}

func groupsOf(q laya.Question, t *laya.Tournament) int64 {
	if t == nil {
		return 1
	}
	size := cmp.Or(t.GroupSize, laya.DefaultGroupSize)
	if !isChoiceOver(q, size) {
		return 1
	}
	return 1 + int64(len(q.Options)/(size-1)) // each group puts out all but one
}

func windowsOf(stateTokens, maxLen int64, w *laya.Windows) (size, windows int64) {
	if w == nil {
		return stateTokens, 1
	}
	size = min(cmp.Or(int64(w.Size), maxLen/2+1), maxLen, stateTokens)
	stride := min(cmp.Or(int64(w.Stride), size/2+1), size)
	return size, min(1+(stateTokens-size+stride-1)/stride, laya.MaxWindows)
}
