// Package testenv finds what tests need from outside their package, and skips
// a test visibly when that is not at hand.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Shared returns a path under the folder of shared vectors and workloads.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	dir := require(t, "LAYA_TEST_SHARED", "the folder of shared vectors and workloads")
	return filepath.Join(dir, filepath.Join(elem...))
}

// Python returns an interpreter that has the oracle packages.
func Python(t testing.TB) string {
	t.Helper()
	return require(t, "LAYA_TEST_PYTHON", "a Python interpreter with the oracle packages")
}

// StandIn returns the folder of the full-size stand-in checkpoint.
func StandIn(t testing.TB) string {
	t.Helper()
	return require(t, "LAYA_TEST_STANDIN", "the folder of the stand-in checkpoint")
}

// Hub skips the test unless it may download from the model hub.
func Hub(t testing.TB) {
	t.Helper()
	if os.Getenv("LAYA_TEST_HUB") != "1" {
		t.Skip("set LAYA_TEST_HUB to 1 to let this test use the model hub")
	}
}

// Outside skips the test unless it may install the product and listen on the ports that the manual names.
func Outside(t testing.TB) {
	t.Helper()
	require(t, "LAYA_TEST_OUTSIDE", "1")
}

// Testdata returns an absolute path under the repository's testdata folder.
func Testdata(elem ...string) string {
	return filepath.Join(root, "testdata", filepath.Join(elem...))
}

// root is found before any test can change directory. The source file's own
// path would not do: -trimpath removes it.
var root = moduleRoot()

func moduleRoot() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}

func require(t testing.TB, variable, meaning string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to %s to run this test", variable, meaning)
	}
	return value
}
