package queue_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/queue"
	"github.com/layago/laya-go/queue/embedded"
)

// One process hosts the queue, works on it and submits a job. Other machines would only Connect and Work.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	dir, err := os.MkdirTemp("", "queue")
	check(err)
	defer os.RemoveAll(dir)
	server, err := embedded.Start(ctx, embedded.Config{Dir: dir, Addr: "127.0.0.1:0"})
	check(err)
	defer server.Close()
	client, err := server.Connect(ctx, queue.Config{})
	check(err)
	defer client.Close()

	agent, err := laya.Load(ctx, "../testdata/english", laya.WithPrecision(laya.Exact), laya.WithCacheDir(""))
	check(err)
	defer agent.Close()
	worked := make(chan error)
	go func() { worked <- client.Work(ctx, agent, queue.Worker{}) }()

	questions := laya.Questions{laya.Noul("refund", "Is a refund asked for?")}
	rows := func(yield func(queue.Row[int]) bool) {
		for id, state := range []any{"I was charged twice.", nil, "The app crashes."} {
			if !yield(queue.Row[int]{Item: id, Request: laya.NewRequest([]any{state}, questions)}) {
				return
			}
		}
	}
	model, err := agent.Identity()
	check(err)
	for row, err := range queue.Run(ctx, client, queue.Job{Name: "tickets", Model: model}, rows) {
		check(err)
		fmt.Println(row.Item, len(row.Results), row.Err)
	}
	stop()
	check(<-worked)
	// Output:
	// 0 1 <nil>
	// 1 0 state: must be a string, an object or an array, not null
	// 2 1 <nil>
}
