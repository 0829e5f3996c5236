package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// Auto is the model that stands for routing.
const Auto = "auto"

// Model is an agent or a router.
type Model interface {
	laya.Decider
	Decide(ctx context.Context, state any, s *schema.Schema, options ...laya.CallOption) (laya.Decision, error)
	Predict(ctx context.Context, state any, questions laya.Questions, options ...laya.CallOption) (laya.Result, error)
	Close() error
}

// RouterFlags set up a router, and steer it.
type RouterFlags struct {
	Lang, Task string
	fallback   string
	registered []string
}

// AddRouterFlags gives a command --lang, --task, --register and --default-model.
func AddRouterFlags(cmd *cobra.Command) *RouterFlags {
	r := &RouterFlags{}
	flags := cmd.Flags()
	flags.StringVar(&r.Lang, "lang", "", "route by this language `CODE`, such as de, and not by detection; it also picks a calibration's temperatures")
	flags.StringVar(&r.Task, "task", "", "route to the model of this `NAME`, such as typed-decisions")
	flags.StringArrayVar(&r.registered, "register", nil, "add a model to route to, or replace one, as `NAME=MODEL`; may be repeated")
	flags.StringVar(&r.fallback, "default-model", "", "route to the model of this `NAME` when the language is unclear (default multilingual)")
	Complete(cmd, "lang")
	Complete(cmd, "task", modelNames...)
	Complete(cmd, "default-model", modelNames...)
	return r
}

// CallOptions returns --lang and --task for a call.
func (r *RouterFlags) CallOptions() []laya.CallOption {
	return []laya.CallOption{laya.WithLang(r.Lang), laya.WithTask(r.Task)}
}

func (r *RouterFlags) sources() (map[string]string, error) {
	sources := map[string]string{}
	for _, pair := range r.registered {
		name, source, found := strings.Cut(pair, "=")
		if _, twice := sources[name]; !found || twice {
			return nil, fmt.Errorf("--register takes NAME=MODEL, once for each name; got %q", pair)
		}
		sources[name] = source
	}
	return sources, nil
}

// NewRouter returns the router, which has loaded nothing yet.
func (r *RouterFlags) NewRouter(ctx context.Context, options ...laya.Option) (*laya.Router, error) {
	sources, err := r.sources()
	if err != nil {
		return nil, err
	}
	// A stream comes back to each of its models, so none is unloaded.
	router, err := laya.NewRouter(laya.RouterConfig{Models: sources, Default: r.fallback, MaxLoaded: len(modelNames) + len(sources)}, options...)
	if err != nil {
		return nil, err
	}
	// An unknown task is refused here, and not once for each row.
	if _, err := router.Route(ctx, "", r.CallOptions()...); err != nil {
		return nil, errors.Join(err, router.Close())
	}
	return router, nil
}

// RoutingFlags are those of a command that answers with one model or, under --model auto, with a router.
type RoutingFlags struct {
	*ModelFlags
	*RouterFlags
}

// AddRoutingFlags gives a command the flags of [AddModelFlags] and [AddRouterFlags].
func AddRoutingFlags(cmd *cobra.Command) *RoutingFlags {
	r := &RoutingFlags{AddModelFlags(cmd), AddRouterFlags(cmd)}
	r.routable = true
	cmd.Flag("model").Usage += "; auto picks one for each text"
	return r
}

// Routes reports whether the model is [Auto].
func (r *RoutingFlags) Routes() bool { return strings.EqualFold(r.Model, Auto) }

// CheckUnrouted refuses the flags that only a router uses.
func (r *RoutingFlags) CheckUnrouted() error {
	if r.Task+r.fallback != "" || r.Lang != "" && r.calibrations.files == nil || r.registered != nil {
		return errors.New("--lang, --task, --register and --default-model are for routing; add --model auto")
	}
	return nil
}

// Open loads the model, or returns a router that loads models as they are needed.
func (r *RoutingFlags) Open(cmd *cobra.Command) (Model, error) {
	if !r.Routes() {
		if err := r.CheckUnrouted(); err != nil {
			return nil, err
		}
		return r.Load(cmd)
	}
	progress := NewProgress(cmd)
	options, err := r.options(progress)
	if err != nil {
		return nil, err
	}
	router, err := r.NewRouter(cmd.Context(), append(options, laya.WithHooks(laya.Hooks{
		Load: func(context.Context, laya.ModelEvent) { progress.End() },
	}))...)
	if err != nil {
		return nil, err
	}
	r.Warnings.router = router
	return router, nil
}
