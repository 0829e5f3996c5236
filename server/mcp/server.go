// Package mcp offers a Laya model as tools of the Model Context Protocol. See docs/mcp.md.
package mcp

import (
	"context"
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/layago/laya-go/laya"
)

// Model is a [*laya.Agent] or a [*laya.Router].
type Model interface {
	laya.Decider
	Warnings() []laya.Warning
	Close() error
}

// Config sets up [Serve].
type Config struct {
	// Open runs beside the session, since a download or packing takes longer than clients wait for initialisation.
	// Tool calls wait for it. If it fails they report why, and the next call tries again.
	Open    func(context.Context) (Model, error)
	Version string
	// Lang and Task apply to a call that gives neither.
	Lang, Task string
}

const instructions = `Laya is a small local classifier. It answers closed questions about a text with probabilities, and writes no text.
Use it to label, triage, score or screen texts. Do not use it to summarise, extract free text, calculate or reason in steps.
If a result says "truncated", the model read only part of the text: ask again with "long": true.
If it has "collapsed_questions", the model could not tell some of their options apart: ask again with "tournament": true.`

// progressInterval is well under the minute after which clients commonly give up on a silent call.
const progressInterval = 5 * time.Second

type server struct {
	Config
	models *loader
}

// Serve answers one client until it leaves or ctx ends, and then closes the model.
func Serve(ctx context.Context, transport sdk.Transport, config Config) error {
	s := &server{config, startLoading(ctx, config.Open)}
	defer s.models.close()
	protocol := sdk.NewServer(&sdk.Implementation{Name: "laya", Version: config.Version}, &sdk.ServerOptions{Instructions: instructions})
	for _, t := range s.tools() {
		protocol.AddTool(t.definition(), t.handler(ctx))
	}
	return protocol.Run(ctx, transport)
}

// handler reports a failure as the tool's result, where the calling model can read it and correct the call.
func (t tool) handler(serving context.Context) sdk.ToolHandler {
	return func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		// At shutdown the SDK waits for calls under way, and does not cancel them.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()
		defer keepAlive(ctx, call)()

		var result sdk.CallToolResult
		if text, err := t.call(ctx, call.Params.Arguments); err != nil {
			result.SetError(err)
		} else {
			result.Content = []sdk.Content{&sdk.TextContent{Text: string(text)}}
			result.StructuredContent = json.RawMessage(text)
		}
		return &result, nil
	}
}

// keepAlive tells a client that asked for progress how many seconds its call has taken, until stop is called.
func keepAlive(ctx context.Context, call *sdk.CallToolRequest) (stop func()) {
	token := call.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	answered, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for waited := progressInterval; ; waited += progressInterval {
			select {
			case <-answered:
				return
			case <-time.After(progressInterval):
				// A client that has gone is noticed when the result is written.
				_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: waited.Seconds()})
			}
		}
	}()
	return func() {
		close(answered)
		<-stopped
	}
}
