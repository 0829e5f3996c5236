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
	in := strings.Replace(generatedTable(150), "\n7,", "\n7,\"stray\n7,", 1)
	for _, name := range []string{"out.csv", "out.jsonl"} {
		out := filepath.Join(t.TempDir(), name)
		args := []string{"decide", "-m", tiny, "--precision", "exact", "--threads", "1", "-s", ticketSchema, "-i", "-", "-c", "text", "-o", out}
		s.expect(s.run(in, args...), 1, "^$", "1 of 151 rows")
		want := read(out)
		must(0, os.Remove(out))

		// A limit on the size of files fails a write part of the way, as a full disk does.
		full := exec.Command("sh", append([]string{"-c", `ulimit -f 2 && exec "$0" "$@"`, os.Args[0]}, args...)...)
		full.Stdin = strings.NewReader(in)
		if said, _ := full.CombinedOutput(); !bytes.Contains(said, []byte("again to resume")) || !bytes.Contains(said, []byte("too large")) {
			t.Fatalf("%s", said)
		}
		for _, signal := range []os.Signal{os.Kill, os.Interrupt, os.Kill, os.Kill} {
			size := len(read(out))
			signalAt(t, signal, args, in, out, size+1+random.IntN(1+(len(want)-size)/4))
		}
		if s.expect(s.run(in, args...), 1, "^$", "(?s)resuming.*1 of 151 rows"); read(out) != want {
			t.Errorf("got\n%s\nwant\n%s", read(out), want)
		}
	}
}

// signalAt signals the command once its output has the given size, or has all that the input can give.
func signalAt(t *testing.T, signal os.Signal, args []string, in, out string, size int) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	stdin := must(cmd.StdinPipe()) // left open, so that the run cannot end first
	stderr := must(cmd.StderrPipe())
	must(0, cmd.Start())
	must(io.WriteString(stdin, in))
	must(stderr.Read(make([]byte, 1))) // it says that it is resuming
	for deadline := time.Now().Add(10 * time.Second); len(read(out)) < size && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	must(0, cmd.Process.Signal(signal))
	said := must(io.ReadAll(stderr))
	_ = cmd.Wait() // the status is checked below
	if want := map[os.Signal]int{os.Kill: -1, os.Interrupt: 130}[signal]; cmd.ProcessState.ExitCode() != want {
		t.Fatalf("%v gave %v: %s", signal, cmd.ProcessState, said)
	}
}
