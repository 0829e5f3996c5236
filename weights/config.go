package weights

import (
	"fmt"

	"github.com/layago/laya-go/internal/pyjson"
)

// Config is the shape of a model and its token budgets.
type Config struct {
	Hidden, Layers, Heads, Intermediate, Vocabulary, MaxPositions int

	Global                                     []bool // by layer: whether it attends to the whole sequence
	Window                                     int    // positions either side in a local layer
	GlobalRoPEBase, LocalRoPEBase, NormEpsilon float64

	HeadLayers, Actions int
	ParallelOptions     bool
	MaxLen, HeadMaxLen  int
}

const (
	headSize  = 64
	maxWidth  = 1 << 16
	maxLayers = 1 << 10
	maxCount  = 1 << 24 // of tokens and positions
)

func parseConfig(encoder, agent *settings) (Config, error) {
	var c Config
	if c.readAgent(agent); agent.err != nil {
		return Config{}, agent.err
	}
	if c.readEncoder(encoder); encoder.err != nil {
		return Config{}, encoder.err
	}
	return c, nil
}

func (c *Config) readAgent(s *settings) {
	c.HeadLayers = s.integer("head_layers", -1, 0, maxLayers) // required, as upstream has it
	c.MaxLen = s.integer("max_len", 512, 1, maxCount)
	c.HeadMaxLen = s.integer("head_max_len", 192, 1, maxCount)
	c.ParallelOptions = s.choice("option_layout", "sequential", "parallel") == "parallel"
	costs := s.get("act_costs")
	if kind := costs.Kind(); kind != pyjson.Missing && kind != pyjson.Object && kind != pyjson.Array {
		s.refuse("act_costs", "want an object")
	}
	c.Actions = costs.Len() + 1
}

// readEncoder has the defaults of transformers' ModernBertConfig.
func (c *Config) readEncoder(s *settings) {
	s.choice("model_type", "modernbert")
	s.choice("hidden_activation", "gelu")
	for _, key := range []string{"attention_bias", "mlp_bias", "norm_bias"} {
		if switchedOn(s.get(key)) {
			s.refuse(key, "biases in the encoder are not supported")
		}
	}
	c.Hidden = s.integer("hidden_size", 768, 1, maxWidth)
	c.Layers = s.integer("num_hidden_layers", 22, 1, maxLayers)
	c.Heads = s.integer("num_attention_heads", 12, 1, maxWidth)
	c.Intermediate = s.integer("intermediate_size", 1152, 1, maxWidth)
	c.Vocabulary = s.integer("vocab_size", 50368, 1, maxCount)
	c.MaxPositions = s.integer("max_position_embeddings", 8192, 1, maxCount)
	c.NormEpsilon = s.positive("norm_eps", 1e-5)
	c.Window = s.integer("local_attention", 128, 2, maxCount) / 2
	if s.get("sliding_window").Exists() { // half of local_attention, and set after it
		c.Window = s.integer("sliding_window", 0, 1, maxCount)
	}
	if c.Hidden != headSize*c.Heads {
		s.refuse("num_attention_heads", "only heads of %d values are supported, and hidden_size is %d", headSize, c.Hidden)
	}
	s.integer("head_dim", headSize, headSize, headSize)
	if c.Intermediate%64 != 0 {
		s.refuse("intermediate_size", "only multiples of 64 are supported")
	}
	c.Global = globalLayers(s, c.Layers)
	c.GlobalRoPEBase = ropeBase(s, "full_attention", "global_rope_theta", 160000)
	c.LocalRoPEBase = ropeBase(s, "sliding_attention", "local_rope_theta", 10000)
}

func globalLayers(s *settings, layers int) []bool {
	global := make([]bool, layers)
	types := s.get("layer_types")
	if types.IsNone() {
		every := s.integer("global_attn_every_n_layers", 3, 1, maxCount)
		for i := range global {
			global[i] = i%every == 0
		}
		return global
	}
	if types.Kind() != pyjson.Array || types.Len() != layers {
		s.refuse("layer_types", "want an array with an entry for each of the %d layers", layers)
		return global
	}
	for i, item := range types.Items() {
		name, _ := item.AsString()
		if global[i] = name == "full_attention"; !global[i] && name != "sliding_attention" {
			s.refuse("layer_types", `entry %d is neither "full_attention" nor "sliding_attention"`, i)
		}
	}
	return global
}

// ropeBase reads one kind of layer's base. Later places win: the old spelling, the new one, and rope_scaling.
func ropeBase(s *settings, layerType, oldKey string, fallback float64) float64 {
	if s.get("rope_parameters.rope_theta").Exists() {
		// Upstream honours this under transformers 4 and not under 5.
		s.refuse("rope_parameters.rope_theta", `give it under "full_attention" and "sliding_attention"`)
	}
	base := s.positive(oldKey, fallback)
	for _, group := range []string{"rope_parameters", "rope_parameters." + layerType, "rope_scaling"} {
		if v := s.get(group); !v.IsNone() && v.Kind() != pyjson.Object {
			s.refuse(group, "want an object")
		}
		s.choice(group+".rope_type", "default")
		s.choice(group+".type", "default")
		base = s.positive(group+".rope_theta", base)
	}
	return base
}

// Tensors lists the name and shape of every tensor that the model reads.
func (c Config) Tensors() []Tensor {
	var all []Tensor
	add := func(name string, shape ...int) { all = append(all, Tensor{Name: name, Shape: shape}) }
	withBias := func(prefix string, shape ...int) {
		add(prefix+"weight", shape...)
		add(prefix+"bias", shape[0])
	}
	d := c.Hidden
	add("encoder.embeddings.tok_embeddings.weight", c.Vocabulary, d)
	add("encoder.embeddings.norm.weight", d)
	for i := range c.Layers {
		layer := fmt.Sprintf("encoder.layers.%d.", i)
		if i > 0 {
			add(layer+"attn_norm.weight", d)
		}
		add(layer+"attn.Wqkv.weight", 3*d, d)
		add(layer+"attn.Wo.weight", d, d)
		add(layer+"mlp_norm.weight", d)
		add(layer+"mlp.Wi.weight", 2*c.Intermediate, d)
		add(layer+"mlp.Wo.weight", d, c.Intermediate)
	}
	add("encoder.final_norm.weight", d)
	add("type_emb.weight", 3, d)
	for i := range c.HeadLayers {
		layer := fmt.Sprintf("head.layers.%d.", i)
		withBias(layer+"norm1.", d)
		withBias(layer+"self_attn.in_proj_", 3*d, d)
		withBias(layer+"self_attn.out_proj.", d, d)
		withBias(layer+"norm2.", d)
		withBias(layer+"linear1.", 4*d, d)
		withBias(layer+"linear2.", d, 4*d)
	}
	withBias("scorer.0.", d)
	withBias("scorer.1.", d, d)
	withBias("scorer.3.", 1, d)
	withBias("act_head.0.", 256, d+4)
	withBias("act_head.2.", c.Actions, 256)
	return all
}

// unusedTensor is saved by upstream, which takes its temperatures from the config all the same.
const unusedTensor = "temperature"

// check refuses extra tensors too: they mean that the config describes only part of the model.
func (c Config) check(s tensorSet) error {
	known := map[string]bool{unusedTensor: true}
	for _, want := range c.Tensors() {
		if _, err := s.get(want.Name, want.Shape...); err != nil {
			return err
		}
		known[want.Name] = true
	}
	for _, name := range s.names() {
		if !known[name] {
			return fmt.Errorf("%s: tensor %q has no place in a model of %d layers and %d head layers", s.file, name, c.Layers, c.HeadLayers)
		}
	}
	return nil
}
