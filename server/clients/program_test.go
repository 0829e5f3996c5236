package clients

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

const apiKey = "key-for-the-tests"

var tiny = testenv.Testdata("english")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// program is the laya binary, and the clients to try it with.
type program struct{ path, clients string }

func build(t *testing.T) program {
	clients := os.Getenv("LAYA_TEST_CLIENTS")
	if clients == "" {
		t.Skip("set LAYA_TEST_CLIENTS to a folder made by server/clients/install")
	}
	t.Setenv("LAYA_CACHE", t.TempDir())
	p := program{filepath.Join(t.TempDir(), "laya"), clients}
	run(t, exec.CommandContext(t.Context(), "go", "build", "-o", p.path, "../../cmd/laya"))
	return p
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var errOut bytes.Buffer
	cmd.Stderr = &errOut
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd.Args[0], err, out, &errOut)
	}
	return strings.TrimSpace(string(out))
}

// serve starts a server on a free loopback port for the rest of the test, and returns its address.
func (p program) serve(t *testing.T, env ...string) string {
	cmd := exec.CommandContext(t.Context(), p.path, "serve", "--model", tiny, "--addr", "127.0.0.1:0")
	cmd.Env = append(os.Environ(), env...)
	logs := must(cmd.StderrPipe())
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed when the test's context ends
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		var line struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "listening" {
			go func() { _, _ = io.Copy(io.Discard, logs) }()
			return line.URL
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server ended without listening")
	return ""
}

// script is a command that runs Python or JavaScript source with the clients installed.
func (p program) script(t *testing.T, language, source string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "node", "--input-type=module")
	if language == "python" {
		// With -I, settings in the environment do not stop the clients' bytecode from being kept.
		cmd = exec.CommandContext(t.Context(), filepath.Join(p.clients, "venv", "bin", "python"), "-I", "-")
	}
	cmd.Dir, cmd.Stdin = p.clients, strings.NewReader(source)
	return cmd
}
