package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/testenv"
)

// serveOnce starts the server, sends one request, and stops it as a signal would.
func serveOnce(t *testing.T, body string, args ...string) (response string) {
	return serveWhile(t, func(url string) (*http.Response, error) {
		return http.Post(url+"/v1/systemone", "application/json", strings.NewReader(body))
	}, args...)
}

func serveWhile(t *testing.T, ask func(url string) (*http.Response, error), args ...string) (response string) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	logs, errOut := io.Pipe()
	root, status := newRoot(), make(chan int, 1)
	root.SetErr(errOut)
	root.SetArgs(append([]string{"serve", "--precision", "exact"}, args...))
	go func() { status <- cli.Run(ctx, root); errOut.Close() }()
	first, _ := bufio.NewReader(logs).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, logs) }()
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(first)
	if url == "" {
		t.Fatalf("the server is not on loopback: %s", first)
	}
	r := must(ask(url)) //nolint:bodyclose // must hides the close below
	defer r.Body.Close()
	response = string(must(io.ReadAll(r.Body)))
	if stop(); <-status != 0 {
		t.Error("stopping should give the exit status 0")
	}
	return response
}

func TestServeTakesLayaServesVariablesAndFlagsWin(t *testing.T) {
	s := newSession(t)
	t.Setenv("LAYA_PORT", "0")
	t.Setenv("LAYA_HOST", " ")
	t.Setenv("LAYA_JEV_STRICT", "on")
	t.Setenv("LAYA_EXTRA_MODELS", fmt.Sprintf(`{"mine": [%q, "english"]}`, testenv.Testdata()))
	t.Setenv("LAYA_MODELS", "mine,")
	t.Setenv("LAYA_DEFAULT_MODEL", "mine")
	body := `{"state": "123", "model": "jev-latest", ` + question + "}"
	s.expect(outcome{out: serveOnce(t, body)}, 0, `"output_tokens": 0\}\}\n$`, "")
	s.expect(outcome{out: serveOnce(t, body, "--strict=false")}, 0, `"routing": \{"model": "mine"`, "")
}

func TestServeAnswersWithTheOneModelGiven(t *testing.T) {
	response := serveOnce(newSession(t).t, `{"state": "a", "model": "laya", `+question+"}", "--addr", "127.0.0.1:0", "--model", testenv.Testdata("parallel"))
	if !strings.Contains(response, `"routing": {"model": "parallel"`) {
		t.Error(response)
	}
}

func TestServeReportsTheCommitOfAHubModel(t *testing.T) {
	s, cache, commit := newSession(t), t.TempDir(), strings.Repeat("ab", 20)
	t.Setenv("HF_HUB_CACHE", cache)
	t.Setenv("HF_HUB_OFFLINE", "1")
	repo := filepath.Join(cache, "models--org--repo")
	must(0, os.CopyFS(filepath.Join(repo, "snapshots", commit), os.DirFS(testenv.Testdata("english"))))
	must(0, os.CopyFS(repo, fstest.MapFS{"refs/main": {Data: []byte(commit)}}))
	health := func(url string) (*http.Response, error) {
		must(http.Get(url + "/v1/models")).Body.Close() //nolint:bodyclose // it waits for the model
		return http.Get(url + "/health")
	}
	for flag, preloaded := range map[string]string{"--model=org/repo": "", "--register=repo=org/repo": "repo"} {
		t.Setenv("LAYA_MODELS", preloaded)
		s.expect(outcome{out: serveWhile(t, health, "--addr", "127.0.0.1:0", flag)}, 0, `"revisions": \{"repo": "`+commit+`"\}`, "")
	}
}

func TestServeRefusesToStartUnsafelyOrWronglySet(t *testing.T) {
	s := newSession(t)
	t.Setenv("LAYA_API_KEY", " ")
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		s.expect(s.run("", "serve", "--model", "./missing", "--addr", addr), 1, "^$", "set LAYA_API_KEY, or pass --no-auth")
	}
	s.expect(s.run("", "serve", "--model", "./missing", "--addr", "127.0.0.1:0"), 1, "^$", "model folder")
	s.expect(s.run("", "serve", "--model", tiny, "--default-model", "english"), 1, "^$", "for routing")
	t.Setenv("LAYA_BODY_READ_TIMEOUT", "soon")
	s.expect(s.run("", "serve"), 1, "^$", `LAYA_BODY_READ_TIMEOUT="soon": must be a number of seconds`)
}

func TestLibraryLinksNothingOfTheServer(t *testing.T) {
	imports := must(exec.Command("go", "list", "-deps", "../../laya").Output())
	if found := regexp.MustCompile(`laya-go/server|prometheus|klauspost/compress|cobra`).Find(imports); found != nil {
		t.Errorf("package laya imports %s", found)
	}
}
