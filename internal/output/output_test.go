package output

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFormulasAreDisarmedAndNumbersAreNot(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "+cmd": "'+cmd", "-2+3": "'-2+3", " =1": "' =1", "＝1": "'＝1",
		"\t=1": "\"'\t=1\"", "\r=1": "\"'\r=1\"", "-1\n=2": "\"'-1\n=2\"", "a;=1": `"a;=1"`,
		"-5": "-5", "-0.25": "-0.25", "-1e-3": "-1e-3", "-1,5": `"-1,5"`, "a=b": "a=b", "": "",
	} {
		if got := string(TableRow([]string{cell}, ',')); got != want+"\n" {
			t.Errorf("%q gave %q", cell, got)
		}
	}
}

func TestEncodingCSVReadsRowsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("aé \",;\t\n"))), 2, 5).Draw(t, "cells")
		delimiter := rapid.SampledFrom([]byte(",\t")).Draw(t, "delimiter")
		r := csv.NewReader(bytes.NewReader(TableRow(cells, delimiter)))
		r.Comma = rune(delimiter)
		if got, err := r.Read(); err != nil || !slices.Equal(got, cells) {
			t.Fatalf("%q, %v", got, err)
		}
	})
}

func TestAddedColumnsGiveWayToTheInputs(t *testing.T) {
	got := Header([]string{"Team", "laya_team"}, []string{"team", "error", "error"})
	if want := []string{"Team", "laya_team", "laya_laya_team", "error", "laya_error"}; !slices.Equal(got, want) {
		t.Fatal(got)
	}
}

var job = Job{"model": "one"}

// run writes a row for each source that the file lacks, and returns what it found there.
func run(path string, job Job, overwrite bool, sources ...string) (_ Kept, err error) {
	f, err := Open(path, job, overwrite)
	if err != nil {
		return Kept{}, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	for i, source := range sources {
		if i < f.Kept.Rows {
			err = f.Skip([]byte(source))
		} else {
			err = f.Write(Row{Text: fmt.Appendf(nil, "<%s>\n", source), Source: []byte(source), Refused: source == "bad"})
		}
		if err != nil {
			return f.Kept, err
		}
	}
	return f.Kept, f.Finish()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(path string, data []byte) { must(0, os.WriteFile(path, data, 0o600)) }

func TestAFileCutAnywhereResumesToTheSameBytes(t *testing.T) {
	dir := t.TempDir()
	path, journalPath := filepath.Join(dir, "out"), filepath.Join(dir, ".out.resume")
	sources := []string{"a", "bad", "two\nlines", "d"}
	must(run(path, job, false, sources...))
	whole, journal := must(os.ReadFile(path)), must(os.ReadFile(journalPath))
	if kept := must(run(path, job, false, sources...)); kept.Rows != 4 || kept.Refused != 1 {
		t.Fatalf("%+v", kept)
	}
	for size := range len(whole) + 1 {
		for _, lost := range []int{0, 1, 2*int(entrySize) + 5} {
			write(path, whole[:size])
			write(journalPath, journal[:len(journal)-lost])
			kept, err := run(path, job, false, sources...)
			if err != nil || !bytes.Equal(must(os.ReadFile(path)), whole) || !bytes.Equal(must(os.ReadFile(journalPath)), journal) || size >= 4 && kept.Rows == 0 {
				t.Fatalf("cut at %d with %d bytes of the journal lost: %+v, %v", size, lost, kept, err)
			}
		}
	}
}

func TestWhatIsNotThisJobsIsLeftAlone(t *testing.T) {
	for _, c := range []struct {
		cause, replaced string
		job             Job
		sources         []string
	}{
		{"another model", "", Job{"model": "two"}, []string{"a", "b"}},
		{"row 2 was made from another input", "", job, []string{"a", "c", "d"}},
		{"had more rows", "", job, []string{"a"}},
		{"row 2 has been changed", "<a>\n<B>\n", job, []string{"a", "b"}},
		{"row 1 has been changed", "x\n", job, []string{"a", "b"}},
	} {
		path := filepath.Join(t.TempDir(), "out")
		must(run(path, job, false, "a", "b"))
		if c.replaced != "" {
			write(path, []byte(c.replaced))
		}
		before := must(os.ReadFile(path))
		_, err := run(path, c.job, false, c.sources...)
		if _, ok := errors.AsType[*ConflictError](err); !ok || !strings.Contains(err.Error(), c.cause) || !bytes.Equal(must(os.ReadFile(path)), before) {
			t.Errorf("%s: %v", c.cause, err)
		}
		if must(run(path, c.job, true, "z")); string(must(os.ReadFile(path))) != "<z>\n" {
			t.Errorf("%s: not overwritten", c.cause)
		}
	}
}

func TestTwoRunsDoNotShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first := must(Open(path, job, false))
	defer first.Close()
	if _, err := Open(path, job, true); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Fatal(err)
	}
}

func TestAFilesKeyOutlastsItsRunsAndIsNoOtherFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	key := func(job Job, overwrite bool) string {
		f := must(Open(path, job, overwrite))
		defer f.Close()
		return f.Key()
	}
	first := key(Job{"model": "a"}, false)
	if again := key(Job{"model": "b"}, true); again != first {
		t.Errorf("%q became %q", first, again)
	}
	must(0, os.Remove(filepath.Join(filepath.Dir(path), ".out.resume")))
	if key(Job{"model": "a"}, false) == first {
		t.Error("the same path, as on another machine, has the same key")
	}
}
