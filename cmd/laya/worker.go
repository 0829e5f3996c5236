package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/queue"
)

func newWorkerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker [--nats URL]",
		Short: "Answer the rows that decide and predict put on a queue",
		Long: `Answer the rows of every job that names this model, precision and calibration, until SIGTERM or an interrupt.
It waits for a queue that is not up. docs/queue.md lists the NATS_ variables that hold credentials.`,
		Example: `  laya worker --model examples/support-desk
  NATS_TOKEN_FILE=token.txt laya worker --nats nats://queue.internal:4222`,
		Args: cobra.NoArgs,
	}
	var config queue.Worker
	url, model, flags := addQueueURLFlag(cmd), cli.AddModelFlags(cmd), cmd.Flags()
	flags.DurationVar(&config.Drain, "drain", queue.DefaultDrain, "how long to go on with the rows in hand when told to stop")
	flags.DurationVar(&config.RowTimeout, "row-timeout", queue.DefaultRowTimeout, "how long each 4,096 tokens of a row may take before it counts as hung")
	cli.Complete(cmd, "drain")
	cli.Complete(cmd, "row-timeout")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case strings.EqualFold(model.Model, cli.Auto):
			return errors.New("--model auto cannot be used with a queue; start a worker for each model")
		case config.RowTimeout <= 0 || config.Drain < 0:
			return errors.New("--row-timeout must be positive, and --drain cannot be negative")
		}
		config.Drain = cmp.Or(config.Drain, -1)
		err := work(cmd, url(), model, config)
		if cmd.Context().Err() != nil && errors.Is(err, context.Canceled) {
			return nil // being told to stop is how a worker ends
		}
		return err
	}
	return cmd
}

func work(cmd *cobra.Command, url string, model *cli.ModelFlags, config queue.Worker) error {
	// The model comes first, so that it is ready by the time that a job's own process hosts the queue.
	agent, err := model.Load(cmd)
	if err != nil {
		return err
	}
	identity, err := agent.Identity()
	if err != nil {
		return errors.Join(err, agent.Close())
	}
	client, err := connect(cmd, url, queue.Config{Await: true})
	if err != nil {
		return errors.Join(err, agent.Close())
	}
	defer client.Close()
	cli.Interject(cmd, "ready for jobs that need "+identity.String())
	if err := client.Work(cmd.Context(), agent, config); err != nil {
		return err // closing a hung model would hang too
	}
	cli.Interject(cmd, "stopped")
	return agent.Close()
}
