package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/layago/laya-go/internal/textfile"
)

// FormatVersion is that of the saved runs that this package writes, and the newest that it reads.
const FormatVersion = 1

// The limits of a saved run. All of the sweeps together come to a few hundred figures.
const (
	maxReportBytes = 16 << 20
	maxFigures     = 10_000
	maxLabels      = 64
	maxColumns     = 128
)

// Report is a run: what was measured, on what. In the JSON format it is a saved run.
type Report struct {
	Version  int       `json:"laya_bench_version"`
	Command  string    `json:"command,omitempty"` // that repeats it
	Time     time.Time `json:"time,omitzero"`
	Machine  Machine   `json:"machine"`
	Settings Labels    `json:"settings,omitempty"` // what holds for all figures: the model, precision, threads
	Figures  []Figure  `json:"figures"`
	Notes    []string  `json:"notes,omitempty"`
}

// NewReport starts a report of this machine.
func NewReport() *Report {
	return &Report{Version: FormatVersion, Time: time.Now().UTC().Truncate(time.Second), Machine: thisMachine()}
}

// Add appends figures.
func (r *Report) Add(figures ...Figure) { r.Figures = append(r.Figures, figures...) }

// Notef adds a sentence for the reader, unless it is there already.
func (r *Report) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// Select returns the figures of a section that have the name and all of the labels. An empty name matches any.
func (r *Report) Select(section, name string, labels ...Label) (found []Figure) {
	for _, f := range r.Figures {
		lacks := slices.ContainsFunc(labels, func(l Label) bool { return !slices.Contains(f.Labels, l) })
		if f.Section == section && (name == "" || f.Name == name) && !lacks {
			found = append(found, f)
		}
	}
	return found
}

// ReadReport reads a saved run.
func ReadReport(path string) (*Report, error) {
	data, err := textfile.ReadFile(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	r, err := ParseReport(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// A null would otherwise be read as a measurement of zero.
var noNullSamples = json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, sample *float64) (err error) {
	if *sample, err = strconv.ParseFloat(string(text), 64); err != nil {
		return fmt.Errorf("a sample is a number, not %.40s", text)
	}
	return nil
}))

// ParseReport reads what the JSON format wrote.
func ParseReport(data []byte) (*Report, error) {
	const advice = "not a saved run, which laya-bench writes with --output FILE.json"
	// The version comes first, since a newer format may give the other members other types.
	var head struct {
		Version int `json:"laya_bench_version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", advice, err)
	case head.Version < 1:
		return nil, errors.New(advice + ": it has no laya_bench_version")
	case head.Version > FormatVersion:
		return nil, fmt.Errorf("the run is saved in format %d, and this laya-bench reads up to %d: use a newer one", head.Version, FormatVersion)
	}
	r := new(Report)
	if err := json.Unmarshal(data, r, noNullSamples); err != nil {
		return nil, err
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Report) validate() error {
	if len(r.Figures) == 0 {
		return errors.New("the run has no figures")
	}
	if len(r.Figures) > maxFigures {
		return fmt.Errorf("%d figures are over the limit of %d", len(r.Figures), maxFigures)
	}
	seen, columns := map[string]bool{}, map[string]map[Label]bool{}
	for i, f := range r.Figures {
		if columns[f.Section] == nil {
			columns[f.Section] = map[Label]bool{}
		}
		columns[f.Section][Label{Value: f.Name}] = true
		for _, l := range f.Labels {
			columns[f.Section][Label{Key: l.Key}] = true
		}
		var fault string
		switch {
		case len(columns[f.Section]) > maxColumns:
			fault = fmt.Sprintf("takes its section past %d names and keys of labels", maxColumns)
		case f.Section == "" || f.Name == "":
			fault = "needs a section and a name"
		case f.Unit == "" || strings.ContainsFunc(f.Unit, unicode.IsSpace):
			fault = "needs a unit without spaces"
		case f.Better != Higher && f.Better != Lower && f.Better != Neither:
			fault = fmt.Sprintf("has %q for better, which is higher, lower or left out", f.Better)
		case len(f.Samples) == 0:
			fault = "has no samples"
		case slices.ContainsFunc(f.Samples, func(s float64) bool { return !(math.Abs(s) <= 1e100) }):
			fault = "has a sample that is not a number, or is beyond any measurement"
		case seen[f.ID()]:
			fault = "comes twice"
		}
		if fault != "" {
			return fmt.Errorf("figure %d (%s) %s", i+1, f.ID(), fault)
		}
		seen[f.ID()] = true
	}
	return nil
}
