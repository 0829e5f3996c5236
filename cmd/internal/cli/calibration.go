package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/laya"
)

// calibrationFlag reads each file as it is named, so that a bad one is refused before any download.
type calibrationFlag struct {
	paths []string
	files []*laya.Calibration
}

func (f *calibrationFlag) Type() string { return "FILE" }

func (f *calibrationFlag) String() string {
	if f.paths == nil {
		return ""
	}
	return fmt.Sprint(f.paths)
}

func (f *calibrationFlag) Set(path string) error {
	c, err := laya.ReadCalibration(path)
	f.paths, f.files = append(f.paths, path), append(f.files, c)
	return err
}

// contents is what the files hold, in one text.
func (f *calibrationFlag) contents() (text []byte) {
	for _, c := range f.files {
		data, _ := c.MarshalJSON() // what was read can be written
		text = append(text, data...)
	}
	return text
}

// CalibrationPaths lists the files that --calibration named.
func (m *ModelFlags) CalibrationPaths() []string { return slices.Clone(m.calibrations.paths) }

// fitted is the value of --min-confidence that stands for the thresholds in --calibration.
const fitted = "fitted"

// MinConfidence is the flag --min-confidence.
type MinConfidence struct {
	Thresholds laya.Thresholds // nil unless the flag was given
	fitted     bool
}

// AddMinConfidence gives the flag to a command that also has, or will have, those of [AddModelFlags].
// It takes the command's PreRunE.
func AddMinConfidence(cmd *cobra.Command) *MinConfidence {
	m := &MinConfidence{}
	cmd.Flags().Var(m, "min-confidence", "give null for a value whose confidence is under this: a number, a JSON object by field or bucket, or fitted for those in --calibration")
	Complete(cmd, "min-confidence", fitted)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if !m.fitted {
			return nil
		}
		files := cmd.Flag("calibration").Value.(*calibrationFlag).files
		if len(files) != 1 || files[0].MinConfidence == nil {
			return errors.New("--min-confidence fitted needs one --calibration FILE with thresholds, as laya calibrate writes")
		}
		m.Thresholds = maps.Clone(files[0].MinConfidence)
		return nil
	}
	return m
}

// Type names the flag's value in the help.
func (m *MinConfidence) Type() string { return "VALUE" }

func (m *MinConfidence) String() string {
	if m.Thresholds == nil {
		return ""
	}
	return m.Thresholds.String()
}

// Set reads the flag's value.
func (m *MinConfidence) Set(text string) error {
	if m.fitted = text == fitted; m.fitted {
		return nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil { // JSON has no .5
		m.Thresholds = laya.Thresholds{laya.DefaultBucket: number}
		return nil
	}
	return m.Thresholds.UnmarshalJSON([]byte(text))
}
