package weights

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	mergedKind   = "merged"
	mergedFormat = 1
)

// adapterConfig is what a merge needs of PEFT's adapter_config.json.
type adapterConfig struct {
	base, revision string
	rank           int
	scale          float64
}

// acceptedAdapterKeys are read below, or cannot change a merge: they describe training,
// or choose modules, which the saved tensors show.
var acceptedAdapterKeys = []string{
	"peft_type", "base_model_name_or_path", "revision", "r", "lora_alpha", "use_rslora", "bias", "init_lora_weights",
	"auto_mapping", "peft_version", "task_type", "inference_mode", "lora_dropout", "runtime_config", "eva_config",
	"target_modules", "exclude_modules", "modules_to_save", "layers_to_transform", "layers_pattern",
	"megatron_core", "qalora_group_size", // set by default, and idle without megatron_config and use_qalora
}

func parseAdapterConfig(s *settings) (adapterConfig, error) {
	s.choice("peft_type", "LORA")
	s.choice("bias", "none")
	if _, plain := s.get("init_lora_weights").AsBool(); !plain {
		s.choice("init_lora_weights", "gaussian", "eva", "orthogonal") // the others alter the base's weights
	}
	for key, value := range s.root.Members() {
		if switchedOn(value) && !slices.Contains(acceptedAdapterKeys, key) {
			s.refuse(key, "this PEFT option is not implemented; merge the adapter with PEFT and save a full checkpoint")
		}
	}
	a := adapterConfig{rank: s.integer("r", 8, 1, maxWidth)}
	divisor := float64(a.rank)
	if switchedOn(s.get("use_rslora")) {
		divisor = math.Sqrt(divisor)
	}
	a.scale = s.positive("lora_alpha", 8) / divisor
	if a.base, _ = s.get("base_model_name_or_path").AsString(); a.base == "" {
		s.refuse("base_model_name_or_path", "want the base model's hub id or folder")
	}
	var isText bool
	if a.revision, isText = s.get("revision").AsString(); !isText && !s.get("revision").IsNone() {
		s.refuse("revision", "want a string")
	}
	return a, s.err
}

func (c *Checkpoint) loadAdapter(ctx context.Context, agent *settings, o Options) error {
	configPlace := c.folder.at(adapterConfigFile)
	if c.folder.at(weightsFile).exists() {
		return configPlace.wrap(fmt.Errorf("%s is in the same folder, so it is unclear which is the model; move one", weightsFile))
	}
	s, err := readSettings(configPlace)
	if err != nil {
		return err
	}
	config, err := parseAdapterConfig(s)
	if err != nil {
		return err
	}
	adapterFile, adapter, err := c.openTensors(c.folder.at(adapterWeightsFile))
	if err != nil {
		return err
	}
	baseFolder, err := config.findBase(ctx, c.folder, o)
	if err != nil {
		return fmt.Errorf("%s: base model %q: %w", configPlace, config.base, err)
	}
	bare := !baseFolder.at(agentConfigFile).exists()
	if err := c.describe(agent, adapterParts(c.folder, baseFolder, bare)); err != nil {
		return err
	}
	baseFile, base, err := c.openTensors(baseFolder.at(weightsFile))
	if err != nil {
		return err
	}
	plan, err := planMerge(base, adapter, config, bare)
	if err != nil {
		return err
	}
	if err := c.Config.check(plan.result); err != nil {
		return err
	}
	digest := digestOfValues(c.digestOf(baseFile)(), c.digestOf(adapterFile)(), config.scale, bare, mergedFormat)
	c.weightsDigest = func() string { return digest }
	if c.merged, err = plan.load(ctx, c.cache, Key{Kind: mergedKind, Model: digest}); err != nil {
		return err
	}
	c.weights = region{data: c.merged.Data, kind: c.merged.region.kind}
	c.Release()
	c.tensors, err = parseSafetensors(plan.result.file, c.merged.Data)
	// Nothing reads these again, so training may save over them.
	return errors.Join(err, baseFile.close(), adapterFile.close())
}

func (a adapterConfig) findBase(ctx context.Context, adapter folder, o Options) (folder, error) {
	base, err := a.localBase(adapter)
	looksLikePath := filepath.IsAbs(a.base) || strings.HasPrefix(a.base, ".")
	if err != nil && !looksLikePath && o.Base != nil {
		var dir string
		if dir, err = o.Base(ctx, a.base, a.revision); err == nil {
			base, err = diskFolder(dir)
		}
	}
	if err == nil && base.at(adapterConfigFile).exists() {
		err = errors.New("it is an adapter too; the base must be a full checkpoint")
	}
	return base, err
}

func (a adapterConfig) localBase(adapter folder) (folder, error) {
	if filepath.IsAbs(a.base) {
		return diskFolder(a.base)
	}
	if adapter.dir != "" {
		return diskFolder(filepath.Join(adapter.dir, a.base))
	}
	name := path.Clean(a.base)
	if _, err := fs.ReadDir(adapter.fsys, name); err != nil {
		return folder{}, err
	}
	sub, err := fs.Sub(adapter.fsys, name)
	return folder{fsys: sub}, err
}

// adapterParts takes from the base whatever the adapter's folder does not have.
func adapterParts(adapter, base folder, bare bool) parts {
	p, own := layaParts(base), layaParts(adapter)
	if bare {
		p = parts{base.at("config.json"), base.at(path.Base(tokenizerFile)), base.at(path.Base(tokenizerConfigFile)), true}
	}
	if own.encoderConfig.exists() {
		p.encoderConfig = own.encoderConfig
	}
	if own.tokenizer.exists() {
		p.tokenizer = own.tokenizer
	}
	if own.tokenizerConfig.exists() {
		p.tokenizerConfig = own.tokenizerConfig
	}
	return p
}
