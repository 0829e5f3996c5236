package weights_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/weights"
)

func TestFileCutShortAfterOpeningGivesAnErrorThatNamesIt(t *testing.T) {
	const model, tokenizer = "model.safetensors", "tokenizer/tokenizer.json"
	errorOf := func(_ any, err error) error { return err }
	for name, use := range map[string]struct {
		file string
		call func(*weights.Checkpoint) error
	}{
		"digest":           {model, func(c *weights.Checkpoint) error { return errorOf(c.Digest()) }},
		"export":           {model, func(c *weights.Checkpoint) error { return c.Export(t.TempDir()) }},
		"tokenizer":        {tokenizer, func(c *weights.Checkpoint) error { return errorOf(c.TokenizerFile()) }},
		"tokenizer digest": {tokenizer, func(c *weights.Checkpoint) error { return errorOf(c.TokenizerDigest()) }},
		"build": {model, func(c *weights.Checkpoint) error {
			spec := c.Config.Tensors()[0]
			return errorOf(c.Cache().Load(t.Context(), packedKey, 64, func(buf []byte) error {
				copy(buf, must(c.Tensor(spec.Name, spec.Shape...)).Data)
				return nil
			}))
		}},
	} {
		dir := smallModel(t, synthetic.Options{})
		c := open(t, dir, weights.Cache{Dir: t.TempDir()})
		check(os.Truncate(filepath.Join(dir, use.file), 0))
		for range 2 {
			if err := use.call(c); err == nil || !strings.Contains(err.Error(), use.file+": a mapped file was cut short") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestLoadedBytesOutliveTheirFile(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	build := func() ([]byte, error) { return payload, nil }
	built, found := must(cache.LoadBytes(t.Context(), packedKey, build)), must(cache.LoadBytes(t.Context(), packedKey, build))
	check(os.Truncate(found.Path, 0))
	for _, e := range []*weights.Entry{built, found} {
		if !bytes.Equal(e.Data, payload) {
			t.Error("the data changed")
		}
		check(e.Close())
	}
}
