package tokenizer

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/internal/testenv"
)

var pipelines = []string{"english", "multilingual"}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func smallFile(name string) string { return filepath.Join("testdata", name+".json") }

// fullFile returns ModernBERT's own file, or makes a multilingual one of the published size.
func fullFile(tb testing.TB, name string) string {
	if name == "english" {
		return filepath.Join(testenv.StandIn(tb), "tokenizer", "tokenizer.json")
	}
	path := filepath.Join(tb.TempDir(), "tokenizer.json")
	script(tb, nil, "make_tokenizer.py", "multilingual-full", path)
	return path
}

// reloaded parses data and passes it through the binary form, as a program's second start does.
func reloaded(tb testing.TB, data []byte) *Tokenizer {
	tb.Helper()
	return must(FromBinary(must(must(Parse(data))(tb).MarshalBinary())(tb)))(tb)
}

func load(tb testing.TB, path string) *Tokenizer {
	tb.Helper()
	return reloaded(tb, must(os.ReadFile(path))(tb))
}

func script(tb testing.TB, stdin io.Reader, name string, args ...string) []byte {
	tb.Helper()
	args = append([]string{"-B", filepath.Join("scripts", name)}, args...)
	cmd := exec.CommandContext(tb.Context(), testenv.Python(tb), args...)
	cmd.Stdin, cmd.Stderr = stdin, os.Stderr
	return must(cmd.Output())(tb)
}

// checkCases compares tok, or the tokenizers among the lines, with the output of oracle.py.
func checkCases(t *testing.T, tok *Tokenizer, lines []byte, atLeast int) {
	t.Helper()
	var file jsontext.Value
	cases, wrong := 0, 0
	for d := jsontext.NewDecoder(bytes.NewReader(lines)); wrong < 3; {
		var line struct {
			Tokenizer jsontext.Value `json:"tokenizer"`
			Text      string         `json:"text"`
			IDs       []int32        `json:"ids"`
			Decoded   string         `json:"decoded"`
		}
		if err := json.UnmarshalDecode(d, &line); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if line.Tokenizer != nil {
			file, tok = line.Tokenizer, reloaded(t, line.Tokenizer)
			continue
		}
		cases++
		if got := tok.Encode(line.Text); !slices.Equal(got, line.IDs) {
			t.Errorf("Encode(%+q)\n got %v\nwant %v\n%s", line.Text, got, line.IDs, file)
			wrong++
		} else if got := tok.Decode(line.IDs); got != line.Decoded {
			t.Errorf("Decode(%v)\n got %+q\nwant %+q\n%s", line.IDs, got, line.Decoded, file)
			wrong++
		}
	}
	if cases < atLeast {
		t.Errorf("checked %d cases, want %d", cases, atLeast)
	}
}

func TestRecordedCasesMatchTheReference(t *testing.T) {
	for _, name := range pipelines {
		t.Run(name, func(t *testing.T) {
			checkCases(t, load(t, smallFile(name)), must(os.ReadFile(smallFile(name)+"l"))(t), 200)
		})
	}
	t.Run("random options", func(t *testing.T) {
		checkCases(t, nil, must(os.ReadFile("testdata/random.jsonl"))(t), 700)
	})
}

func TestVariedTextsMatchPython(t *testing.T) {
	testenv.Python(t)
	check := func(t *testing.T, path string, count int) {
		checkCases(t, load(t, path), script(t, nil, "oracle.py", "varied", strconv.Itoa(count), path), count)
	}
	for _, name := range pipelines {
		t.Run(name+" full size", func(t *testing.T) {
			t.Parallel()
			check(t, fullFile(t, name), 100_000)
		})
		t.Run(name+" small", func(t *testing.T) {
			t.Parallel()
			check(t, smallFile(name), 10_000)
		})
	}
}

func TestEveryCharacterOfTwoPlanesMatchesPython(t *testing.T) {
	path := smallFile("english")
	checkCases(t, load(t, path), script(t, nil, "oracle.py", "sweep", path), 4000)
}

func TestRandomOptionsMatchPython(t *testing.T) {
	checkCases(t, nil, script(t, nil, "oracle.py", "random", "2000"), 24_000)
}
