package weights_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const (
	agentConfig     = "rl_agent_config.json"
	encoderConfig   = "encoder/config.json"
	tokenizerConfig = "tokenizer/tokenizer_config.json"
	model           = "model.safetensors"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error = %v, want one with %q", err, part)
		}
	}
}

func smallShape() weights.Config {
	c := synthetic.Tiny()
	c.Hidden, c.Heads, c.Intermediate, c.HeadLayers = 64, 1, 64, 1
	return c
}

func smallModel(t *testing.T, o synthetic.Options) string {
	dir := t.TempDir()
	check(synthetic.Write(dir, smallShape(), o))
	return dir
}

func open(t *testing.T, dir string, cache weights.Cache) *weights.Checkpoint {
	t.Helper()
	c, err := weights.Open(t.Context(), dir, weights.Options{Cache: cache})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(c.Close()) })
	return c
}

func openError(t *testing.T, dir string) error {
	c, err := weights.Open(t.Context(), dir, weights.Options{})
	if err == nil {
		check(c.Close())
	}
	return err
}

// amend merges members into a JSON file, and drops the keys named.
func amend(dir, name, members string, drop ...string) {
	var old, changes map[string]json.RawMessage
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, name))), &old))
	check(json.Unmarshal([]byte("{"+members+"}"), &changes))
	for _, key := range drop {
		delete(old, key)
	}
	maps.Copy(old, changes)
	put(dir, name, string(must(json.Marshal(old))))
}

func put(dir, name, text string) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

// flip changes one byte in place; a negative offset counts from the end.
func flip(name string, offset int64) {
	f := must(os.OpenFile(name, os.O_RDWR, 0))
	defer f.Close()
	if offset < 0 {
		offset += must(f.Stat()).Size()
	}
	b := []byte{0}
	must(f.ReadAt(b, offset))
	must(f.WriteAt([]byte{b[0] ^ 1}, offset))
}

func age(name string) { check(os.Chtimes(name, time.Time{}, time.Unix(1e9, 0))) }

func values(t weights.Tensor) []float32 {
	out := make([]float32, t.Len())
	kernels.Widen(out, t.Data, t.Format)
	return out
}

func sameTensors(t *testing.T, got, want *weights.Checkpoint) {
	t.Helper()
	if !reflect.DeepEqual(got.Config, want.Config) || got.Special != want.Special {
		t.Fatalf("got %+v %v, want %+v %v", got.Config, got.Special, want.Config, want.Special)
	}
	for _, spec := range want.Config.Tensors() {
		g, w := must(got.Tensor(spec.Name, spec.Shape...)), must(want.Tensor(spec.Name, spec.Shape...))
		if g.Format != w.Format || !bytes.Equal(g.Data, w.Data) {
			t.Errorf("%s differs", spec.Name)
		}
	}
}

func TestSizesComeFromTheConfigsInEveryFormat(t *testing.T) {
	for _, format := range []kernels.Format{kernels.F32, kernels.F16, kernels.BF16} {
		shape, dir := smallShape(), t.TempDir()
		shape.HeadLayers, shape.Actions, shape.ParallelOptions, shape.Window, shape.LocalRoPEBase = int(format), 4, true, 5, 777
		check(synthetic.Write(dir, shape, synthetic.Options{Format: format, Alter: func(name string, v []float32) {
			if name == "act_head.2.bias" {
				copy(v, []float32{1, -2.5, 0, 32768})
			}
		}}))
		c := open(t, dir, weights.Cache{})
		c.Release()
		bias := must(c.Tensor("act_head.2.bias", 4))
		if !reflect.DeepEqual(c.Config, shape) || bias.Format != format || !reflect.DeepEqual(values(bias), []float32{1, -2.5, 0, 32768}) {
			t.Errorf("%v: got %+v and %v", format, c.Config, values(bias))
		}
	}
}

func TestBadCheckpointsNameTheFileAndTheCause(t *testing.T) {
	for _, c := range []struct{ file, members, wantFile, want string }{
		{agentConfig, `"head_layers": 2`, model, `"head.layers.1.norm1.weight" is missing`},
		{agentConfig, `"head_layers": 0`, model, `"head.layers.0.linear1.bias" has no place`},
		{agentConfig, `"act_costs": {}`, model, `"act_head.2.weight" has shape [2 256], but the config calls for [1 256]`},
		{agentConfig, `"head_layers": -1`, agentConfig, "head_layers"},
		{agentConfig, `"max_len": "512"`, agentConfig, "max_len"},
		{agentConfig, `"act_costs": 3`, agentConfig, "act_costs"},
		{agentConfig, `"option_layout": "tree"`, agentConfig, `"option_layout" is "tree"`},
		{encoderConfig, `"model_type": "bert"`, "config.json", `"model_type" is "bert"`},
		{encoderConfig, `"hidden_activation": "silu"`, "config.json", "hidden_activation"},
		{encoderConfig, `"mlp_bias": true`, "config.json", "mlp_bias"},
		{encoderConfig, `"num_attention_heads": 2`, "config.json", "num_attention_heads"},
		{encoderConfig, `"intermediate_size": 100`, "config.json", "intermediate_size"},
		{encoderConfig, `"num_hidden_layers": 99999999999`, "config.json", "num_hidden_layers"},
		{encoderConfig, `"layer_types": ["full_attention"]`, "config.json", "layer_types"},
		{encoderConfig, `"layer_types": null, "global_attn_every_n_layers": 0`, "config.json", "global_attn_every_n_layers"},
		{encoderConfig, `"norm_eps": 0`, "config.json", "norm_eps"},
		{encoderConfig, `"rope_scaling": {"type": "linear"}`, "config.json", "rope_scaling.type"},
		{encoderConfig, `"rope_parameters": {"sliding_attention": {"rope_type": "yarn"}}`, "config.json", `sliding_attention.rope_type" is "yarn"`},
		{tokenizerConfig, `"mask_token": null`, "tokenizer_config.json", "mask_token"},
	} {
		dir := smallModel(t, synthetic.Options{})
		amend(dir, c.file, c.members)
		wantError(t, openError(t, dir), dir, c.wantFile+": ", c.want)
	}
}

func TestMissingOrEmptyFilesAreNamed(t *testing.T) {
	for _, name := range []string{agentConfig, encoderConfig, tokenizerConfig, model, "tokenizer/tokenizer.json"} {
		dir := smallModel(t, synthetic.Options{})
		if !strings.HasSuffix(name, "tokenizer.json") { // which the tokenizer parses
			put(dir, name, "")
			wantError(t, openError(t, dir), filepath.Join(dir, name))
		}
		check(os.Remove(filepath.Join(dir, name)))
		err := openError(t, dir)
		if wantError(t, err, filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v is not fs.ErrNotExist", err)
		}
	}
}

func TestVegaIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	put(dir, "vega_config.json", "{}")
	wantError(t, openError(t, dir), `"vega" decoder engine`)
}

func TestConfigsLoadAsPythonAndEditorsWriteThem(t *testing.T) {
	dir := smallModel(t, synthetic.Options{})
	text := `{"head_layers": 1, "act_costs": {"a": 1},` + "\r\n" + `"temperature": [NaN, -Infinity, 1` + strings.Repeat("0", 400) + `]}`
	put(dir, agentConfig, "\ufeff"+text)
	amend(dir, tokenizerConfig, `"extra_special_tokens": ["<a>"], "cls_token": {"content": "<bos>", "lstrip": false}`)
	if c := open(t, dir, weights.Cache{}); string(c.AgentConfig) != text || c.Special.CLS != "<bos>" || c.Config.MaxLen != 512 {
		t.Errorf("got %q, %v, %+v", c.AgentConfig, c.Special, c.Config)
	}
}

func TestBothSpellingsOfTheEncoderConfig(t *testing.T) {
	type layout struct {
		global        []bool
		window        int
		full, sliding float64
	}
	third := []bool{true, false, false, true}
	// The expected values are what transformers' ModernBertConfig gives.
	for members, want := range map[string]layout{
		``: {third, 64, 160000, 10000},
		`"global_rope_theta": 5, "local_rope_theta": 6, "global_attn_every_n_layers": 2, "local_attention": 9`:                              {[]bool{true, false, true, false}, 4, 5, 6},
		`"rope_parameters": {"sliding_attention": {"rope_theta": 160000, "rope_type": "default"}}`:                                          {third, 64, 160000, 160000},
		`"global_rope_theta": 5, "local_rope_theta": 6, "rope_parameters": {"full_attention": {"rope_theta": 7}}`:                           {third, 64, 7, 6},
		`"local_attention": 128, "sliding_window": 8`:                                                                                       {third, 8, 160000, 10000},
		`"global_attn_every_n_layers": 1, "layer_types": ["sliding_attention", "full_attention", "sliding_attention", "sliding_attention"]`: {[]bool{false, true, false, false}, 64, 160000, 10000},
	} {
		dir := smallModel(t, synthetic.Options{})
		amend(dir, encoderConfig, members, "layer_types", "local_attention", "global_rope_theta", "local_rope_theta")
		c := open(t, dir, weights.Cache{}).Config
		if got := (layout{c.Global, c.Window, c.GlobalRoPEBase, c.LocalRoPEBase}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", members, got, want)
		}
	}
}

func TestStandInHasTheEnglishShape(t *testing.T) {
	c := open(t, testenv.StandIn(t), weights.Cache{})
	if !reflect.DeepEqual(c.Config, synthetic.English()) || len(c.Config.Tensors()) != 205 {
		t.Errorf("got %+v", c.Config)
	}
}

func TestDigestFollowsTheContents(t *testing.T) {
	cache, dir := weights.Cache{Dir: t.TempDir()}, smallModel(t, synthetic.Options{})
	file := filepath.Join(dir, model)
	digest := func(dir string) string { return must(open(t, dir, cache).Digest()) }
	original := digest(dir)
	if digest(smallModel(t, synthetic.Options{})) != original {
		t.Error("equal models have different digests")
	}
	// Within one tick of a coarse clock, the size and the time stay the same.
	written := must(os.Stat(file)).ModTime()
	flip(file, -1)
	check(os.Chtimes(file, written, written))
	if digest(dir) == original {
		t.Error("a rewrite just after the first write went unseen")
	}
	if memos := must(filepath.Glob(filepath.Join(cache.Dir, "digests", "*"))); len(memos) != 0 {
		t.Errorf("the digest of a file that may still change was remembered: %v", memos)
	}
	flip(file, -1)
	age(file)
	if digest(dir) != original {
		t.Error("a new time changed the digest")
	}

	memo := must(filepath.Glob(filepath.Join(cache.Dir, "digests", "*")))[0]
	amend("", memo, `"Sum": "`+strings.Repeat("0", 64)+`"`)
	if digest(dir) == original {
		t.Error("an unchanged file was hashed again")
	}
	check(os.Chtimes(file, time.Time{}, time.Unix(1e9, 0).Add(time.Minute)))
	if digest(dir) != original {
		t.Error("the memo outlived the file's time")
	}
	amend(dir, encoderConfig, `"local_rope_theta": 3`)
	if digest(dir) == original {
		t.Error("the config is not in the digest")
	}
}

func TestClosedCheckpointGivesErrors(t *testing.T) {
	c := open(t, smallModel(t, synthetic.Options{}), weights.Cache{})
	check(c.Close())
	c.Release()
	_, tensorErr := c.Tensor("type_emb.weight", 3, 64)
	_, digestErr := c.Digest()
	_, tokenizerErr := c.TokenizerFile()
	for _, err := range []error{tensorErr, digestErr, tokenizerErr, c.Export(t.TempDir())} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}
