package baselines

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/sugarme/tokenizer/pretrained"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/tokenizer"
)

// An encoding is a text with the ids that Hugging Face's tokenizers gives it.
type encoding struct {
	Text string  `json:"text"`
	IDs  []int32 `json:"ids"`
}

type encoder func(text string) []int32

var tokenizers = []struct {
	name string
	load func(tb testing.TB, file string) encoder
}{
	{"laya-go", func(tb testing.TB, file string) encoder {
		return must(tokenizer.Parse(must(os.ReadFile(file))(tb)))(tb).Encode
	}},
	{"sugarme", func(tb testing.TB, file string) encoder {
		loaded := must(pretrained.FromFile(file))(tb)
		return func(text string) (ids []int32) {
			if encoded, err := loaded.EncodeSingle(text, false); err == nil {
				for _, id := range encoded.Ids {
					ids = append(ids, int32(id))
				}
			}
			return ids
		}
	}},
}

// recorded has awkward texts under a small tokenizer of ModernBERT's kind, and needs nothing from outside.
func recorded(tb testing.TB) (file string, cases []encoding) {
	const stem = "../../tokenizer/testdata/english"
	return stem + ".json", parseEncodings(tb, fileLines(tb, stem+".jsonl"))
}

// varied has awkward texts under ModernBERT's tokenizer: runs of spaces, combining marks, added tokens and many scripts.
func varied(tb testing.TB) (file string, cases []encoding) {
	file = modernBERT(tb)
	return file, askPython(tb, nil, "../../tokenizer/scripts/oracle.py", "varied", "2000", file)
}

// messages has the ordinary texts of the built-in workloads, under ModernBERT's tokenizer.
func messages(tb testing.TB) (file string, cases []encoding) {
	const script = `
import json, sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1])
for request in map(json.loads, sys.stdin.buffer):
    for state in request.get("states") or [request["state"]]:
        text = state if isinstance(state, str) else json.dumps(state, ensure_ascii=False)
        print(json.dumps({"text": text, "ids": tokenizer.encode(text, add_special_tokens=False).ids}))`
	file = modernBERT(tb)
	return file, askPython(tb, requestLines(tb), "-c", script, file)
}

func modernBERT(tb testing.TB) string {
	return filepath.Join(testenv.StandIn(tb), "tokenizer", "tokenizer.json")
}

func askPython(tb testing.TB, input []string, args ...string) []encoding {
	python := exec.CommandContext(tb.Context(), testenv.Python(tb), append([]string{"-B"}, args...)...)
	python.Stdin, python.Stderr = strings.NewReader(strings.Join(input, "\n")), os.Stderr
	return parseEncodings(tb, linesOf(must(python.Output())(tb)))
}

func parseEncodings(tb testing.TB, lines []string) []encoding {
	cases := make([]encoding, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &cases[i]); err != nil {
			tb.Fatal(err)
		}
	}
	return cases
}

func (encode encoder) matches(c encoding) bool { return slices.Equal(encode(c.Text), c.IDs) }

// BenchmarkTokenizer gives the time for each of the reference's tokens, so that dropping tokens costs nothing extra.
// The texts repeat, which suits a library that caches words.
func BenchmarkTokenizer(b *testing.B) {
	for _, corpus := range []struct {
		name string
		read func(testing.TB) (string, []encoding)
	}{{"recorded", recorded}, {"varied", varied}, {"messages", messages}} {
		b.Run("corpus="+corpus.name, func(b *testing.B) {
			file, cases := corpus.read(b)
			for _, library := range tokenizers {
				b.Run("library="+library.name, func(b *testing.B) {
					encode := library.load(b, file)
					s, timed := scoreOf(cases, encode.matches)
					tokens := 0
					for b.Loop() {
						for _, c := range timed {
							encode(c.Text)
							tokens += len(c.IDs)
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(tokens), "ns/token")
					s.report(b)
				})
			}
		})
	}
}

func TestOnlyOurTokenizerMatchesEveryRecordedText(t *testing.T) {
	file, cases := recorded(t)
	for _, library := range tokenizers {
		s, _ := scoreOf(cases, library.load(t, file).matches)
		t.Logf("%s: %+v", library.name, s)
		// A baseline that matched nothing would be one that is called wrongly.
		if all := s.matched == s.texts; s.matched == 0 || all != (library.name == "laya-go") {
			t.Errorf("%s: %+v", library.name, s)
		}
	}
}
