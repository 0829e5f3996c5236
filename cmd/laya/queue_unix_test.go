//go:build unix

package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/queue/embedded"
)

// process is the command, running.
type process struct {
	*exec.Cmd
	stdin io.WriteCloser
	log   string
}

func startProcess(t *testing.T, env string, args ...string) process {
	p := process{Cmd: exec.CommandContext(t.Context(), os.Args[0], args...), log: filepath.Join(t.TempDir(), "log")}
	log := must(os.Create(p.log))
	defer log.Close()
	p.Env, p.Stderr = append(append(os.Environ(), "LAYA_TEST_AS_COMMAND=1"), strings.Fields(env)...), log
	p.stdin = must(p.StdinPipe())
	must(0, p.Start())
	t.Cleanup(func() { _ = p.Wait() }) // the test's context kills it
	return p
}

func (p process) end(signal os.Signal) (status int) {
	if signal != nil {
		must(0, p.Process.Signal(signal))
	}
	_ = p.Wait() // the status says how
	return p.ProcessState.ExitCode()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func awaitLines(t *testing.T, path string, n int) {
	t.Helper()
	eventually(t, "the output to grow", func() bool {
		text, _ := os.ReadFile(path) // it may not be there yet
		return strings.Count(string(text), "\n") >= n
	})
}

// startQueue starts a queue that commands find through NATS_URL.
func startQueue(t *testing.T) (url string) {
	if testing.Short() {
		t.Skip("it starts several processes")
	}
	server := must(embedded.Start(t.Context(), embedded.Config{Dir: t.TempDir(), Addr: anyPort}))
	t.Cleanup(func() { must(0, server.Close()) })
	t.Setenv("NATS_URL", server.Addr())
	return server.Addr()
}

var (
	exactTiny  = []string{"--model", tiny, "--precision", "exact"}
	tinyWorker = append([]string{"worker", "--threads", "1"}, exactTiny...)
)

func TestEveryRowIsWrittenOnceAfterKillingAWorkerAndTheSubmitter(t *testing.T) {
	s, url := newSession(t), startQueue(t)
	in, out := generatedTable(200), filepath.Join(t.TempDir(), "out.jsonl")
	args := slices.Concat([]string{"decide", "-q", oneQuestionFile(t), "--details", "-i", "-", "-c", "text"}, exactTiny)
	want := s.run(in, args...).out
	args = append(args, "--nats", url, "--lease", "1s", "-o", out)

	doomed, submitter := startProcess(t, "", tinyWorker...), startProcess(t, "", args...)
	must(io.WriteString(submitter.stdin, generatedTable(170))) // and not its end, so that the run cannot finish
	awaitLines(t, out, 20)
	doomed.end(os.Kill)
	survivor := startProcess(t, "", tinyWorker...)
	awaitLines(t, out, 100)
	submitter.end(os.Kill)

	s.expect(s.run(in, append(args, "--max-len", "200")...), 1, "^$", "another --max-len")
	s.expect(s.run(in, args...), 0, "^$", "(?s)resuming.*200 rows are in")
	if read(out) != want || strings.Count(want, "\n") != 200 {
		t.Errorf("got\n%s\nwant\n%s", read(out), want)
	}
	s.expect(s.run("", "jobs"), 0, "^ID .*\n$", "^$")
	if status := survivor.end(syscall.SIGTERM); status != 0 {
		t.Errorf("the worker ended with %d: %s", status, read(survivor.log))
	}
}

func TestAKilledHostResumesFromItsPrivateFolderAndRemovesIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a process")
	}
	s, dir := newSession(t), t.TempDir()
	in, out, folder := generatedTable(100), filepath.Join(dir, "out.csv"), filepath.Join(dir, ".out.csv.queue")
	args := slices.Concat([]string{"decide", "-q", oneQuestionFile(t), "--output-format", "csv", "--details", "-i", "-", "-c", "text", "--threads", "1"}, exactTiny)
	want := s.run(in, args...).out
	args = append(args, "--host-queue", anyPort, "--lease", "1s", "-o", out)
	host := startProcess(t, "", args...)
	must(io.WriteString(host.stdin, generatedTable(80)))
	awaitLines(t, out, 20)
	host.end(os.Kill)
	if mode := must(os.Stat(folder)).Mode().Perm(); mode != 0o700 {
		t.Errorf("the queue's folder has mode %v", mode)
	}
	s.expect(s.run(in, args...), 0, "^$", "resuming")
	if _, err := os.Stat(folder); read(out) != want || err == nil {
		t.Errorf("the folder: %v; got\n%s\nwant\n%s", err, read(out), want)
	}
}

func TestAMixedFleetGivesTheSameDecisionsForAModelNamedByItsDigest(t *testing.T) {
	s, url := newSession(t), startQueue(t)
	in, args := generatedTable(60), []string{"decide", "-q", oneQuestionFile(t), "-i", "-", "-c", "text"}
	model := testenv.Testdata("parallel") // the quickest to pack
	want := s.run(in, append(args, "--model", model)...)
	for _, env := range []string{"", "LAYA_KERNELS=portable"} {
		startProcess(t, env, "worker", "--threads", "1", "--model", model)
	}
	workers := func(rows string) bool {
		return len(regexp.MustCompile(`\n\S+ +1 +\w+ +`+rows).FindAllString(s.run("", "jobs", "workers").out, -1)) == 2
	}
	eventually(t, "both workers", func() bool { return workers("0") })
	digest := regexp.MustCompile(`sha256:\w+`).FindString(s.run("", "info", "--model", model).out)
	eventually(t, "both workers to have answered", func() bool {
		s.expect(s.run(in, append(args, "--model", digest, "--nats", url)...), 0, "^"+regexp.QuoteMeta(want.out)+"$", "")
		return workers(`([2-9]|\d\d)`)
	})
}

func TestAJobThatNoWorkerTakesSaysSoAndCanBeInspectedAndCancelled(t *testing.T) {
	s, url := newSession(t), startQueue(t)
	const name = "a.* \x1b[2J\tb\n"
	submitter := startProcess(t, "", slices.Concat([]string{"decide", "-s", ticketSchema, "x", "--nats", url, "--lease", "1s", "--job-name", name}, exactTiny)...)
	eventually(t, "the notice", func() bool { return strings.Contains(read(submitter.log), "and no worker is connected") })
	s.expect(s.run("", "jobs", "list"), 0, `^ID .*\n\w{16} .* a\.\* \\x1b\[2J b \n$`, "^$")
	s.expect(s.run("", "jobs", "inspect", name), 0, `(?s)model +sha256:.*exact.*1 waiting.*0 of 0 can take it`, "^$")
	s.expect(s.run("", "jobs", "cancel", "*"), 1, "^$", "there is no job")
	s.expect(s.run("", "jobs", "cancel", name), 0, "^cancelled", "^$")
	if status := submitter.end(nil); status != 1 || !strings.Contains(read(submitter.log), "the job was cancelled") {
		t.Errorf("it ended with %d: %s", status, read(submitter.log))
	}
}

func TestAClosedPipeEndsAHostedJobSilentlyAndLeavesNoFolder(t *testing.T) {
	newSession(t)
	temporary := t.TempDir()
	reader, writer, err := os.Pipe()
	must(0, cmp.Or(err, reader.Close()))
	defer writer.Close()
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), os.Args[0], slices.Concat([]string{"decide", "-q", oneQuestionFile(t), "x", "--host-queue", anyPort}, exactTiny)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "LAYA_TEST_AS_COMMAND=1", "TMPDIR="+temporary), writer, &log
	_ = cmd.Run() // the status says how it ended
	if left := must(os.ReadDir(temporary)); cmd.ProcessState.ExitCode() != 141 || len(left) > 0 || strings.Contains(log.String(), "pipe") {
		t.Errorf("%v, leaving %v: %s", cmd.ProcessState, left, &log)
	}
}
