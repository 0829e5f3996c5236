package laya

import (
	"fmt"
	"strings"
	"time"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/weights"
)

// Precision is the arithmetic that the model runs in.
type Precision = engine.Precision

// A model is loaded in Fast or Exact.
const (
	Fast  = engine.Fast  // 8-bit integers, with close decisions computed again in a finer precision
	Exact = engine.Exact // 32-bit floats, as Python Laya uses on a CPU
	Int16 = engine.Int16 // 16-bit integers, in which Fast first computes a close decision again on x86
)

// ParsePrecision reads "fast" or "exact".
func ParsePrecision(name string) (Precision, error) {
	for _, p := range []Precision{Fast, Exact} {
		if strings.EqualFold(name, p.String()) {
			return p, nil
		}
	}
	return Fast, fmt.Errorf("unknown precision %q; use fast or exact", name)
}

// MaxThreads limits [WithThreads].
const MaxThreads = engine.MaxThreads

// Progress tells how far a slow part of loading has come.
type Progress struct {
	Task        string // "downloading FILE" or "packing the weights"
	Done, Total int64
	Bytes       bool // Done and Total count bytes, not steps
}

// Option changes how a model is loaded.
type Option func(*settings)

// WithPrecision sets the precision. The default is [Fast].
func WithPrecision(p Precision) Option { return func(s *settings) { s.precision = p } }

// WithThreads sets how many threads compute, for all calls together. The default, 0, is GOMAXPROCS.
func WithThreads(n int) Option { return func(s *settings) { s.threads = n } }

// WithCacheDir sets where packed weights and tokenizers are kept. The default is LAYA_CACHE, or else a folder in the
// user's cache. With "" they are kept in memory, and made again at each load.
func WithCacheDir(dir string) Option { return func(s *settings) { s.cache = weights.Cache{Dir: dir} } }

// WithProgress has report called while a model is downloaded or packed.
func WithProgress(report func(Progress)) Option { return func(s *settings) { s.report = report } }

// WithHooks adds hooks that run around every call.
func WithHooks(hooks ...Hooks) Option {
	return func(s *settings) { s.hooks = append(s.hooks, hooks...) }
}

type settings struct {
	model     string
	started   time.Time
	hooks     []Hooks
	precision Precision
	threads   int
	cache     weights.Cache
	report    func(Progress)

	calibrations []*Calibration
	routed       bool // the model is one of a router's
}

func newSettings(options []Option) (settings, error) {
	s := settings{started: time.Now(), precision: Fast, cache: weights.DefaultCache()}
	for _, option := range options {
		option(&s)
	}
	if s.report == nil {
		s.report = func(Progress) {}
	}
	switch {
	case s.precision != Fast && s.precision != Exact:
		return s, fmt.Errorf("a model is loaded in the precision Fast or Exact, not %d", s.precision)
	case s.threads < 0 || s.threads > MaxThreads:
		return s, fmt.Errorf("threads must be from 1 to %d, or 0 for all CPUs, not %d", MaxThreads, s.threads)
	}
	err := s.checkCalibrations()
	return s, err
}

func (s settings) downloading(file string, done, total int64) {
	s.report(Progress{Task: "downloading " + file, Done: done, Total: total, Bytes: true})
}

func (s settings) packing(done, total int) {
	s.report(Progress{Task: "packing the weights", Done: int64(done), Total: int64(total)})
}
