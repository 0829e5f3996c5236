package laya

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

func TestFolderExportedForAnotherKernelSetNeedsNoPackingThere(t *testing.T) {
	agent, dir := load(t, testenv.Testdata("parallel"), WithCacheDir("")), filepath.Join(t.TempDir(), "model")
	if err := agent.ExportFor(t.Context(), dir, "sse"); err == nil || !strings.Contains(err.Error(), "dotprod") {
		t.Errorf("an unknown set gave %v", err)
	}
	if err := agent.ExportFor(t.Context(), dir, "portable"); err != nil {
		t.Fatal(err)
	}
	if packs := must(filepath.Glob(filepath.Join(dir, "packed", "packed-*"))); len(packs) != 1 {
		t.Errorf("the folder holds %v", packs)
	}
	t.Setenv("LAYA_KERNELS", "portable")
	there := load(t, dir, WithCacheDir(""), WithProgress(func(Progress) { t.Error("packed again") }))
	if got, want := there.Info().Packing, agent.Info().Packing; got.Tolerance != want.Tolerance || got.Linears == 0 {
		t.Errorf("packed as %+v, but was %+v", got, want)
	}
}
