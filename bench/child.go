package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

const childVariable = "LAYA_BENCH_CHILD"

// servesChildren keeps a program that would not act as the child from starting itself over and over.
var servesChildren bool

// ServeChild does the job and exits, if this process was started by [Suite.ColdStart], and otherwise returns at once.
// A program that measures cold starts calls it first in main.
func ServeChild() {
	servesChildren = true
	text := os.Getenv(childVariable)
	if text == "" {
		return
	}
	var job childJob
	err := json.Unmarshal([]byte(text), &job)
	if err == nil && job.KeepFolder {
		err = keepFolder()
	} else if err == nil {
		err = job.answer()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// A childJob is to keep a temporary folder, or else to load a model and answer.
type childJob struct {
	KeepFolder           bool
	Source, Shape, Cache string
	Precision            laya.Precision
	Threads              int
}

// A child is this program, started on a job.
type child struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
	errors bytes.Buffer
}

func (j childJob) start(ctx context.Context) (*child, error) {
	if !servesChildren {
		return nil, errors.New("to measure a cold start, the program must call bench.ServeChild first in main")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	text, jsonErr := json.Marshal(j)
	c := &child{Cmd: exec.CommandContext(ctx, program)}
	c.Env, c.Stderr = append(os.Environ(), childVariable+"="+string(text)), &c.errors
	input, inputErr := c.StdinPipe()
	output, outputErr := c.StdoutPipe()
	if err := errors.Join(jsonErr, inputErr, outputErr); err != nil {
		return nil, err
	}
	c.input, c.output = input, bufio.NewReader(output)
	return c, c.Start()
}

// receive reads the child's next line.
func (c *child) receive(value any) error {
	line, err := c.output.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, value)
}

// finish waits for the child. Its own error says more than any in hearing from it.
func (c *child) finish(heard error) error {
	_ = c.input.Close() // it may have gone already
	if err := c.Wait(); err != nil {
		return fmt.Errorf("the child process failed (%w): %s", err, strings.TrimSpace(c.errors.String()))
	}
	return heard
}

func send(value any) error { return json.NewEncoder(os.Stdout).Encode(value) }

// answer sends the seconds of loading as soon as it has answered one question, and then its peak resident bytes once it
// has answered a long one too.
func (j childJob) answer() error {
	go func() { // the parent has heard all, or is gone and its folder about to go
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	ctx := context.Background()
	m := &Model{source: j.Source, shape: j.Shape, cache: weights.Cache{Dir: j.Cache}, options: []laya.Option{laya.WithCacheDir(j.Cache)}}
	set, err := kernels.Select()
	if err != nil {
		return err
	}
	began := time.Now()
	agent, err := m.load(ctx, setup{j.Precision, j.Threads, set})
	if err != nil {
		return err
	}
	loading := time.Since(began)
	if info := agent.Info(); info.Precision == laya.Fast && !m.seeded() && info.Packing.Path == "" {
		return fmt.Errorf("the packed weights could not be saved in %s; TMPDIR names another place", j.Cache)
	}
	ask := func(name string) error {
		w, err := m.workload(name)
		if err == nil {
			_, err = agent.Do(ctx, w.Requests[0])
		}
		return err
	}
	if err := errors.Join(ask("one"), send(loading.Seconds()), ask("long")); err != nil {
		return err
	}
	return send(peakResident())
}
