package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTestdataIsFoundAfterChangingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := os.Stat(Testdata("english", "model.safetensors")); err != nil {
		t.Fatal(err)
	}
}

// A helper that always skipped would turn every gated test off unnoticed.
func TestSharedRunsTheTestWhenItsVariableIsSet(t *testing.T) {
	t.Setenv("LAYA_TEST_SHARED", "shared")
	var got string
	t.Run("gated", func(t *testing.T) { got = Shared(t, "vectors") })
	if want := filepath.Join("shared", "vectors"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
