//go:build !unix

package kernels

import "testing"

func guarded(_ testing.TB, n int) []byte { return make([]byte, n) }
