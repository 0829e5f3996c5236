package laya

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/layago/laya-go/internal/resident"
)

var modelNamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// registered is a model that requests may name: a source to load, or else an agent of the caller's.
type registered struct {
	resident.Key
	attached *Agent
}

// registry is the only way from a name in a request to a source.
type registry struct {
	mu     sync.RWMutex
	models map[string]registered
}

func newRegistry(sources map[string]string) (*registry, error) {
	r := &registry{models: map[string]registered{}}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		old, err := r.put(name, sources[name], nil)
		if err != nil {
			return nil, err
		}
		if old.Name != "" {
			return nil, fmt.Errorf("the model %q is given twice, once as %q", old.Name, name)
		}
	}
	for name, source := range builtinSources {
		r.models[name] = cmp.Or(r.models[name], registered{Key: resident.Key{Name: name, Source: source}})
	}
	return r, nil
}

func (r *registry) put(given, source string, attached *Agent) (old registered, err error) {
	name := canonicalModelName(given)
	switch {
	case name == autoModel || !modelNamePattern.MatchString(name):
		return old, fmt.Errorf("%q cannot name a model: start with a letter or digit, go on with those or . _ -, and avoid %q", given, autoModel)
	case attached == nil && strings.TrimSpace(source) == "":
		return old, fmt.Errorf("the model %q needs a folder, a hub id or an agent", given)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	old, r.models[name] = r.models[name], registered{resident.Key{Name: name, Source: source}, attached}
	return old, nil
}

func (r *registry) remove(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.models, name)
}

// find refuses an unknown name as a fault of the given field.
func (r *registry) find(field, name string) (registered, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	model, found := r.models[canonicalModelName(name)]
	if !found {
		return model, refuse(field, "unknown model %.80q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(r.models)), ", "))
	}
	return model, nil
}

func (r *registry) has(name string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	_, found := r.models[canonicalModelName(name)]
	return found
}

func (r *registry) all() []registered {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.SortedFunc(maps.Values(r.models), func(a, b registered) int { return cmp.Compare(a.Name, b.Name) })
}

// Models lists the names that a request may give, sorted.
func (r *Router) Models() (names []string) {
	for _, model := range r.registry.all() {
		names = append(names, model.Name)
	}
	return names
}

// Register adds a checkpoint under a name, or replaces one. The source is as for [Load], and is not opened yet.
// Calls under way finish on the old model.
func (r *Router) Register(name, source string) error {
	old, err := r.registry.put(name, source, nil)
	r.retire(old)
	return err
}

// Attach is [Router.Register] for an agent that is already loaded, as by [LoadFS]. It stays the caller's to close, is
// never unloaded, and does not count towards MaxLoaded. The router's hooks run in place of the agent's.
func (r *Router) Attach(name string, agent *Agent) error {
	old, err := r.registry.put(name, "", agent)
	r.retire(old)
	return err
}

// Unregister removes a model that is neither one of Laya's three nor the default.
func (r *Router) Unregister(name string) error {
	model, err := r.registry.find("model", name)
	if err != nil {
		return err
	}
	if builtinSources[model.Name] != "" || model.Name == r.config.Default {
		return fmt.Errorf("the router needs a model named %q; it can be replaced, but not removed", model.Name)
	}
	r.registry.remove(model.Name)
	r.retire(model)
	return nil
}

// retire forgets the answers of a model that a name led to, and unloads it if no other name does.
func (r *Router) retire(old registered) {
	r.generation.Add(1)
	if !slices.ContainsFunc(r.registry.all(), func(model registered) bool { return model.Source == old.Source }) {
		r.agents.Unload(old.Source)
	}
}
