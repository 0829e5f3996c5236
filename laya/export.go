package laya

import (
	"cmp"
	"context"

	"github.com/layago/laya-go/kernels"
)

// Export writes the model to a new or empty folder, with any adapter merged and with what was packed for this kind of CPU.
// That folder loads with no network and no writable disk.
func (a *Agent) Export(dir string) error { return a.ExportFor(context.Background(), dir, "") }

// ExportFor is [Agent.Export] packed for the named kernel set, such as "dotprod", which may be of another
// architecture. It needs an agent in [Fast] precision, unless the name is empty.
func (a *Agent) ExportFor(ctx context.Context, dir, kernelSet string) error {
	a.lifecycle.Lock()
	defer a.lifecycle.Unlock()
	if a.closed {
		return ErrClosed
	} else if kernelSet == "" && a.info.Precision == Exact {
		return a.checkpoint.Export(dir)
	}
	layout, err := kernels.LayoutOf(cmp.Or(kernelSet, a.info.Kernels))
	if err != nil {
		return err
	}
	packed, err := a.engine.PackFor(ctx, layout)
	if err != nil {
		return err
	}
	return a.checkpoint.Export(dir, packed)
}
