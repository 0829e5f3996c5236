package hub

import (
	"errors"
	"fmt"
)

const (
	agentConfigFile = "rl_agent_config.json"
	weightsFile     = "model.safetensors"
)

// fileSet is what one kind of checkpoint needs. The weights come last, so that having them implies the rest.
type fileSet struct{ optional, required []string }

var (
	layaParts    = []string{"encoder/config.json", "tokenizer/tokenizer_config.json", "tokenizer/tokenizer.json"}
	layaFiles    = fileSet{required: append(layaParts[:len(layaParts):len(layaParts)], weightsFile)}
	adapterFiles = fileSet{optional: layaParts, required: []string{"adapter_model.safetensors"}}
	bareFiles    = fileSet{optional: []string{"tokenizer_config.json"}, required: []string{"tokenizer.json", weightsFile}}
)

// getter makes a file present, or returns errNoFile if the model has none of that name.
type getter func(name string) error

// complete gets the files that the snapshot's kind of checkpoint needs, and no others.
func (s *snapshot) complete(get getter) error {
	files, err := s.kind(get)
	if err != nil {
		return err
	}
	for _, name := range files.optional {
		if err := get(name); err != nil && !errors.Is(err, errNoFile) {
			return err
		}
	}
	for _, name := range files.required {
		if err := get(name); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) kind(get getter) (fileSet, error) {
	err := get(agentConfigFile)
	if err == nil {
		if s.holds(weightsFile) {
			return layaFiles, nil
		}
		if err = get("adapter_config.json"); errors.Is(err, errNoFile) {
			return layaFiles, nil
		}
		return adapterFiles, err
	}
	if !errors.Is(err, errNoFile) {
		return fileSet{}, err
	}
	if s.allowBare {
		return bareFiles, get("config.json")
	}
	if get("vega_config.json") == nil {
		return fileSet{}, errors.New(`it is a checkpoint of the "vega" decoder engine, which is not supported`)
	}
	return fileSet{}, fmt.Errorf("the server has no Laya checkpoint there: %w", err)
}
