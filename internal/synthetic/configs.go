package synthetic

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/layago/laya-go/internal/rig"
	"github.com/layago/laya-go/weights"
)

// Tiny returns a shape that is written and run in milliseconds.
func Tiny() weights.Config { return shape(128, 4, 192, 320, 10000, 512, 192) }

// English returns the shape of Laya's English checkpoint.
func English() weights.Config { return shape(1024, 28, 2624, 50368, 10000, 512, 192) }

// Multilingual returns the shape of Laya's multilingual checkpoint.
func Multilingual() weights.Config { return shape(768, 22, 1152, 256000, 160000, 1024, 256) }

func shape(hidden, layers, intermediate, vocabulary int, localBase float64, maxLen, headMaxLen int) weights.Config {
	global := make([]bool, layers)
	for i := range global {
		global[i] = i%3 == 0
	}
	return weights.Config{
		Hidden: hidden, Layers: layers, Heads: hidden / 64, Intermediate: intermediate, Vocabulary: vocabulary, MaxPositions: 8192,
		Global: global, Window: 64, GlobalRoPEBase: 160000, LocalRoPEBase: localBase, NormEpsilon: 1e-5,
		HeadLayers: 2, Actions: 2, MaxLen: maxLen, HeadMaxLen: headMaxLen,
	}
}

type object = map[string]any

// textFiles returns every file of a checkpoint but the weights.
func textFiles(c weights.Config, o Options) (map[string][]byte, error) {
	cls, sep, mask := cmp.Or(o.CLS, "[CLS]"), cmp.Or(o.SEP, "[SEP]"), cmp.Or(o.Mask, "[MASK]")
	files := map[string][]byte{}
	for name, value := range map[string]object{
		"rl_agent_config.json":            agentConfig(c),
		"encoder/config.json":             encoderConfig(c),
		"tokenizer/tokenizer.json":        byteTokenizer(cls, sep, mask, "[PAD]"),
		"tokenizer/tokenizer_config.json": {"cls_token": cls, "sep_token": sep, "mask_token": mask, "pad_token": "[PAD]"},
	} {
		text, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = text
	}
	if o.Tokenizer != nil {
		files["tokenizer/tokenizer.json"] = o.Tokenizer
	}
	return files, nil
}

func agentConfig(c weights.Config) object {
	costs := object{}
	for i := 1; i < c.Actions; i++ {
		costs[fmt.Sprint("action", i)] = 0.5
	}
	layout := "sequential"
	if c.ParallelOptions {
		layout = "parallel"
	}
	return object{
		"encoder": rig.SeededEncoder, "head_layers": c.HeadLayers, "max_len": c.MaxLen, "head_max_len": c.HeadMaxLen,
		"act_costs": costs, "option_layout": layout,
	}
}

func encoderConfig(c weights.Config) object {
	types := make([]string, len(c.Global))
	for i, global := range c.Global {
		if types[i] = "sliding_attention"; global {
			types[i] = "full_attention"
		}
	}
	return object{
		"model_type": "modernbert", "hidden_size": c.Hidden, "num_hidden_layers": c.Layers, "num_attention_heads": c.Heads,
		"intermediate_size": c.Intermediate, "vocab_size": c.Vocabulary, "max_position_embeddings": c.MaxPositions,
		"layer_types": types, "local_attention": 2 * c.Window, "norm_eps": c.NormEpsilon, "pad_token_id": nil,
		"global_rope_theta": c.GlobalRoPEBase, "local_rope_theta": c.LocalRoPEBase,
	}
}

// byteTokenizer is the English pipeline with no merges.
func byteTokenizer(special ...string) object {
	vocabulary := object{}
	standIn := rune(256) // ByteLevel spells unprintable bytes with the letters from here on
	for b := range rune(256) {
		letter := b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			letter = standIn
			standIn++
		}
		vocabulary[string(letter)] = b
	}
	var added []object
	for i, token := range special {
		added = append(added, object{
			"id": 256 + i, "content": token, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
		})
	}
	byteLevel := object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true}
	return object{
		"version": "1.0", "added_tokens": added, "normalizer": object{"type": "NFC"}, "pre_tokenizer": byteLevel, "decoder": byteLevel,
		"model": object{"type": "BPE", "vocab": vocabulary, "merges": []string{}},
	}
}
