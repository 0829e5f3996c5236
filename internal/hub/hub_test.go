package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

const (
	getWeights = "GET /storage/" + weightsFile
	always     = 1000
)

func TestNamesFetchOnlyTheirOwnFilesAtThePinnedRevision(t *testing.T) {
	h := newHub(t)
	h.commit = defaultRevision
	dir := h.get(t, "Multilingual", "multilingual/")
	if want := filepath.Join(h.cache, "models--convaiinnovations--laya", "snapshots", defaultRevision, "multilingual"); dir != want {
		t.Errorf("got %s, want %s", dir, want)
	}
	if h.count("GET /convaiinnovations/laya/resolve/"+defaultRevision+"/multilingual/") != 5 || h.count("GET /conv") != 5 {
		t.Errorf("requests: %q", h.requests)
	}
	h.get(t, "", "")
	before := h.count("/")
	for _, model := range []string{"", "english", "convaiinnovations/laya", "hf://convaiinnovations/laya"} {
		h.get(t, model, "")
	}
	if h.count("/") != before {
		t.Errorf("a cached model used the network: %q", h.requests)
	}
}

func TestCommitIsThatOfTheResolvedCopy(t *testing.T) {
	h := newHub(t)
	h.get(t, "org/repo", "")
	first := h.commit
	h.commit = secondCommit
	for model, want := range map[string]string{"org/repo": first, "english": defaultRevision, "org/other": "", t.TempDir(): ""} {
		if got := Commit(model); got != want {
			t.Errorf("%s: got %q, want %q", model, got, want)
		}
	}
}

func TestOnlyANamedBranchLooksForANewerCommit(t *testing.T) {
	h := newHub(t)
	first := h.get(t, "org/repo", "")
	h.commit = secondCommit
	if dir := h.get(t, "org/repo", ""); dir != first {
		t.Errorf("moved to %s", dir)
	}
	h.files[weightsFile] = "newer"
	h.fail(getWeights, always, respond(http.StatusBadGateway))
	wantFailure(t, "org/repo@main", "502")
	if dir, err := Resolve(t.Context(), "org/repo", nil); dir != first {
		t.Errorf("a failed update lost the older copy: %s, %v", dir, err)
	}
	h.fail("", 0, nil)
	second := h.get(t, "org/repo@main", "")
	if h.get(t, "org/repo@refs/pr/1", ""); h.count("/resolve/refs%2Fpr%2F1/") != 1 {
		t.Errorf("requests: %q", h.requests)
	}
	h.Close()
	if filepath.Base(second) != secondCommit || h.get(t, "org/repo@main", "") != second || h.get(t, "org/repo", "") != second {
		t.Errorf("updated to %s", second)
	}
}

func TestOfflineNeverUsesTheNetwork(t *testing.T) {
	h := newHub(t)
	h.get(t, "org/repo", "")
	before := h.count("/")
	t.Setenv("HF_HUB_OFFLINE", "yes")
	h.get(t, "org/repo@main", "")
	if wantFailure(t, "org/other", "HF_HUB_OFFLINE", h.cache); h.count("/") != before {
		t.Errorf("requests: %q", h.requests)
	}
}

func TestAdaptersAndBareEncodersGetTheirFiles(t *testing.T) {
	h := newHub(t)
	for model, names := range map[string][]string{
		"lora": {agentConfigFile, "adapter_config.json", "adapter_model.safetensors"},
		"bare": {"config.json", "tokenizer.json", weightsFile},
	} {
		for _, name := range names {
			h.files[model+"/"+name] = name
		}
		dir, err := ResolveBase(t.Context(), "org/repo/"+model, "", nil)
		if files, _ := os.ReadDir(dir); err != nil || len(files) != len(names) {
			t.Errorf("%s: got %v, %v", model, files, err)
		}
		before := h.count("/")
		if again, _ := ResolveBase(t.Context(), "org/repo/"+model, "", nil); again != dir || h.count("/") != before {
			t.Errorf("%s: a cached model used the network", model)
		}
	}
	wantFailure(t, "org/repo/bare", "no Laya checkpoint", agentConfigFile)
	h.files["next/vega_config.json"] = "{}"
	wantFailure(t, "org/repo/next", `"vega"`)
}

func TestMistypedFolderNeverGoesToTheHub(t *testing.T) {
	h := newHub(t)
	t.Chdir(t.TempDir())
	for _, dir := range []string{"tuned/support-desk", "english"} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, model := range []string{
		"tuned/support-dsk", "tnued/support-desk", "examples/support-dsk", "models/foo", "./org/repo", "../org/repo", "/no/such", "~/org/repo",
		`C:\models\x`, "org/repo/", "englsh", "org/repo@../x", "org/repo/../../x", "org/re--po", "org/repo@",
	} {
		wantFailure(t, model, "model folder", fmt.Sprintf("%q", model))
	}
	if dir, err := Resolve(t.Context(), "tuned/support-desk", nil); dir != "tuned/support-desk" || h.count("/") != 0 {
		t.Errorf("got %q, %v, after requests %q", dir, err, h.requests)
	}
	h.get(t, "hf://tuned/other", "")
	h.commit = defaultRevision
	h.get(t, "english", "") // the folder of that name is no checkpoint
}

func TestDownloadSurvivesFaults(t *testing.T) {
	for name, c := range map[string]struct {
		request string
		times   int
		handle  http.HandlerFunc
		resumed bool
	}{
		"busy":           {"HEAD", 3, respond(http.StatusServiceUnavailable), false},
		"rate limit":     {getWeights, 2, respond(http.StatusTooManyRequests, "Retry-After", "0"), false},
		"cut":            {getWeights, 1, sendPart, true},
		"range ignored":  {getWeights, 3, sendPart, true},
		"stall":          {getWeights, 1, func(w http.ResponseWriter, r *http.Request) { sendPart(w, r); <-r.Context().Done() }, true},
		"no answer":      {"HEAD", 1, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, false},
		"damaged, once":  {getWeights, 1, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+weightsText[1:]) }, false},
		"renamed, moved": {"/org/repo/", always, func(w http.ResponseWriter, r *http.Request) { moved(w, r, "/org/repo/", "/org/new/") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			if variable, ok := map[string]string{"stall": "HF_HUB_DOWNLOAD_TIMEOUT", "no answer": "HF_HUB_ETAG_TIMEOUT"}[name]; ok {
				t.Setenv(variable, "0.3")
			}
			h.fail(c.request, c.times, c.handle)
			if h.get(t, "org/repo", ""); c.resumed && h.count(getWeights+" bytes=1000-") == 0 {
				t.Errorf("requests: %q", h.requests)
			}
		})
	}
}

func moved(w http.ResponseWriter, r *http.Request, from, to string) {
	http.Redirect(w, r, strings.Replace(r.URL.Path, from, to, 1), http.StatusTemporaryRedirect)
}

func TestLastingFaultsAreExplainedAndCacheNoModel(t *testing.T) {
	describe := func(commit, etag, size string) http.HandlerFunc {
		return respond(http.StatusOK, "X-Repo-Commit", commit, "ETag", etag, "X-Linked-Size", size)
	}
	for want, c := range map[string]struct {
		request string
		handle  http.HandlerFunc
	}{
		"HF_TOKEN":             {"HEAD", respond(http.StatusUnauthorized)},
		"gated":                {"HEAD", respond(http.StatusForbidden, "X-Error-Code", "GatedRepo")},
		"no such revision":     {"HEAD", respond(http.StatusNotFound, "X-Error-Code", "RevisionNotFound")},
		"404":                  {"HEAD", respond(http.StatusNotFound)},
		"500":                  {getWeights, respond(http.StatusInternalServerError)},
		"byte 1000 of 100000":  {getWeights, sendPart},
		"damaged":              {getWeights, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+weightsText) }},
		"too many redirects":   {"HEAD", func(w http.ResponseWriter, r *http.Request) { moved(w, r, "", "") }},
		"no commit hash":       {"HEAD", describe("../../../escaped", firstCommit, "1")},
		"no digest":            {"HEAD", describe(defaultRevision, "../../../escaped", "1")},
		"gives the size":       {"HEAD", describe(defaultRevision, firstCommit, "-1")},
		"answered with commit": {"HEAD", describe(secondCommit, firstCommit, "1")},
	} {
		t.Run(want, func(t *testing.T) {
			h := newHub(t)
			h.commit = defaultRevision
			h.fail(c.request, always, c.handle)
			wantFailure(t, "", want, "convaiinnovations/laya", "--model examples/support-desk")
			if outside, _ := os.ReadDir(filepath.Dir(h.cache)); len(outside) > 1 {
				t.Errorf("wrote %v", outside)
			}
			h.fail("", 0, nil)
			h.get(t, "", "")
		})
	}
}

func TestCancelledDownloadResumesInTheNextRun(t *testing.T) {
	h := newHub(t)
	h.fail(getWeights, 1, func(w http.ResponseWriter, r *http.Request) { sendPart(w, r); <-r.Context().Done() })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Resolve(ctx, "org/repo", func(file string, done, total int64) {
		if file == weightsFile && done == 1000 && total == int64(len(weightsText)) {
			cancel()
		}
	})
	if h.get(t, "org/repo", ""); !errors.Is(err, context.Canceled) || h.count(getWeights+" bytes=1000-") != 1 {
		t.Errorf("got %v, after requests %q", err, h.requests)
	}
}

// Each caller opens the lock files for itself, as a process would.
func TestConcurrentCallersDownloadOnce(t *testing.T) {
	h := newHub(t)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { h.get(t, "org/repo", "") })
	}
	if callers.Wait(); h.count(getWeights) != 1 {
		t.Errorf("requests: %q", h.requests)
	}
}

func TestDeletedBlobIsFetchedAgainEvenWithoutSymlinks(t *testing.T) {
	h := newHub(t)
	h.get(t, "org/repo", "")
	if err := os.RemoveAll(filepath.Join(h.cache, "models--org--repo", "blobs")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HF_HUB_DISABLE_SYMLINKS", "1")
	if info, err := os.Lstat(filepath.Join(h.get(t, "org/repo", ""), weightsFile)); err != nil || !info.Mode().IsRegular() {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestEnvironmentIsReadAsPythonReadsIt(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_TOKEN", "")
	if err := os.WriteFile(filepath.Join(filepath.Dir(h.cache), "token"), []byte("\ufeffsaved\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HF_HUB_CACHE", "$HF_HOME/elsewhere")
	t.Setenv("HF_HUB_ETAG_TIMEOUT", "99999999999999999999")
	h.fault = func(_ http.ResponseWriter, r *http.Request) bool {
		if got := r.Header.Get("Authorization"); strings.Contains(r.URL.Path, "/resolve/") && got != "Bearer saved" {
			t.Errorf("sent %q", got)
		}
		return false
	}
	if dir := h.get(t, "org/repo", ""); !strings.HasPrefix(dir, filepath.Join(filepath.Dir(h.cache), "elsewhere")) {
		t.Errorf("got %s", dir)
	}
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "soon")
	wantFailure(t, "org/repo", "HF_HUB_DOWNLOAD_TIMEOUT")
	t.Setenv("HF_ENDPOINT", "mirror.example")
	wantFailure(t, "org/repo", "HF_ENDPOINT")
}

func TestPythonAndGoShareOneCache(t *testing.T) {
	python, h := testenv.Python(t), newHub(t)
	ours := h.get(t, "org/go", "")
	script := `import sys, huggingface_hub as hub
for name in sys.argv[1:]:
    hub.hf_hub_download("org/python", name)
print(hub.hf_hub_download("org/go", "model.safetensors", local_files_only=True), hub.scan_cache_dir().warnings)`
	command := exec.Command(python, append([]string{"-c", script, agentConfigFile}, layaFiles.required...)...)
	for _, variable := range os.Environ() {
		if !strings.HasSuffix(variable, "=") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, "HF_HUB_DISABLE_XET=1", "HF_HUB_DISABLE_IMPLICIT_TOKEN=1", "HF_HUB_DISABLE_TELEMETRY=1")
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), filepath.Join(ours, weightsFile)+" []\n") {
		t.Fatalf("%v: %s", err, out)
	}
	before := h.count("/")
	if h.get(t, "org/python", ""); h.count("/") != before {
		t.Errorf("Python's download was not used: %q", h.requests[before:])
	}
}

func TestModernBERTDownloadsFromTheHub(t *testing.T) {
	testenv.Hub(t)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	const size = 598_635_032
	var received int64
	dir, err := ResolveBase(t.Context(), "answerdotai/ModernBERT-base", "", func(_ string, done, _ int64) { received = done })
	if err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(dir)
	if info, err := os.Stat(filepath.Join(dir, weightsFile)); err != nil || info.Size() != size || received != size || len(files) != 4 {
		t.Errorf("got %v, %v, after %d bytes", files, err, received)
	}
}
