package weights_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/weights"
)

// start loads what an agent would, and reports which entries it had to build.
func start(t *testing.T, c *weights.Checkpoint) (packed, tokenizer bool) {
	t.Helper()
	_, packed = load(t, c.Cache(), weights.Key{Kind: "packed", Model: must(c.Digest())})
	_, tokenizer = load(t, c.Cache(), weights.Key{Kind: "tokenizer", Model: must(c.TokenizerDigest())})
	return packed, tokenizer
}

func exportedAdapter(t *testing.T) (source *weights.Checkpoint, dir string) {
	adapter, _ := adapterBeside(t, synthetic.Options{})
	source, dir = open(t, adapter, weights.Cache{Dir: t.TempDir()}), t.TempDir()
	start(t, source)
	check(source.Export(dir))
	return source, dir
}

func copied(t *testing.T, dir string) string {
	out := t.TempDir()
	check(os.CopyFS(out, os.DirFS(dir)))
	return out
}

func TestExportStartsWithoutBuildingWhereverItGoes(t *testing.T) {
	source, dir := exportedAdapter(t)
	inMemory := fstest.MapFS{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if !e.IsDir() {
			inMemory[name] = &fstest.MapFile{Data: must(os.ReadFile(filepath.Join(dir, name)))}
		}
		return err
	}))
	for name, fsys := range map[string]fs.FS{"in place": os.DirFS(dir), "copied": os.DirFS(copied(t, dir)), "in memory": inMemory} {
		c := must(weights.OpenFS(t.Context(), fsys, weights.Options{}))
		sameTensors(t, c, source)
		if packed, tokenizer := start(t, c); packed || tokenizer || !bytes.Equal(must(c.TokenizerFile()), must(source.TokenizerFile())) {
			t.Errorf("%s: built the weights: %v, the tokenizer: %v", name, packed, tokenizer)
		}
		check(c.Close())
	}
	if n := fileCount(filepath.Join(dir, "packed")); n != 3 {
		t.Errorf("packed holds %d files, want a manifest and two entries", n)
	}
	wantError(t, source.Export(dir), "not empty")
}

func TestExportNeverAnswersFromStaleEntries(t *testing.T) {
	other := smallModel(t, synthetic.Options{Seed: 1})
	for name, c := range map[string]struct {
		change            func(dir string)
		packed, tokenizer bool
	}{
		"one weight":   {func(dir string) { flip(filepath.Join(dir, model), -9) }, true, false},
		"tokenizer":    {func(dir string) { flip(filepath.Join(dir, "tokenizer/tokenizer.json"), -9) }, false, true},
		"config":       {func(dir string) { amend(dir, encoderConfig, `"local_attention": 4`) }, true, false},
		"bad manifest": {func(dir string) { put(dir, "packed/manifest.json", "{") }, true, false},
		"other weights of the same time": {func(dir string) {
			file := filepath.Join(dir, model)
			modified := must(os.Stat(file)).ModTime()
			put(dir, model, string(must(os.ReadFile(filepath.Join(other, model)))))
			check(os.Chtimes(file, modified, modified))
		}, true, false},
	} {
		_, dir := exportedAdapter(t)
		for _, dir := range []string{copied(t, dir), dir} {
			c.change(dir)
			if packed, tokenizer := start(t, open(t, dir, weights.Cache{})); packed != c.packed || tokenizer != c.tokenizer {
				t.Errorf("%s: built the weights: %v, the tokenizer: %v", name, packed, tokenizer)
			}
		}
	}
}

func TestDigestsThatAFolderStatesCannotPoisonTheCache(t *testing.T) {
	source, dir := exportedAdapter(t)
	cache, key := weights.Cache{Dir: t.TempDir()}, weights.Key{Kind: "packed", Model: must(source.Digest()), Variant: "new"}
	load(t, open(t, dir, cache).Cache(), key)
	if _, built := load(t, cache, key); !built {
		t.Error("another model got the exported folder's entry")
	}
}

func TestPythonReadsAnExport(t *testing.T) {
	python := testenv.Python(t)
	_, dir := exportedAdapter(t)
	script := `import sys; from safetensors.numpy import load_file
t = load_file(sys.argv[1]); print(len(t), t["` + adapted + `.weight"].shape)`
	if out, err := exec.Command(python, "-c", script, filepath.Join(dir, model)).CombinedOutput(); err != nil || string(out) != "50 (128, 64)\n" {
		t.Errorf("%v: %s", err, out)
	}
}
