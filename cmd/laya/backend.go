package main

import (
	"context"
	"iter"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/laya"
)

// form says what to ask about a record, and how to spell the results, wherever they are computed.
type form struct {
	request func(input.Record) (laya.Request, error)
	render  func(input.Record, []laya.Result) ([]byte, error)
}

// backend is where results come from: a model in this process, or workers on a queue.
type backend interface {
	// check returns the refusal that every row of a request would get.
	check(ctx context.Context, noStates laya.Request) error
	answerer(f form, to *sink) answerer
	Close() error
}

// openBackend takes the path of the output, if there is one.
func openBackend(cmd *cobra.Command, model *cli.RoutingFlags, queue *submitFlags, from *source, output string) (backend, error) {
	if used, err := queue.used(cmd); err != nil {
		return nil, err
	} else if used {
		return queue.open(cmd, model, from, output)
	}
	m, err := model.Open(cmd)
	return local{m}, err
}

type local struct{ cli.Model }

func (l local) check(ctx context.Context, noStates laya.Request) error {
	_, err := l.Do(ctx, noStates)
	return err
}

func (l local) answerer(f form, _ *sink) answerer {
	return concurrently(func(ctx context.Context, r input.Record) ([]byte, []laya.Result, error) {
		request, err := f.request(r)
		if err != nil {
			return nil, nil, err
		}
		results, err := l.Do(ctx, request)
		if err != nil {
			return nil, nil, err
		}
		text, err := f.render(r, results)
		return text, results, err
	})
}

// concurrently answers several records at a time in this process. A record's text has its line ending.
func concurrently(answer func(context.Context, input.Record) (text []byte, _ []laya.Result, _ error)) answerer {
	return func(ctx context.Context, replies iter.Seq[reply], _ *cli.Meter) iter.Seq2[reply, error] {
		return laya.Stream(ctx, replies, func(ctx context.Context, r reply) (reply, error) {
			if r.Err == nil {
				var err error
				r.text, r.results, err = answer(ctx, r.Record)
				r.fail(err)
			}
			return r, nil
		})
	}
}
