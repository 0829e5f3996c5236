package weights_test

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/layago/laya-go/internal/hub"
	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const (
	adapterConfig = "adapter_config.json"
	adapterModel  = "adapter_model.safetensors"
	peft          = "base_model.model."
	adapted       = "encoder.layers.1.mlp.Wi"
)

// writeAdapter has rank 4 and alpha 8. Row k of A is all k/8, and row i of B is all i/64.
func writeAdapter(dir, base string, extra ...weights.Tensor) {
	put(dir, adapterConfig, `{"peft_type": "LORA", "r": 4, "lora_alpha": 8, "use_dora": false, "rank_pattern": {}, "idle_option": null,
		"base_model_name_or_path": "`+filepath.ToSlash(base)+`"}`)
	put(dir, agentConfig, `{"head_layers": 1, "act_costs": {"escalate": 0.5}}`)
	tensors := append(extra, weights.Tensor{Name: peft + adapted + ".lora_A.weight", Shape: []int{4, 64}},
		weights.Tensor{Name: peft + adapted + ".lora_B.weight", Shape: []int{128, 4}})
	check(synthetic.WriteTensors(filepath.Join(dir, adapterModel), tensors, synthetic.Options{Format: kernels.F16, Alter: func(name string, v []float32) {
		for i := range v {
			switch {
			case strings.Contains(name, "lora_A"):
				v[i] = float32(i/64) / 8
			case strings.Contains(name, "lora_B"):
				v[i] = float32(i/4) / 64
			default:
				v[i] = 7
			}
		}
	}}))
}

func adapterBeside(t *testing.T, o synthetic.Options, extra ...weights.Tensor) (dir, base string) {
	root := t.TempDir()
	dir, base = filepath.Join(root, "adapter"), filepath.Join(root, "base")
	check(synthetic.Write(base, smallShape(), o))
	writeAdapter(dir, "../base", extra...)
	return dir, base
}

func TestAdapterAddsItsScaledProduct(t *testing.T) {
	for _, c := range []struct {
		format, want kernels.Format
		option       string
		scale        float32
	}{{kernels.F32, kernels.F32, ``, 2}, {kernels.F16, kernels.F16, `"use_rslora": true`, 4}, {kernels.BF16, kernels.F16, ``, 2}} {
		dir, baseDir := adapterBeside(t, synthetic.Options{Format: c.format}, weights.Tensor{Name: peft + "scorer.3.bias", Shape: []int{1}})
		amend(dir, adapterConfig, c.option)
		merged, base := open(t, dir, weights.Cache{}), open(t, baseDir, weights.Cache{})
		merged.Release() // which must leave a merge that is only in memory alone
		for _, spec := range base.Config.Tensors() {
			tensor := must(merged.Tensor(spec.Name, spec.Shape...))
			got := values(tensor)
			for i, want := range values(must(base.Tensor(spec.Name, spec.Shape...))) {
				tolerance := 0.0
				switch spec.Name {
				case "scorer.3.bias":
					want = 7
				case adapted + ".weight":
					if want += c.scale * float32(i/64) / 64 * (0 + 1 + 2 + 3) / 8; c.want == kernels.F16 {
						tolerance = math.Abs(float64(want))*0x1p-11 + 0x1p-23 // half a step, and one for the base
					}
					if tensor.Format != c.want {
						t.Fatalf("a base in %v is merged to %v", c.format, tensor.Format)
					}
				}
				if math.Abs(float64(got[i]-want)) > tolerance {
					t.Fatalf("%v: %s[%d] = %g, want %g", c.format, spec.Name, i, got[i], want)
				}
			}
		}
	}
}

func TestAdapterOnABareEncoder(t *testing.T) {
	laya, bare, dir := smallModel(t, synthetic.Options{}), t.TempDir(), t.TempDir()
	check(os.Rename(filepath.Join(laya, encoderConfig), filepath.Join(bare, "config.json")))
	check(os.Rename(filepath.Join(laya, "tokenizer/tokenizer.json"), filepath.Join(bare, "tokenizer.json")))
	encoder, head := []weights.Tensor{{Name: "decoder.bias", Shape: []int{9}}}, []weights.Tensor{}
	for _, spec := range smallShape().Tensors() {
		if rest, ok := strings.CutPrefix(spec.Name, "encoder."); ok {
			encoder = append(encoder, weights.Tensor{Name: "model." + rest, Shape: spec.Shape})
		} else {
			head = append(head, weights.Tensor{Name: peft + spec.Name, Shape: spec.Shape})
		}
	}
	check(synthetic.WriteTensors(filepath.Join(bare, model), encoder, synthetic.Options{Alter: func(_ string, v []float32) { v[0] = 0.1 }}))
	writeAdapter(dir, "org/encoder", head...)
	amend(dir, adapterConfig, `"revision": "v2"`)
	c := must(weights.Open(t.Context(), dir, weights.Options{Base: func(_ context.Context, name, revision string) (string, error) {
		if name != "org/encoder" || revision != "v2" {
			t.Errorf("asked for %s at %s", name, revision)
		}
		return bare, nil
	}}))
	defer c.Close()
	norm := values(must(c.Tensor("encoder.final_norm.weight", 64)))
	if norm[0] != float16.Fromfloat32(0.1).Float32() || c.Special.Mask != "[MASK]" {
		t.Errorf("got %g and %v", norm[0], c.Special)
	}
	writeAdapter(dir, bare)
	wantError(t, openError(t, dir), adapterModel, `"type_emb.weight" is missing`)
}

func TestMergeIsCachedUntilAnInputChanges(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	dir, base := adapterBeside(t, synthetic.Options{})
	digests := map[string]bool{}
	for i, change := range []func(){
		func() {},
		func() { flip(filepath.Join(dir, adapterModel), -2) },
		func() { flip(filepath.Join(base, model), -4) },
		func() { amend(dir, adapterConfig, `"lora_alpha": 9`) },
	} {
		change()
		first := open(t, dir, cache)
		built := must(os.Stat(must(cache.List())[0].Path))
		sameTensors(t, open(t, dir, cache), open(t, dir, weights.Cache{}))
		entries := must(cache.List())
		digests[must(first.Digest())] = true
		if reused := must(os.Stat(filepath.Join(cache.Dir, built.Name()))); len(entries) != i+1 || len(digests) != i+1 || !os.SameFile(built, reused) {
			t.Fatalf("after change %d there are %d entries and %d digests, or the merge was redone", i, len(entries), len(digests))
		}
	}
}

func TestBadAdaptersAreRefusedByName(t *testing.T) {
	for members, want := range map[string]string{
		`"use_dora": true`:                         "use_dora",
		`"option_of_next_year": {"on": 1}`:         "option_of_next_year",
		`"alpha_pattern": {"Wo": 2}`:               "alpha_pattern",
		`"fan_in_fan_out": true`:                   "fan_in_fan_out",
		`"bias": "all"`:                            `"bias" is "all"`,
		`"peft_type": "IA3"`:                       "IA3",
		`"init_lora_weights": "pissa"`:             "pissa",
		`"r": 0`:                                   `"r" is 0`,
		`"r": 8`:                                   `lora_A.weight" has shape [4 64]`,
		`"lora_alpha": 1e9`:                        "does not fit F16",
		`"base_model_name_or_path": null`:          "base_model_name_or_path",
		`"base_model_name_or_path": "../mistyped"`: "mistyped",
		`"base_model_name_or_path": "."`:           "an adapter too",
	} {
		dir, _ := adapterBeside(t, synthetic.Options{Format: kernels.F16})
		amend(dir, adapterConfig, members)
		_, err := weights.Open(t.Context(), dir, weights.Options{Base: func(context.Context, string, string) (string, error) {
			t.Errorf("%s went to the hub", members)
			return "", os.ErrNotExist
		}})
		wantError(t, err, "adapter_", want)
	}
	for name, want := range map[string]string{
		"encoder.layers.9.attn.Wo.lora_A.weight":             "no such matrix",
		"encoder.layers.2.attn.Wo.lora_A.weight":             `lora_B.weight" is missing`,
		"encoder.embeddings.tok_embeddings.lora_embedding_A": `lora_embedding_A" has no place`,
	} {
		dir, _ := adapterBeside(t, synthetic.Options{}, weights.Tensor{Name: peft + name, Shape: []int{4, 64}})
		wantError(t, openError(t, dir), want)
	}
}

func TestExampleMergesAsNumPyDoes(t *testing.T) {
	testenv.Hub(t)
	want := t.TempDir()
	if out, err := exec.Command(testenv.Python(t), "-B", testenv.Shared(t, "standin", "build.py"), want, "base").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	c := must(weights.Open(t.Context(), testenv.Shared(t, "standin", "base"), weights.Options{Base: func(ctx context.Context, name, revision string) (string, error) {
		return hub.ResolveBase(ctx, name, revision, nil)
	}}))
	defer c.Close()
	sameTensors(t, c, open(t, want, weights.Cache{}))
}
