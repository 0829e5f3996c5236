package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/hub"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server"
)

func newServeCommand() *cobra.Command {
	s := &serveSettings{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer over HTTP, for the clients of TypeSafe, laya-serve and OpenAI Decisions",
		Long: `Answer over HTTP, with a playground at /. With no --model, each text goes to the checkpoint of Laya's that suits it.
LAYA_API_KEY sets the bearer token. docs/server.md lists the routes, and the other LAYA_ variables of laya-serve.`,
		Example: `  laya serve --model examples/support-desk
  LAYA_API_KEY=secret laya serve --addr 0.0.0.0:8000`,
		Args: cobra.NoArgs,
		RunE: s.run,
	}
	s.addFlags(cmd)
	return cmd
}

// run listens before it loads, so that a taken port is found at once and /health answers during a download.
func (s *serveSettings) run(cmd *cobra.Command, _ []string) error {
	if err := s.readEnvironment(cmd); err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: s.logLevel}))
	s.config.Logger, s.config.Revision = log, s.revisions.of
	for _, name := range s.ignored() {
		log.Warn("the variable has no effect", "name", name)
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	handler, err := server.New(nil, s.config)
	if err != nil {
		return err
	}
	log.Info("listening", "url", "http://"+listener.Addr().String(), "key", s.config.APIKey != "")

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- handler.Serve(ctx, listener) }()
	model, err := s.open(ctx, log)
	if err != nil {
		stop()
		return errors.Join(err, <-served)
	}
	handler.SetModel(model)
	log.Info("ready")
	err = errors.Join(<-served, model.Close())
	log.Info("stopped")
	return err
}

func (s *serveSettings) listen() (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", s.addr)
	if err != nil {
		return nil, fmt.Errorf("the address must be HOST:PORT: %w", err)
	}
	if !addr.IP.IsLoopback() && s.config.APIKey == "" && !s.noAuth {
		return nil, fmt.Errorf("other machines could reach %s; set LAYA_API_KEY, or pass --no-auth to serve anyone", s.addr)
	}
	if host, _, _ := net.SplitHostPort(s.addr); host != "" {
		s.config.Hosts = append(s.config.Hosts, host)
	}
	return net.ListenTCP("tcp", addr)
}

func (s *serveSettings) routes() bool {
	return s.model.Model == "" || strings.EqualFold(s.model.Model, cli.Auto)
}

func (s *serveSettings) open(ctx context.Context, log *slog.Logger) (cli.Model, error) {
	var warnings func() []laya.Warning
	var warned sync.Map
	warn := func() {
		for _, warning := range warnings() {
			if _, again := warned.LoadOrStore(warning, true); !again {
				log.Warn(warning.Text)
			}
		}
	}
	options, err := s.model.LoadOptions(logProgress(log))
	if err != nil {
		return nil, err
	}
	if !s.routes() {
		agent, err := laya.Load(ctx, s.model.Model, options...)
		if err == nil {
			s.revisions.sourceOf = func(string) string { return s.model.Model }
			s.revisions.record("")
			warnings = agent.Warnings
			warn()
		}
		return agent, err
	}
	router, err := laya.NewRouter(s.router, append(options, laya.WithHooks(laya.Hooks{
		Load: func(_ context.Context, e laya.ModelEvent) {
			log.Info("loaded", "model", e.Model, "seconds", e.Elapsed.Seconds())
			s.revisions.record(e.Model)
			warn()
		},
		Evict: func(_ context.Context, e laya.ModelEvent) { log.Info("unloaded", "model", e.Model, "reason", e.Reason) },
	}))...)
	if err != nil {
		return nil, err
	}
	warnings = router.Warnings
	s.revisions.sourceOf = func(name string) string {
		routing, _ := router.Route(context.WithoutCancel(ctx), "", laya.WithModel(name)) // the name is the router's own
		return routing.Repo
	}
	if s.preload {
		if err := router.Preload(ctx, s.preloaded...); err != nil {
			return nil, errors.Join(err, router.Close())
		}
	}
	return router, nil
}

// revisions are noted as each model loads, since another process may later move a branch in the hub's cache.
type revisions struct {
	sourceOf func(model string) string
	bySource sync.Map
}

func (r *revisions) record(model string) {
	source := r.sourceOf(model)
	r.bySource.Store(source, hub.Commit(source))
}

func (r *revisions) of(model string) string {
	stored, _ := r.bySource.Load(r.sourceOf(model))
	commit, _ := stored.(string)
	return commit
}

// logProgress logs the start of each download, and of packing.
func logProgress(log *slog.Logger) func(laya.Progress) {
	var mu sync.Mutex
	var last string
	return func(p laya.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if p.Task != last {
			log.Info(p.Task)
		}
		last = p.Task
	}
}
