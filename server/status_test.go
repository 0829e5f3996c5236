package server

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

func TestProbesFailOnceTheWeightsAreCutShortEvenBeforeARequestDoes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut here")
	}
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(testenv.Testdata("english"))))
	agent := must(laya.Load(t.Context(), dir, tinyOptions...))
	defer agent.Close()
	router := must(laya.NewRouter(laya.RouterConfig{Models: map[string]string{"english": dir, "multilingual": dir}}, tinyOptions...))
	defer router.Close()
	sites := []*site{start(t, agent, Config{}), start(t, router, Config{})}
	for _, s := range sites {
		s.expect(s.post(systemOnePath, plainRequest), 200)
		s.expect(s.get("/ready"), 200)
	}
	must(0, os.Truncate(filepath.Join(dir, "model.safetensors"), 4096))
	for _, s := range sites {
		s.expect(s.get("/ready"), 503, "cannot answer")
		s.expect(s.get("/health"), 503, "cannot answer")
		s.awaitLog("model.safetensors")
		s.expect(s.post(systemOnePath, plainRequest), 500)
	}
}
