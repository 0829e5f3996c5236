package main

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/internal/atomicfile"
)

// Paths from the root of a clone.
const (
	readmePath  = "README.md"
	pagePath    = "docs/performance.md"
	savedFolder = "docs/performance"
)

func savedPath(run string) string { return savedFolder + "/" + run + ".json" }

// files are contents by path.
type files map[string][]byte

// write starts only if each file can be written.
func (f files) write(root string) error {
	paths := slices.Sorted(maps.Keys(f))
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o777); err != nil {
			return err
		}
		if err := atomicfile.Check(filepath.Join(root, path)); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := atomicfile.Write(filepath.Join(root, path), f[path]); err != nil {
			return err
		}
	}
	return nil
}

// compact rounds a run's samples to five digits, and saves it with a line for each figure, so that a diff can be read.
func compact(r *bench.Report) ([]byte, error) {
	for _, f := range r.Figures {
		for i, sample := range f.Samples {
			if sample != math.Trunc(sample) {
				f.Samples[i] = rounded(sample, 5)
			}
		}
	}
	var b bytes.Buffer
	if err := r.Write(&b, bench.JSON); err != nil {
		return nil, err
	}
	saved := jsontext.Value(b.Bytes())
	if err := saved.Compact(); err != nil {
		return nil, err
	}
	const figure = `{"section":` // not within a string, where quotes are escaped
	return append(bytes.ReplaceAll(saved, []byte(figure), []byte("\n"+figure)), '\n'), nil
}

func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x
}
