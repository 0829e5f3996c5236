package laya

import (
	"fmt"
	"slices"
)

// A Warning is something doubtful about a model, such as a temperature that had to be clamped.
type Warning struct {
	Text string `json:"text"`
	// Bucket, if set, is that of the only questions that it bears on. See [Bucket].
	Bucket string `json:"bucket,omitempty"`
}

func (w Warning) String() string { return w.Text }

func warnf(format string, a ...any) Warning { return Warning{Text: fmt.Sprintf(format, a...)} }

// Warnings lists what is doubtful about the model and how it runs.
func (a *Agent) Warnings() []Warning {
	warnings := slices.Clone(a.calibration.warnings)
	if err := a.tokenizerTables.Unsaved; err != nil {
		warnings = append(warnings, warnf("the cache cannot be written, so every start will be slow: %v", err))
	} else if a.packedUnsaved {
		warnings = append(warnings, warnf("the packed weights could not be saved in the cache, so every start will pack them again"))
	}
	if p := a.info.Packing; len(p.KeptExact) > p.Linears/10 {
		warnings = append(warnings, warnf("%d of the model's %d linear layers do not quantise well, and run in exact precision", len(p.KeptExact), p.Linears))
	}
	for _, name := range a.rejectedKernels {
		warnings = append(warnings, warnf("this CPU failed the self-test of the %s kernels, so the slower %s are used", name, a.info.Kernels))
	}
	return warnings
}

// Warnings lists those of the models in memory, each with its model's name.
func (r *Router) Warnings() (warnings []Warning) {
	for _, model := range r.registry.all() {
		if agent := r.loadedAgent(model); agent != nil {
			for _, w := range agent.Warnings() {
				warnings = append(warnings, Warning{model.Name + ": " + w.Text, w.Bucket})
			}
		}
	}
	return warnings
}
