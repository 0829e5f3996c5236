package main

import (
	"cmp"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/queue"
)

// addQueueURLFlag is for the commands that always use a queue.
func addQueueURLFlag(cmd *cobra.Command) (url func() string) {
	given := cmd.PersistentFlags().String("nats", "", "the queue's `URL`; commas separate a cluster's (default: NATS_URL, or "+nats.DefaultURL+")")
	cli.Complete(cmd, "nats")
	return func() string { return cmp.Or(*given, os.Getenv("NATS_URL"), nats.DefaultURL) }
}

// connect reaches a queue with the credentials in the environment.
func connect(cmd *cobra.Command, url string, config queue.Config) (_ *queue.Client, err error) {
	if config.Options, err = queue.EnvironmentOptions(); err != nil {
		return nil, err
	}
	config.Notify = notifier(cmd)
	return queue.Connect(cmd.Context(), url, config)
}

func notifier(cmd *cobra.Command) func(string) {
	return func(message string) { cli.Interject(cmd, onOneLine.Replace(message)) }
}
