// Package weights opens Laya checkpoints and keeps a cache of what is derived from them.
//
// A checkpoint is a folder of safetensors weights, configs and a tokenizer, or a PEFT LoRA adapter, which is
// merged into its base once. Weights are mapped, not read, and nothing in the folder is ever written.
package weights

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/textfile"
)

// Options are the settings of Open and OpenFS.
type Options struct {
	Cache Cache
	// Base finds the folder of an adapter's base model, when that is not a path from the adapter's own.
	Base func(ctx context.Context, nameOrPath, revision string) (dir string, err error)
}

// Checkpoint is an open model whose tensors match its Config. Its methods, Close aside, are safe for concurrent use.
type Checkpoint struct {
	Config      Config
	AgentConfig []byte // the text of rl_agent_config.json
	Special     struct{ CLS, SEP, Mask string }

	folder                         folder
	cache                          Cache
	encoderConfig, tokenizerConfig []byte
	tokenizer                      *file
	files                          []*file // all that are open
	weights                        region  // a safetensors file; files or merged owns it
	merged                         *Entry
	tensors                        tensorSet
	weightsDigest, tokenizerDigest func() string
	learnWeights                   func() // nil for an adapter, whose merged entry has a label
	exported                       manifest

	mu      sync.Mutex
	used    map[Key]*Entry
	watches []*watch // of the tensors and the entries
}

// Open opens the Laya checkpoint or the adapter in dir.
func Open(ctx context.Context, dir string, o Options) (*Checkpoint, error) {
	f, err := diskFolder(dir)
	if err != nil {
		return nil, err
	}
	return open(ctx, f, o)
}

// OpenFS is Open for the root of fsys. Files on disk or in an embed.FS are used where they lie.
func OpenFS(ctx context.Context, fsys fs.FS, o Options) (*Checkpoint, error) {
	return open(ctx, folder{fsys: fsys}, o)
}

func open(ctx context.Context, f folder, o Options) (*Checkpoint, error) {
	c := &Checkpoint{folder: f, used: map[Key]*Entry{}}
	c.cache = Cache{Dir: o.Cache.Dir, owner: c}
	if err := c.readMapped(func() error { return c.load(ctx, o) }); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Checkpoint) load(ctx context.Context, o Options) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	agent, err := readAgentConfig(c.folder)
	if err != nil {
		return err
	}
	c.AgentConfig = agent.text
	if c.folder.at(adapterConfigFile).exists() {
		return c.loadAdapter(ctx, agent, o)
	}
	c.exported = readManifest(c.folder)
	if err := c.describe(agent, layaParts(c.folder)); err != nil {
		return err
	}
	f, tensors, err := c.openTensors(c.folder.at(weightsFile))
	if err != nil {
		return err
	}
	c.weights, c.tensors, c.weightsDigest = f.region, tensors, c.digestOf(f)
	c.learnWeights = c.learning(f)
	c.keepWatch(f.region)
	return c.Config.check(tensors)
}

func readAgentConfig(f folder) (*settings, error) {
	if vega := f.at("vega_config.json"); vega.exists() {
		return nil, vega.wrap(errors.New(`the "vega" decoder engine is not supported; use one of Laya's encoder checkpoints`))
	}
	s, err := readSettings(f.at(agentConfigFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("not a Laya checkpoint: %w", err)
	}
	return s, err
}

// parts says where a model's files are, the weights aside.
type parts struct {
	encoderConfig, tokenizer, tokenizerConfig place
	bare                                      bool // the tokenizer is a plain ModernBERT's, whose config may be absent
}

func layaParts(f folder) parts {
	return parts{f.at(encoderConfigFile), f.at(tokenizerFile), f.at(tokenizerConfigFile), false}
}

const modernBERTTokenizerConfig = `{"cls_token": "[CLS]", "sep_token": "[SEP]", "mask_token": "[MASK]", "pad_token": "[PAD]", ` +
	`"unk_token": "[UNK]", "tokenizer_class": "PreTrainedTokenizerFast"}`

// describe reads everything but the weights.
func (c *Checkpoint) describe(agent *settings, p parts) error {
	encoder, err := readSettings(p.encoderConfig)
	if err != nil {
		return err
	}
	if c.Config, err = parseConfig(encoder, agent); err != nil {
		return err
	}
	tokens, err := readSettings(p.tokenizerConfig)
	if p.bare && errors.Is(err, fs.ErrNotExist) {
		tokens, err = parseSettings(p.tokenizerConfig.String(), []byte(modernBERTTokenizerConfig))
	}
	if err != nil {
		return err
	}
	c.encoderConfig, c.tokenizerConfig = encoder.text, tokens.text
	c.Special.CLS = specialToken(tokens, "cls_token")
	c.Special.SEP = specialToken(tokens, "sep_token")
	c.Special.Mask = specialToken(tokens, "mask_token")
	if tokens.err != nil {
		return tokens.err
	}
	if c.tokenizer, err = c.openFile(p.tokenizer, maxTokenizerBytes); err != nil {
		return err
	}
	c.tokenizerDigest = c.digestOf(c.tokenizer)
	return nil
}

func specialToken(s *settings, key string) string {
	v := s.get(key)
	if v.Kind() == pyjson.Object { // a saved AddedToken
		v = v.Get("content")
	}
	token, _ := v.AsString()
	if token == "" {
		s.refuse(key, "want the text of a token")
	}
	return token
}

func (c *Checkpoint) openFile(p place, limit int64) (*file, error) {
	f, err := p.openUpTo(limit)
	if err == nil {
		c.files = append(c.files, f)
	}
	return f, err
}

func (c *Checkpoint) openTensors(p place) (*file, tensorSet, error) {
	f, err := c.openFile(p, maxWeightsBytes)
	if err != nil {
		return nil, tensorSet{}, err
	}
	tensors, err := parseSafetensors(p.String(), f.data)
	return f, tensors, err
}

// Tensor returns the named tensor, which must have this shape.
func (c *Checkpoint) Tensor(name string, shape ...int) (Tensor, error) {
	if c.closed() {
		return Tensor{}, fs.ErrClosed
	}
	return c.tensors.get(name, shape...)
}

// TokenizerFile returns the text of tokenizer.json.
func (c *Checkpoint) TokenizerFile() (data []byte, err error) {
	if c.closed() {
		return nil, fs.ErrClosed
	}
	defer c.tokenizer.release()
	err = c.readMapped(func() (err error) {
		data, err = textfile.ReadAll(bytes.NewReader(c.tokenizer.data), c.tokenizer.place.String(), maxTokenizerBytes)
		return err
	})
	return data, err
}

// TokenizerDigest identifies the contents of tokenizer.json.
func (c *Checkpoint) TokenizerDigest() (string, error) { return c.readDigest(c.tokenizerDigest) }

// Digest identifies what the model computes: its weights, any adapter, and its Config but for the token budgets.
// A file is hashed once, and then known by its size and times.
func (c *Checkpoint) Digest() (string, error) {
	config := c.Config
	config.MaxLen, config.HeadMaxLen = 0, 0
	return c.readDigest(func() string { return digestOfValues(c.weightsDigest(), config) })
}

func (c *Checkpoint) readDigest(take func() string) (digest string, err error) {
	if c.closed() {
		return "", fs.ErrClosed
	}
	err = c.readMapped(func() error {
		digest = take()
		return nil
	})
	return digest, err
}

// Cache returns Options.Cache, looking first in the checkpoint's own packed folder if it has one.
func (c *Checkpoint) Cache() Cache { return c.cache }

// Release lets the system drop the resident pages of the mapped files. Tensors stay valid.
func (c *Checkpoint) Release() {
	c.weights.release()
	for _, f := range c.files {
		f.release()
	}
}

func (c *Checkpoint) closed() bool { return c.files == nil }

// Close unmaps the weights. Entries loaded from its Cache are closed by those who loaded them.
func (c *Checkpoint) Close() error {
	err := c.merged.Close()
	for _, f := range c.files {
		err = errors.Join(err, f.close())
	}
	c.files, c.weights = nil, region{}
	return err
}
