package laya

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/layago/laya-go/internal/resident"
)

// RouterConfig sets up a [Router]. The zero value routes between Laya's own checkpoints.
type RouterConfig struct {
	// Models adds checkpoints by name, each a source as for [Load]. "english", "multilingual" and "typed-decisions"
	// replace Laya's own.
	Models map[string]string
	// Default answers when the language cannot be told. If empty, it is "multilingual".
	Default string
	// MaxLoaded is how many models stay in memory; 0 means 2. Models in use are kept even past it.
	MaxLoaded int
	// IdleTimeout unloads a model that has not been used for so long; 0 means never.
	IdleTimeout time.Duration
	// MatchWorkflows sends a request to "typed-decisions" if its question ids are those of a workflow of that model.
	MatchWorkflows bool
	// GuessLanguage, if set, is asked for a state's language code before detection. It returns "" to leave it to that.
	GuessLanguage func(state any) string
}

// Router answers each state with the model that suits it, and loads models as they are needed. It has the calls of an
// [Agent], and is safe for concurrent use.
type Router struct {
	calls
	config   RouterConfig
	registry *registry
	agents   *resident.Set[*Agent]
	closed   atomic.Bool
}

// NewRouter returns a router, without loading anything. The options apply to every model. Close it when done.
func NewRouter(config RouterConfig, options ...Option) (*Router, error) {
	options = append(slices.Clip(options), func(s *settings) { s.routed = true })
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	if config.MaxLoaded < 0 || config.IdleTimeout < 0 {
		return nil, errors.New("a router's MaxLoaded and IdleTimeout must not be negative")
	}
	r := &Router{config: config}
	if r.registry, err = newRegistry(config.Models); err != nil {
		return nil, err
	}
	fallback, err := r.registry.find("default", cmp.Or(config.Default, multilingualModel))
	if err != nil {
		return nil, err
	}
	r.config.Default = fallback.Name
	r.calls = calls{answer: r.answerByRoute, hooks: s.hooks}
	// The router runs the hooks, so its agents have none.
	options = append(options, func(s *settings) { s.hooks = nil })
	r.agents = resident.New(resident.Config[*Agent]{
		Capacity:    cmp.Or(config.MaxLoaded, 2),
		IdleTimeout: config.IdleTimeout,
		Load: func(ctx context.Context, key resident.Key) (*Agent, error) {
			agent, err := Load(ctx, key.Source, options...)
			if err != nil {
				return nil, fmt.Errorf("loading the model %q: %w", key.Name, err)
			}
			return agent, nil
		},
		Loaded: func(ctx context.Context, key resident.Key, elapsed time.Duration) {
			fireLoad(ctx, s.hooks, ModelEvent{Model: key.Name, Elapsed: elapsed})
		},
		Evicted: func(key resident.Key, reason string) {
			fireEvict(context.Background(), s.hooks, ModelEvent{Model: key.Name, Reason: reason})
		},
	})
	return r, nil
}

// answerByRoute gives each model its states in turn, so that a batch holds one model at a time.
func (r *Router) answerByRoute(ctx context.Context, request Request) ([]Result, error) {
	routes, err := r.routes(ctx, request)
	if err != nil {
		return nil, err
	}
	var models []registered
	places := map[registered][]int{}
	for i, route := range routes {
		if places[route.model] == nil {
			models = append(models, route.model)
		}
		places[route.model] = append(places[route.model], i)
	}
	results := make([]Result, len(routes))
	for _, model := range models {
		err := r.use(ctx, model, func(agent *Agent) error {
			return agent.answerRouted(ctx, request, routes, places[model], results)
		})
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// answerRouted fills in the results at some places, apart for each detected language that has its own temperatures.
func (a *Agent) answerRouted(ctx context.Context, request Request, routes []route, places []int, results []Result) error {
	byLanguage := map[string][]int{}
	for _, place := range places {
		lang := request.Lang
		if d := routes[place].Detection; d != nil && lang == "" {
			if _, listed := a.calibration.ByLanguage[d.Language]; listed {
				lang = d.Language
			}
		}
		byLanguage[lang] = append(byLanguage[lang], place)
	}
	for _, lang := range slices.Sorted(maps.Keys(byLanguage)) {
		part := request.subset(byLanguage[lang])
		part.Lang = lang
		answered, err := a.run(ctx, part, a.info.Precision)
		if err != nil {
			return err
		}
		for i, place := range byLanguage[lang] {
			results[place] = answered[i]
			results[place].Routing = &routes[place].Routing
		}
	}
	return nil
}

func (r *Router) use(ctx context.Context, model registered, f func(*Agent) error) error {
	if r.closed.Load() {
		return ErrClosed
	}
	if model.attached != nil {
		return f(model.attached)
	}
	err := r.agents.Use(ctx, model.Key, f)
	if errors.Is(err, resident.ErrClosed) {
		return ErrClosed
	}
	return err
}

// Use calls f with the named model, which is loaded if need be and kept until f returns. f must not close it.
func (r *Router) Use(ctx context.Context, name string, f func(*Agent) error) error {
	model, err := r.registry.find("model", name)
	if err != nil {
		return err
	}
	return r.use(ctx, model, f)
}

// Preload loads the named models now, or all if none is named. It raises MaxLoaded so that no model has to make room.
func (r *Router) Preload(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		names = r.Models()
	}
	var keys []resident.Key
	for _, name := range names {
		model, err := r.registry.find("model", name)
		if err != nil {
			return err
		}
		if model.attached == nil {
			keys = append(keys, model.Key)
		}
	}
	r.agents.Reserve(keys)
	for _, key := range keys {
		if err := r.use(ctx, registered{Key: key}, func(*Agent) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// Unload frees a model as soon as no call is using it. A later call loads it again.
func (r *Router) Unload(name string) error {
	model, err := r.registry.find("model", name)
	if err == nil {
		r.agents.Unload(model.Source)
		r.generation.Add(1) // its files may be replaced before it loads again
	}
	return err
}

// Loaded lists the names of the models that are in memory, sorted.
func (r *Router) Loaded() (names []string) {
	for _, model := range r.registry.all() {
		if r.loadedAgent(model) != nil {
			names = append(names, model.Name)
		}
	}
	return names
}

func (r *Router) loadedAgent(model registered) *Agent {
	agent, _ := r.agents.Peek(model.Source)
	return cmp.Or(model.attached, agent)
}

// Close frees the models that the router loaded. Calls under way on them end with [ErrClosed], as do all later calls.
// It waits for Load and Evict hooks, so they must not call it.
func (r *Router) Close() error {
	r.closed.Store(true)
	return r.agents.Close()
}
