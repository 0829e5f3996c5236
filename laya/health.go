package laya

import (
	"errors"
	"fmt"

	"github.com/layago/laya-go/internal/fault"
)

// Err returns nil while the agent can answer. Otherwise it is [ErrClosed], or says that the model's files were damaged
// after loading, which only loading it again mends. It runs no model, so a readiness probe may call it.
func (a *Agent) Err() error {
	if err := a.enter(); err != nil {
		return err
	}
	defer a.leave()
	if err := a.checkpoint.Unchanged(); err != nil {
		return err
	}
	if a.faulted.Load() {
		return fault.ErrCutShort
	}
	return nil
}

// noteFault remembers a failed read of the weights, since a disk that fails leaves its files looking the same.
func (a *Agent) noteFault(err error) {
	if errors.Is(err, fault.ErrCutShort) {
		a.faulted.Store(true)
	}
}

// Err is [Agent.Err] for the models in memory. After [Router.Unload], the next call loads a damaged one again.
func (r *Router) Err() error {
	if r.closed.Load() {
		return ErrClosed
	}
	for _, model := range r.registry.all() {
		if agent := r.loadedAgent(model); agent != nil {
			// One that the router has just unloaded is no fault.
			if err := agent.Err(); err != nil && (model.attached != nil || !errors.Is(err, ErrClosed)) {
				return fmt.Errorf("the model %q: %w", model.Name, err)
			}
		}
	}
	return nil
}
