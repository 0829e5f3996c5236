package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	firstCommit  = strings.Repeat("a", 40)
	secondCommit = strings.Repeat("b", 40)
	weightsText  = strings.Repeat("0123456789", 10_000)
)

// fakeHub answers as the hub does: small files itself, and weights by a redirect to another host.
type fakeHub struct {
	*httptest.Server
	cache string

	mu       sync.Mutex
	commit   string
	files    map[string]string // by path in the repo
	requests []string
	// fault may answer a request in the server's place.
	fault func(w http.ResponseWriter, r *http.Request) bool
}

func newHub(t *testing.T) *fakeHub {
	h := &fakeHub{commit: firstCommit, files: map[string]string{"README.md": "not needed"}}
	for _, folder := range []string{"", "multilingual/"} {
		for _, name := range append([]string{agentConfigFile}, layaParts...) {
			h.files[folder+name] = "the text of " + folder + name
		}
		h.files[folder+weightsFile] = folder + weightsText
	}
	storage := httptest.NewServer(h.handler(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage host")
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(h.file(strings.TrimPrefix(r.URL.Path, "/storage/"))))
	}))
	h.Server = httptest.NewServer(h.handler(func(w http.ResponseWriter, r *http.Request) {
		_, rest, _ := strings.Cut(r.URL.EscapedPath(), "/resolve/")
		_, name, _ := strings.Cut(rest, "/")
		text := h.file(name)
		w.Header().Set("X-Repo-Commit", h.commit)
		switch {
		case text == "":
			http.NotFound(w, r)
		case strings.HasSuffix(name, ".safetensors"):
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))))
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(text)))
			http.Redirect(w, r, storage.URL+"/storage/"+name, http.StatusFound)
		default:
			w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text))))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		}
	}))
	t.Cleanup(storage.Close)
	t.Cleanup(h.Close)
	h.cache = isolate(t)
	t.Setenv("HF_ENDPOINT", h.URL+"/")
	t.Setenv("HF_TOKEN", "secret")
	old := firstPause
	firstPause = time.Millisecond
	t.Cleanup(func() { firstPause = old })
	return h
}

// isolate hides the user's settings and cache, and returns a new cache.
func isolate(t *testing.T) string {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HF_HOME", home)
	return filepath.Join(home, "hub")
}

func (h *fakeHub) file(name string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.files[name]
}

func (h *fakeHub) handler(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.requests = append(h.requests, strings.TrimSpace(r.Method+" "+r.URL.EscapedPath()+" "+r.Header.Get("Range")))
		fault := h.fault
		h.mu.Unlock()
		if fault == nil || !fault(w, r) {
			serve(w, r)
		}
	}
}

// fail answers with handle the next few requests whose method and path hold text.
func (h *fakeHub) fail(text string, times int, handle http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fault = func(w http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		due := strings.Contains(r.Method+" "+r.URL.Path, text) && times > 0
		if due {
			times--
		}
		h.mu.Unlock()
		if due {
			handle(w, r)
		}
		return due
	}
}

func (h *fakeHub) count(text string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Count(strings.Join(h.requests, "\n"), text)
}

// get resolves a model, and checks that its weights are the server's.
func (h *fakeHub) get(t *testing.T, model, subfolder string) string {
	t.Helper()
	dir, err := Resolve(t.Context(), model, nil)
	if got, _ := os.ReadFile(filepath.Join(dir, weightsFile)); err != nil || string(got) != h.file(subfolder+weightsFile) {
		t.Errorf("%s: got %d bytes of weights, and error %v", model, len(got), err)
	}
	return dir
}

func wantFailure(t *testing.T, model string, parts ...string) {
	t.Helper()
	_, err := Resolve(t.Context(), model, nil)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%q: error = %v, want one with %q", model, err, part)
		}
	}
}

func respond(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
	}
}

// sendPart promises the whole of the weights and sends 1,000 bytes.
func sendPart(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weightsText)))
	fmt.Fprint(w, weightsText[:1000])
	w.(http.Flusher).Flush()
}
