package queue

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// Guesses, which size batches and windows and decide no answer.
const (
	bytesPerToken  = 4
	usualMaxLen    = 512
	sequenceTokens = 8 // around a question's own words
	answerBytes    = 256
	optionBytes    = 12
)

// sharedAsk is an ask with what is worked out once for all the rows that share it.
type sharedAsk struct {
	ask
	sum                      [sha256.Size]byte
	bytes, resultSize, heads int64
}

// encoder turns requests into tasks.
type encoder struct{ last *sharedAsk }

func (e *encoder) share(r laya.Request) (*sharedAsk, error) {
	switch a := askOf(r); {
	case r.Shortlist != nil:
		return nil, &laya.InputError{Path: "shortlist", Reason: "its function cannot be sent to a worker"}
	case len(r.Hooks) > 0:
		return nil, &laya.InputError{Path: "hooks", Reason: "functions cannot be sent to a worker; give them to its agent"}
	case e.last != nil && reflect.DeepEqual(a, e.last.ask):
		return e.last, nil
	}
	if err := r.Validate(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(askOf(r))
	if err != nil {
		return nil, err
	}
	e.last = &sharedAsk{ask: askOf(r), sum: sha256.Sum256(text), bytes: int64(len(text))}
	for _, q := range r.Questions {
		e.last.heads += int64(sequenceTokens + (len(q.Instructions)+len(strings.Join(q.OptionTexts(), " ")))/bytesPerToken)
		e.last.resultSize += int64(answerBytes + optionBytes*q.OptionCount())
	}
	return e.last, nil
}

// encode returns the error that an agent would, if the request is not valid.
func (e *encoder) encode(index int64, r laya.Request) (task, *sharedAsk, error) {
	a, err := e.share(r)
	if err != nil {
		return task{}, nil, err
	}
	t, hash := task{Key: rowKey{Index: index}, Tokens: 1}, sha256.New()
	hash.Write(a.sum[:])
	for _, given := range r.States {
		text, err := laya.StateText(given)
		if err != nil {
			return task{}, nil, cmp.Or(r.Validate(), err) // which names the state's place
		}
		s := state{text, !isString(given)}
		fmt.Fprintf(hash, "%t %d %s", s.JSON, len(text), text)
		t.States, t.Tokens = append(t.States, s), t.Tokens+a.tokens(len(text))
	}
	copy(t.Key.Sum[:], hash.Sum(nil))
	return t, a, nil
}

func (a *sharedAsk) tokens(stateBytes int) int64 {
	read := min(stateBytes/bytesPerToken, cmp.Or(a.MaxLen, usualMaxLen))
	if a.Windows != nil {
		read = max(read, 2*stateBytes/bytesPerToken-usualMaxLen) // they overlap by half
	}
	return a.heads + int64(len(a.Questions))*int64(read)
}

func isString(state any) bool {
	switch state := state.(type) {
	case string, []byte:
		return true
	case pyjson.Value:
		return state.Kind() == pyjson.String
	}
	text, err := json.Marshal(state)
	return err == nil && text[0] == '"'
}

func (t task) stateBytes() (sum int64) {
	for _, s := range t.States {
		sum += int64(len(s.Text))
	}
	return sum
}
