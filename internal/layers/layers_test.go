// Package layers_test holds the module's imports to the table in docs/architecture.md.
package layers_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/layago/laya-go/"

// layers go from the top down. A package is in the layer of its nearest listed folder.
var layers = [][]string{
	{"cmd", "examples"},
	{"internal/report"},
	{"server", "queue", "eval", "bench"},
	{"laya"},
	{"schema"},
	{"tokenizer", "internal/prompt"},
	{"engine", "internal/synthetic"},
	{"internal/rig"},
	{"weights"},
	{"kernels"},
	{"internal"},
}

// libraryModules are all that a program which imports only laya may link: no CLI, server, metrics or plotting library.
var libraryModules = []string{
	"github.com/edsrzf/mmap-go", "github.com/go-json-experiment/json", "github.com/gofrs/flock", "github.com/hashicorp/golang-lru/v2",
	"github.com/klauspost/cpuid/v2", "github.com/x448/float16", "golang.org/x/sys", "golang.org/x/text",
}

func list(t *testing.T, args ...string) []string {
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil || len(out) == 0 {
		t.Fatal("go list gave nothing: ", err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func place(t *testing.T, pkg string) (layer int, folder string) {
	for folder := strings.TrimPrefix(pkg, module); folder != "."; folder = path.Dir(folder) {
		if i := slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) }); i >= 0 {
			return i, folder
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return 0, ""
}

// Programs are left out: each is at the top wherever it lies, since nothing can import it.
func TestImportsPointDown(t *testing.T) {
	for _, line := range list(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...") {
		packages := strings.Fields(line)
		layer, folder := place(t, packages[0])
		for _, imported := range packages[1:] {
			if !strings.HasPrefix(imported, module) {
				continue
			}
			if itsLayer, itsFolder := place(t, imported); itsLayer <= layer && itsFolder != folder {
				t.Errorf("%s imports %s, which is not below it", packages[0], imported)
			}
		}
	}
}

func TestLibraryLinksOnlyWhatItNeeds(t *testing.T) {
	for _, linked := range list(t, "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", module+"laya") {
		if !slices.Contains(libraryModules, linked) {
			t.Errorf("package laya links %s", linked)
		}
	}
}
