//go:build unix

package main

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("LAYA_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestARunThatIsKilledOrOutOfSpaceResumesToTheSameBytes(t *testing.T) {
	s := newSession(t)
	t.Setenv("LAYA_TEST_AS_COMMAND", "1")
	random := rand.New(rand.NewPCG(1, 2))
	firstRows := func(n int) string { return strings.Replace(generatedTable(n), "\n7,", "\n7,\"stray\n7,", 1) }
	in, questions := firstRows(140), filepath.Join(t.TempDir(), "questions.json")
	write(questions, `{"q": {"type": "noul", "instructions": "Is it?"}}`)
	for _, name := range []string{"out.csv", "out.jsonl"} {
		out := filepath.Join(t.TempDir(), name)
		args := []string{"decide", "-m", tiny, "--precision", "exact", "--threads", "1", "-q", questions, "--details", "-i", "-", "-c", "text", "-o", out}
		s.expect(s.run(in, args...), 1, "^$", "1 of 141 rows")
		want := read(out)
		must(0, os.Remove(out))

		// A limit on the size of files fails a write part of the way, as a full disk does.
		full := exec.Command("sh", append([]string{"-c", `ulimit -f 2 && exec "$0" "$@"`, os.Args[0]}, args...)...)
		full.Stdin = strings.NewReader(in)
		if said, _ := full.CombinedOutput(); !bytes.Contains(said, []byte("again to resume")) || !bytes.Contains(said, []byte("too large")) {
			t.Fatalf("%s", said)
		}
		for i, signal := range []os.Signal{os.Kill, os.Interrupt, os.Kill, os.Kill} {
			// Each run is given 20 more rows, and is stopped within the first half of them.
			signalAt(t, signal, args, firstRows(60+20*i), out, len(read(out))+1+random.IntN(len(want)/14))
		}
		if s.expect(s.run(in, args...), 1, "^$", "(?s)resuming.*1 of 141 rows"); read(out) != want {
			t.Errorf("got\n%s\nwant\n%s", read(out), want)
		}
	}
}

// signalAt signals the command once its output has the given size.
func signalAt(t *testing.T, signal os.Signal, args []string, in, out string, size int) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	stdin := must(cmd.StdinPipe()) // left open, so that the run cannot end first
	stderr := must(cmd.StderrPipe())
	must(0, cmd.Start())
	must(io.WriteString(stdin, in))
	must(stderr.Read(make([]byte, 1))) // it says that it is resuming
	for deadline := time.Now().Add(time.Minute); len(read(out)) < size; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the output stopped growing")
		}
	}
	must(0, cmd.Process.Signal(signal))
	said := must(io.ReadAll(stderr))
	_ = cmd.Wait() // the status is checked below
	if want := map[os.Signal]int{os.Kill: -1, os.Interrupt: 130}[signal]; cmd.ProcessState.ExitCode() != want {
		t.Fatalf("%v gave %v: %s", signal, cmd.ProcessState, said)
	}
}
