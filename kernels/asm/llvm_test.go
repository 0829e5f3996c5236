package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// llvm runs a tool of LLVM 22 on source. Older versions model unlike cores alike.
func llvm(t *testing.T, tool, source string, args ...string) string {
	t.Helper()
	path, err := exec.LookPath(tool + "-22")
	if err != nil {
		t.Skipf("%s-22 is not installed; Debian has it in llvm-22", tool)
	}
	var out bytes.Buffer
	cmd := exec.Command(path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(source), &out, os.Stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	return out.String()
}

// generated returns the assembly of files, by the name of their target.
func generated(t *testing.T, files []file) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, f := range files {
		text, err := f.assembly()
		if err != nil {
			t.Fatal(err)
		}
		texts[f.target.name] = string(text)
	}
	return texts
}
