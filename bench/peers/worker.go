package peers

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// A worker is a running python/worker.py, which holds one peer.
type worker struct {
	child   *child
	orders  io.Writer
	replies *bufio.Reader
	kill    context.CancelFunc
}

type reply struct {
	Seconds       float64     `json:"seconds"` // by the worker's own clock, so that the pipe does not count
	Tokens        int         `json:"tokens"`
	Probabilities [][]float64 `json:"probabilities"` // by state and question, and then by option
}

// startWorker returns when the peer has loaded.
func startWorker(ctx context.Context, python string, args ...string) (*worker, error) {
	ctx, kill := context.WithCancel(ctx)
	c := newChild(ctx, python, args...)
	c.Env = append(c.Env, "HF_HUB_OFFLINE=1")
	orders, inErr := c.StdinPipe()
	replies, outErr := c.StdoutPipe()
	if err := cmp.Or(inErr, outErr, c.Start()); err != nil {
		kill()
		return nil, err
	}
	w := &worker{c, orders, bufio.NewReader(replies), kill}
	if _, err := w.receive(); err != nil {
		w.stop()
		return nil, err
	}
	return w, nil
}

func (w *worker) stop() {
	w.kill()
	_ = w.child.Wait() // it reports the kill, or that receive has waited already
}

func (w *worker) receive() (r reply, err error) {
	line, err := w.replies.ReadBytes('\n')
	if err != nil {
		return r, w.child.explain(cmp.Or(w.child.Wait(), errors.New("it ended without a reply")))
	}
	return r, json.Unmarshal(line, &r)
}

func (w *worker) ask(r request, rehearse bool) (reply, error) {
	order := pyjson.NewObject(pyjson.Pair("rehearse", pyjson.NewBool(rehearse)), pyjson.Pair("request", r.wire))
	_, _ = io.WriteString(w.orders, order.Dumps()+"\n") // if the worker has ended, receive says why
	return w.receive()
}

// rehearse lets the runtime prepare for the request's shape.
func (w *worker) rehearse(r request) error {
	_, err := w.ask(r, true)
	return err
}

func (w *worker) answer(_ context.Context, r request) (outcome, error) {
	got, err := w.ask(r, false)
	if err != nil {
		return outcome{}, err
	}
	if want := len(r.States) * len(r.Questions); len(got.Probabilities) != want || got.Seconds <= 0 || got.Tokens <= 0 {
		return outcome{}, fmt.Errorf("it reports %d of %d answers, %d tokens and %g s", len(got.Probabilities), want, got.Tokens, got.Seconds)
	}
	o := outcome{seconds: got.Seconds, tokens: got.Tokens}
	for i, p := range got.Probabilities {
		q := r.Questions[i%len(r.Questions)]
		if len(p) != q.OptionCount() {
			return outcome{}, fmt.Errorf("it gives %d probabilities for the %d options of %q", len(p), q.OptionCount(), q.ID)
		}
		o.answers = append(o.answers, laya.Answer{Question: q, Probabilities: p, Index: slices.Index(p, slices.Max(p))})
	}
	return o, nil
}
