package weights

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/layago/laya-go/internal/textfile"
)

// The files of a checkpoint.
const (
	weightsFile         = "model.safetensors"
	agentConfigFile     = "rl_agent_config.json"
	encoderConfigFile   = "encoder/config.json"
	tokenizerFile       = "tokenizer/tokenizer.json"
	tokenizerConfigFile = "tokenizer/tokenizer_config.json"
	adapterConfigFile   = "adapter_config.json"
	adapterWeightsFile  = "adapter_model.safetensors"
	packedFolder        = "packed"
)

const (
	maxConfigBytes    = 16 << 20
	maxTokenizerBytes = 256 << 20
	maxWeightsBytes   = 64 << 30
)

// folder is a directory on disk or in an fs.FS.
type folder struct {
	fsys fs.FS
	dir  string // absolute; empty unless on disk
}

func diskFolder(dir string) (folder, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return folder{}, err
	}
	info, err := os.Stat(abs)
	if err != nil {
		return folder{}, place{folder{dir: abs}, ""}.wrap(err)
	}
	if !info.IsDir() {
		return folder{}, fmt.Errorf("%s is a file; give the folder of the checkpoint", dir)
	}
	return folder{os.DirFS(abs), abs}, nil
}

func (f folder) at(name string) place { return place{f, name} }

// place is where a file is, or should be.
type place struct {
	folder
	name string
}

func (p place) String() string {
	if p.dir == "" {
		return path.Clean(p.name)
	}
	return filepath.Join(p.dir, p.name)
}

// wrap puts the file's full name, once, in front of err.
func (p place) wrap(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", p, err)
}

func (p place) exists() bool {
	_, err := fs.Stat(p.fsys, p.name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (p place) text(limit int64) ([]byte, error) {
	data, err := textfile.Read(p.fsys, p.name, limit)
	if err != nil {
		return nil, p.wrap(err)
	}
	return data, nil
}
