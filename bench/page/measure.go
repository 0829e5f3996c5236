package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/peers"
)

// A surveyor runs the sections' commands.
type surveyor struct {
	options
	scratch string
}

// measureSections saves each section as it ends. One that fails keeps its earlier runs, and does not cost the others theirs.
func measureSections(ctx context.Context, o options) error {
	if len(o.sections) == 0 {
		return nil
	}
	scratch, err := os.MkdirTemp("", "laya-page-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	s := &surveyor{o, scratch}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	var failed []string
	var causes []error
	for _, section := range o.sections {
		start := time.Now()
		err := ctx.Err()
		if err == nil {
			err = s.measureSection(ctx, section)
		}
		if err == nil {
			log.Printf("%s took %v of its budget of %v", section.name, time.Since(start).Round(time.Second), section.budget)
			continue
		}
		failed = append(failed, section.name)
		if ctx.Err() == nil {
			log.Printf("%s failed: %v", section.name, err)
			causes = append(causes, fmt.Errorf("%s: %w", section.name, err))
		}
	}
	if failed == nil {
		return nil
	}
	return errors.Join(append(causes, fmt.Errorf("the page is as it was; to finish it, run again with --only %s", strings.Join(failed, ",")))...)
}

// prepare finds what would fail after minutes of measuring, and builds laya-bench.
func (s *surveyor) prepare(ctx context.Context) (err error) {
	if s.needs("$STANDIN") && !exists(s.standIn) {
		return fmt.Errorf("these sections need --standin with the stand-in's folder, and %q is none; docs/peers.md builds it", s.standIn)
	}
	if s.needs("$PYTHON") {
		found, err := exec.LookPath(s.python)
		if err != nil {
			return fmt.Errorf("these sections need --python with an interpreter: %w", err)
		}
		if s.python, err = filepath.Abs(found); err != nil { // go test runs in the package's folder
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(s.out, savedFolder), 0o777); err != nil {
		return err
	}
	if s.needs("laya-bench") {
		_, err = s.execute(ctx, "go build -o $SCRATCH ./cmd/laya-bench")
	}
	return err
}

func (s *surveyor) needs(word string) bool {
	return slices.ContainsFunc(s.sections, func(section section) bool {
		return slices.ContainsFunc(section.runs, func(r run) bool { return strings.Contains(r.line(s.quick), word) })
	})
}

func (s *surveyor) measureSection(ctx context.Context, section section) error {
	saved := files{}
	for _, r := range section.runs {
		line := r.line(s.quick)
		log.Print(line)
		report, err := s.measure(ctx, line)
		if err != nil {
			return err
		}
		report.Command = line
		if s.standIn != "" && report.Settings.Get("model") == s.standIn {
			report.Settings = report.Settings.With("model", map[bool]string{false: peers.StandIn, true: "a tiny checkpoint"}[s.quick])
		}
		s.hidePaths(report)
		if saved[savedPath(r.name)], err = compact(report); err != nil {
			return err
		}
	}
	return saved.write(s.out)
}

func (s *surveyor) measure(ctx context.Context, line string) (*bench.Report, error) {
	if !strings.HasPrefix(line, "laya-bench") {
		out, err := s.execute(ctx, line)
		if err != nil {
			return nil, err
		}
		return readGoBenchmarks(out)
	}
	out, err := s.execute(ctx, line+" --format json")
	if err != nil {
		return nil, err
	}
	return bench.ParseReport(out)
}

// places are the values of the commands' variables.
func (s *surveyor) places() []string {
	return []string{"$STANDIN", s.standIn, "$PYTHON", s.python, "$SCRATCH", s.scratch, "$PWD", s.root}
}

// execute runs a line as a shell would, if its words have no spaces, and returns its standard output.
func (s *surveyor) execute(ctx context.Context, line string) ([]byte, error) {
	// A variable left over in the caller's shell would change what is measured, and the page would not say so.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "LAYA_BENCH_") || strings.HasPrefix(v, "LAYA_TEST_")
	})
	var args []string
	expand := strings.NewReplacer(append(s.places(), "'", "")...)
	for _, word := range strings.Fields(line) {
		switch {
		case args == nil && strings.Contains(word, "="):
			env = append(env, expand.Replace(word))
		case args == nil && word == "laya-bench":
			args = []string{filepath.Join(s.scratch, word)}
		default:
			args = append(args, expand.Replace(word))
		}
	}
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.root, env, &out, log.Writer()
	// An interrupt lets a command end its own children.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 20*time.Second
	if err := cmd.Run(); err != nil {
		_, _ = out.WriteTo(log.Writer()) // go test explains a failure there
		return nil, fmt.Errorf("%s: %w", line, err)
	}
	return out.Bytes(), nil
}

// hidePaths keeps this machine's folders, and so the user's name, out of a run that will be published.
func (s *surveyor) hidePaths(r *bench.Report) {
	home, _ := os.UserHomeDir()
	places := append(s.places(), "$LAYA_CACHE", os.Getenv("LAYA_CACHE"), "$HOME", home, "$TMPDIR", os.TempDir())
	var pairs []string
	for place := range slices.Chunk(places, 2) {
		if len(place[1]) > len("/") && filepath.IsAbs(place[1]) {
			pairs = append(pairs, place[1], place[0])
		}
	}
	hide := strings.NewReplacer(pairs...)
	hideIn := func(labels bench.Labels) {
		for i := range labels {
			labels[i].Value = hide.Replace(labels[i].Value)
		}
	}
	hideIn(r.Settings)
	for _, f := range r.Figures {
		hideIn(f.Labels)
	}
	for i := range r.Notes {
		r.Notes[i] = hide.Replace(r.Notes[i])
	}
}
