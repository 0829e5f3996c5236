package textfile

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestByteOrderMarksAreHonouredAndInvalidBytesKept(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"é":                     "é",
		"\xef\xbb\xbfé!":        "é!",
		"\xff\xfe\xe9\x00!\x00": "é!",
		"\xfe\xff\x00\xe9\x00!": "é!",
		"caf\xe9":               "caf\xe9",
		"\xef\xbb\xbfcaf\xe9":   "caf\xe9",
	} {
		got, err := Read(fstest.MapFS{"f": {Data: []byte(saved)}}, "f", 4)
		if err != nil || string(got) != want {
			t.Errorf("%q read as %q, %v; want %q", saved, got, err, want)
		}
	}
}

func TestFileOverTheLimitIsRefusedByName(t *testing.T) {
	_, err := Read(fstest.MapFS{"big.json": {Data: []byte("12345")}}, "big.json", 4)
	if err == nil || !strings.Contains(err.Error(), "big.json is over the limit of 4") {
		t.Fatal(err)
	}
}
