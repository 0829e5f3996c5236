package weights

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"time"
	"unsafe"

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

// file is a file's contents, outside the Go heap.
type file struct {
	region
	place    place
	modified time.Time
	origin   origin
	// settled is false if the file was written so lately that another write might leave its stamp as it is.
	settled bool
}

// timeGrain is the coarsest step of file times, which is FAT's.
const timeGrain = 2 * time.Second

// origin is one version of one file.
type origin struct {
	Path  string // empty unless on disk
	Stamp string // changes with the contents; empty if the file system gives nothing to go by
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), " ", changeMark(info))
}

// outdated reports whether the file has since been changed or removed.
func (o origin) outdated() bool {
	if o.Path == "" {
		return false
	}
	info, err := os.Stat(o.Path)
	if err != nil {
		return !errors.Is(err, fs.ErrPermission)
	}
	return stampOf(info) != o.Stamp
}

func (p place) open() (*file, error) { return p.openUpTo(maxWeightsBytes) }

func (p place) openUpTo(limit int64) (*file, error) {
	f, err := p.fsys.Open(p.name)
	if err != nil {
		return nil, p.wrap(err)
	}
	defer f.Close()
	now := time.Now()
	info, err := f.Stat()
	if err != nil {
		return nil, p.wrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, p.wrap(errors.New("not a regular file"))
	}
	if info.Size() > limit {
		return nil, p.wrap(fmt.Errorf("its %d bytes are over the limit of %d", info.Size(), limit))
	}
	out := &file{place: p, modified: info.ModTime()}
	if onDisk, ok := f.(*os.File); ok {
		if out.origin.Path, err = filepath.Abs(onDisk.Name()); err == nil {
			out.region, err = mapFile(onDisk, out.origin.Path, info)
		}
		out.origin.Stamp, out.settled = stampOf(info), now.Sub(info.ModTime()).Abs() > timeGrain
	} else if data, hash, ok := embedded(f); ok {
		out.data, out.origin.Stamp, out.settled = data, hash, true
	} else if lent, ok := f.(interface{ LentBytes() []byte }); ok { // seeded weights, which several models share
		out.data = lent.LentBytes()
	} else {
		out.region, err = readOffHeap(f, info.Size())
	}
	if err != nil {
		return nil, p.wrap(err)
	}
	return out, nil
}

func readOffHeap(r io.Reader, size int64) (region, error) {
	out, err := allocate(size)
	if err != nil {
		return region{}, err
	}
	if _, err := io.ReadFull(r, out.data); err != nil {
		return region{}, errors.Join(err, out.close())
	}
	return out, nil
}

// embedded returns a file of an embed.FS where it lies in the program, and the compiler's hash of it.
// Package embed only offers copies, so this reads its fields; should they change, the file is copied instead.
func embedded(f fs.File) (data []byte, hash string, ok bool) {
	v := reflect.Indirect(reflect.ValueOf(f))
	if v.Kind() != reflect.Struct || v.Type().PkgPath() != "embed" {
		return nil, "", false
	}
	if v = reflect.Indirect(v.FieldByName("f")); v.Kind() != reflect.Struct {
		return nil, "", false
	}
	text, sum := v.FieldByName("data"), v.FieldByName("hash")
	if text.Kind() != reflect.String || sum.Kind() != reflect.Array {
		return nil, "", false
	}
	return unsafe.Slice(unsafe.StringData(text.String()), text.Len()), fmt.Sprintf("%d %x", text.Len(), sum), true
}
