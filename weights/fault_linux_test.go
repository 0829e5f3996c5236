package weights_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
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

// meddling is a context that calls a function each time that it is asked for its error, as a merge asks before each tensor.
type meddling struct {
	context.Context
	meddle func()
}

func (m meddling) Err() error {
	m.meddle()
	return nil
}

func TestFileThatChangesDuringAMergeGivesAnErrorAndIsNotCached(t *testing.T) {
	for _, file := range []string{"adapter/" + adapterModel, "base/" + model} {
		for _, change := range []func(string){func(path string) { check(os.Truncate(path, 0)) }, func(path string) { flip(path, -1) }} {
			dir, _ := adapterBeside(t, synthetic.Options{})
			path, cache := filepath.Join(filepath.Dir(dir), file), weights.Cache{Dir: t.TempDir()}
			age(path)
			var asked atomic.Int32
			_, err := weights.Open(meddling{t.Context(), func() {
				if asked.Add(1) == 4 {
					change(path)
				}
			}}, dir, weights.Options{Cache: cache})
			if wantError(t, err, path+": a mapped file was"); must(cache.List()) != nil {
				t.Errorf("cached %v", must(cache.List()))
			}
		}
	}
}

func TestTouchedWeightsStayInUseOnceTheirDigestIsKnown(t *testing.T) {
	dir := smallModel(t, synthetic.Options{})
	hashed, unhashed := open(t, dir, weights.Cache{}), open(t, dir, weights.Cache{})
	must(hashed.Digest())
	age(filepath.Join(dir, model))
	check(hashed.Unchanged())
	wantError(t, unhashed.Unchanged(), model+": a mapped file was written to")
}

func TestAnEntryStaysInUseWhenAnotherProcessLoadsIt(t *testing.T) {
	c := open(t, smallModel(t, synthetic.Options{}), weights.Cache{Dir: t.TempDir()})
	for range 2 { // built, and then found
		e := must(c.Cache().Load(t.Context(), packedKey, len(payload), fillPayload))
		defer e.Close()
		age(e.Path)
		check(c.Unchanged())
	}
}
