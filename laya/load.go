package laya

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/hub"
	"github.com/layago/laya-go/internal/prompt"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/tokenizer"
	"github.com/layago/laya-go/weights"
)

// Load opens a model, downloading it first if need be. The model is one of:
//
//   - a folder with a Laya checkpoint or a LoRA adapter
//   - "english", "multilingual" or "typed-decisions", Laya's own checkpoints; "" is "english"
//   - a Hugging Face id, as "org/repo[/subfolder][@revision]"
//
// The context covers only the loading. Close the agent when done.
func Load(ctx context.Context, model string, options ...Option) (*Agent, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	dir, err := hub.Resolve(ctx, model, s.downloading)
	if err != nil {
		return nil, err
	}
	checkpoint, err := weights.Open(ctx, dir, s.weightsOptions())
	if err != nil {
		return nil, err
	}
	s.model = cmp.Or(model, "english")
	return start(ctx, checkpoint, s)
}

// LoadFS is [Load] for a checkpoint at the root of a file system, such as one embedded in the program.
func LoadFS(ctx context.Context, fsys fs.FS, options ...Option) (*Agent, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	checkpoint, err := weights.OpenFS(ctx, fsys, s.weightsOptions())
	if err != nil {
		return nil, err
	}
	return start(ctx, checkpoint, s)
}

// Pull downloads what [Load] would need for a model, so that it then loads with no network, and returns its folder.
func Pull(ctx context.Context, model string, options ...Option) (dir string, err error) {
	s, err := newSettings(options)
	if err != nil {
		return "", err
	}
	if dir, err = hub.Resolve(ctx, model, s.downloading); err != nil {
		return "", err
	}
	// Opening it fetches an adapter's base, and shows that the files are a model.
	checkpoint, err := weights.Open(ctx, dir, s.weightsOptions())
	if err != nil {
		return "", err
	}
	return dir, checkpoint.Close()
}

func (s settings) weightsOptions() weights.Options {
	return weights.Options{
		Cache: s.cache,
		Base: func(ctx context.Context, nameOrPath, revision string) (string, error) {
			return hub.ResolveBase(ctx, nameOrPath, revision, s.downloading)
		},
	}
}

// start makes an agent that owns the checkpoint, or else closes it.
func start(ctx context.Context, checkpoint *weights.Checkpoint, s settings) (*Agent, error) {
	a := &Agent{checkpoint: checkpoint}
	a.calls = calls{answer: a.answerAsItself, hooks: s.hooks}
	if err := a.start(ctx, s); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	fireLoad(ctx, s.hooks, ModelEvent{Model: s.model, Elapsed: time.Since(s.started)})
	return a, nil
}

func (a *Agent) start(ctx context.Context, s settings) (err error) {
	if err := a.calibrate(s); err != nil {
		return err
	}
	set, err := kernels.Select()
	if err != nil {
		return err
	}
	config := a.checkpoint.Config
	a.rejectedKernels = set.Rejected
	a.info = Info{Model: s.model, Precision: s.precision, Kernels: set.Name}
	a.info.MaxLen, a.info.HeadMaxLen = min(config.MaxLen, engine.MaxTokens), min(config.HeadMaxLen, engine.MaxTokens)

	// Only packing needs the tokenizer, so in exact precision the two load side by side.
	awaitTokenizer := sync.OnceValue(func() error { return a.loadTokenizer(ctx) })
	go func() { _ = awaitTokenizer() }() // every path below waits for it, and takes its error
	o := engine.Options{Threads: s.threads, Kernels: set, Precision: s.precision, Progress: s.packing}
	if s.precision == Fast {
		if err := awaitTokenizer(); err != nil {
			return err
		}
		if o.Calibration, err = a.calibrationSequences(ctx); err != nil {
			return err
		}
	}
	e, err := engine.New(ctx, a.checkpoint, o)
	if err == nil {
		a.engine, a.info.Threads, a.info.Packing = e, e.Threads(), e.Packing()
		a.packedUnsaved = s.cache.Dir != "" && a.info.Packing.Linears > 0 && a.info.Packing.Path == ""
	}
	if tokenizerErr := awaitTokenizer(); err == nil {
		err = tokenizerErr
	}
	return err
}

// loadTokenizer maps the tokenizer's tables from the cache, so that tokenizer.json is parsed only once.
func (a *Agent) loadTokenizer(ctx context.Context) error {
	digest, err := a.checkpoint.TokenizerDigest()
	if err != nil {
		return err
	}
	key := weights.Key{Kind: "tokenizer", Model: digest, Variant: fmt.Sprint("format", tokenizer.BinaryFormat)}
	a.tokenizerTables, err = a.checkpoint.Cache().LoadBytes(ctx, key, func() ([]byte, error) {
		data, err := a.checkpoint.TokenizerFile()
		if err != nil {
			return nil, err
		}
		t, err := tokenizer.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("tokenizer.json: %w", err)
		}
		return t.MarshalBinary()
	})
	if err != nil {
		return err
	}
	t, err := tokenizer.FromBinary(a.tokenizerTables.Data)
	if err != nil {
		return fmt.Errorf("the cached tokenizer %s: %w", a.tokenizerTables.Path, err)
	}
	if rows := a.checkpoint.Config.Vocabulary; t.Size() > rows {
		return fmt.Errorf("tokenizer.json has token ids up to %d, but the model's vocabulary has only %d entries", t.Size()-1, rows)
	}
	special := a.checkpoint.Special
	a.builder, err = prompt.NewBuilder(t, special.CLS, special.SEP, special.Mask)
	return err
}
