package input

import (
	"fmt"
	"io"

	"github.com/layago/laya-go/internal/textfile"
)

// The limits of a file that is held in memory.
const (
	maxCollectedLines = 100_000
	maxCollectedBytes = 128 << 20
)

// Collect parses every line, and fails at the first bad one or if there are none. The name is for its errors.
func Collect[T any](r io.Reader, name string, parse func([]byte) (T, error)) ([]T, error) {
	var all []T
	for line, err := range Lines(textfile.Limit(r, "the file", maxCollectedBytes)) {
		var parsed T
		if err == nil {
			err = line.Err
		}
		if err == nil && len(all) == maxCollectedLines {
			err = fmt.Errorf("the file is over the limit of %d lines", maxCollectedLines)
		}
		if err == nil {
			parsed, err = parse(line.Text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, line.Number, err)
		}
		all = append(all, parsed)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	return all, nil
}
