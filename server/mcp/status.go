package mcp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

func (s *server) route(ctx context.Context, arguments pyjson.Value) (json.Marshaler, error) {
	r, err := s.readRequest(arguments)
	if err != nil {
		return nil, err
	}
	model, err := s.models.wait(ctx)
	if err != nil {
		return nil, err
	}
	switch model := model.(type) {
	case *laya.Router:
		routings, err := model.RouteRequest(ctx, r.Request)
		if err != nil {
			return nil, err
		}
		return routings[0], nil
	case *laya.Agent:
		// With no states this computes nothing, but still refuses another model's name.
		_, err := model.Do(ctx, laya.Request{Model: r.Model, Task: r.Task})
		return laya.Routing{Model: model.Info().Model, Reason: "it is the only model of this server"}, err
	}
	return nil, errors.New("this server's model does not route")
}

type status struct {
	Status    string   `json:"status"`
	Error     string   `json:"error,omitempty"`
	Version   string   `json:"version"`
	Models    []string `json:"models,omitempty"`
	Loaded    []string `json:"loaded,omitempty"`
	Precision string   `json:"precision,omitempty"`
	Kernels   string   `json:"kernels,omitempty"`
	Threads   int      `json:"threads,omitempty"`
	MaxLen    int      `json:"max_len,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (s *server) status(context.Context, pyjson.Value) (json.Marshaler, error) {
	report := status{Status: "ready", Version: s.Version}
	switch load := s.models.current(); {
	case !load.finished():
		report.Status = "loading"
	case load.err != nil:
		report.Status, report.Error = "failed", load.err.Error()
	default:
		report.describe(load.model)
	}
	text, err := json.Marshal(report)
	return json.RawMessage(text), err
}

func (s *status) describe(model Model) {
	if reporter, reports := model.(interface{ Err() error }); reports {
		if err := reporter.Err(); err != nil {
			s.Status, s.Error = "failed", err.Error()
		}
	}
	for _, warning := range model.Warnings() {
		s.Warnings = append(s.Warnings, warning.Text)
	}
	switch model := model.(type) {
	case *laya.Router:
		s.Models, s.Loaded = model.Models(), model.Loaded()
	case *laya.Agent:
		info := model.Info()
		s.Models, s.Loaded = []string{info.Model}, []string{info.Model}
		s.Precision, s.Kernels, s.Threads, s.MaxLen = info.Precision.String(), info.Kernels, info.Threads, info.MaxLen
	}
}
