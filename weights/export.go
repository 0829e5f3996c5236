package weights

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/internal/atomicfile"
)

const manifestFile = packedFolder + "/manifest.json"

// manifest gives the digests that an exported folder's entries are keyed by, and what each file was like then.
type manifest map[string]fileRecord

type fileRecord struct {
	Digest   string `json:"digest"`
	Checksum string `json:"checksum"`
	Sample   string `json:"sample"`
	Modified int64  `json:"modified"` // in Unix seconds
}

// readManifest returns nil for a folder that has none, or a damaged one: its files are then hashed.
func readManifest(f folder) manifest {
	var m manifest
	if text, err := f.at(manifestFile).text(maxConfigBytes); err != nil || json.Unmarshal(text, &m) != nil {
		return nil
	}
	return m
}

// describes reports whether f is still the exported file. One that has lost its time is read through.
func (r fileRecord) describes(f *file, c Cache) bool {
	if r.Sample != sampleChecksum(f.data) {
		return false
	}
	return f.modified.Equal(time.Unix(r.Modified, 0)) || r.Checksum == c.remembered(f, "checksum", checksum)
}

func (c *Checkpoint) noteUse(key Key, e *Entry) {
	if key.Kind == mergedKind { // exported as the weights themselves
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used[key] = e
}

// Export writes a plain Laya checkpoint, with any adapter merged, to dir, which must be new or empty.
// Its packed folder holds the entries loaded through c.Cache so far, so that it starts with no network and
// no writable disk; of the kind of a key in only, it holds just that one. Those entries must not be closed
// while Export runs. If it fails, dir is left as it was.
func (c *Checkpoint) Export(dir string, only ...Key) error {
	if c.closed() {
		return fs.ErrClosed
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	present, err := os.ReadDir(dir)
	if len(present) > 0 {
		return fmt.Errorf("%s is not empty; export to a new folder", dir)
	}
	existed := err == nil
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err = c.readMapped(func() error { return c.exportTo(dir, only) }); err == nil {
		return nil
	}
	for _, name := range []string{agentConfigFile, weightsFile, packedFolder, path.Dir(tokenizerFile), path.Dir(encoderConfigFile)} {
		_ = os.RemoveAll(filepath.Join(dir, name))
	}
	if !existed {
		_ = os.Remove(dir)
	}
	return err
}

// exportTo writes in place, since dir may be a mount point. The agent's config comes last,
// so a folder that a killed process left is not a checkpoint.
func (c *Checkpoint) exportTo(dir string, only []Key) error {
	defer c.Release()
	// A time in the past is changed by any later write, and a whole, even second survives tar, zip and FAT.
	modified := time.Now().Truncate(timeGrain).Add(-2 * timeGrain)
	record := func(data []byte, digest string) fileRecord {
		return fileRecord{digest, checksum(data), sampleChecksum(data), modified.Unix()}
	}
	index, err := json.Marshal(manifest{
		weightsFile:   record(c.weights.data, c.weightsDigest()),
		tokenizerFile: record(c.tokenizer.data, c.tokenizerDigest()),
	}, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	write := func(name string, parts ...[]byte) error {
		name = filepath.Join(dir, name)
		if err := atomicfile.WriteDerived(name, parts...); err != nil {
			return err
		}
		_ = os.Chtimes(name, modified, modified) // without it, opening reads the file through
		return syncFile(name)
	}
	for name, data := range map[string][]byte{
		weightsFile: c.weights.data, tokenizerFile: c.tokenizer.data, manifestFile: index,
		encoderConfigFile: c.encoderConfig, tokenizerConfigFile: c.tokenizerConfig,
	} {
		if err := write(name, data); err != nil {
			return err
		}
	}
	c.mu.Lock()
	used := maps.Clone(c.used)
	c.mu.Unlock()
	for _, wanted := range only {
		maps.DeleteFunc(used, func(key Key, _ *Entry) bool { return key.Kind == wanted.Kind && key != wanted })
	}
	for key, e := range used {
		if e.Data == nil {
			if e = c.cache.find(key, anySize); e == nil {
				return fmt.Errorf("the %s entry was closed, and is not in the cache", key.Kind)
			}
			defer e.Close()
		}
		trailer, err := label{Key: key}.trailer(e.Data)
		if err == nil {
			err = write(path.Join(packedFolder, key.fileName("")), e.Data, trailer)
		}
		if err != nil {
			return err
		}
	}
	return write(agentConfigFile, c.AgentConfig)
}

func syncFile(name string) error {
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
