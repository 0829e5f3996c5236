package clients

import (
	"os"
	"os/exec"
	"testing"
)

func TestThePlaygroundInChromium(t *testing.T) {
	p := build(t)
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	cmd := p.script(t, "js", string(must(os.ReadFile("playground.js"))))
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, "SCRATCH="+t.TempDir(), "LAYA_API_KEY="+apiKey,
		"OPEN_URL="+p.serve(t, "LAYA_API_KEY="), "KEYED_URL="+p.serve(t, "LAYA_API_KEY="+apiKey))
	t.Log(run(t, cmd))
}
