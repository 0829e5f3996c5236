// Package queue spreads bulk decisions over machines, through NATS JetStream.
//
// Each machine loads the model and works:
//
//	client, err := queue.Connect(ctx, "nats://queue.internal:4222", queue.Config{})
//	err = client.Work(ctx, agent, queue.Worker{})
//
// One program streams rows in, and gets each back once, in order, with what a local agent would have answered:
//
//	model, err := laya.Identify(ctx, "english")
//	for row, err := range queue.Run(ctx, client, queue.Job{Name: "tickets", Model: model}, rows) { ... }
//
// A job is taken only by workers whose [laya.Identity] is the job's. Workers, the submitter and a minority of a cluster's
// servers may die at any time. A job with a [Job.Key] can be resumed, and reuses the results that were stored.
//
// This package links only the NATS client. Package embedded hosts a server in the same process.
// docs/queue.md describes the streams, the limits and the commands.
package queue
