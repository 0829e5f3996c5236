package tokenizer

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// benchmarkFile is the full-size file where the environment provides it, and else the small one.
func benchmarkFile(b *testing.B, name string) string {
	needs := map[string]string{"english": "LAYA_TEST_STANDIN", "multilingual": "LAYA_TEST_PYTHON"}
	if os.Getenv(needs[name]) == "" {
		b.Logf("using the small %s file: %s is not set", name, needs[name])
		return smallFile(name)
	}
	return fullFile(b, name)
}

// messages returns 2,000 texts of 50 words. One word in eight is two run together, to be a word
// that neither a vocabulary nor a cache has seen.
func messages(b *testing.B, name string) []string {
	source := sentences(b)
	if name == "english" {
		source = source[:strings.Index(source, "Die ")]
	}
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Fields(source)
	texts := make([]string, 2000)
	for i := range texts {
		for range 50 {
			if texts[i] != "" && random.IntN(8) != 0 {
				texts[i] += " "
			}
			texts[i] += words[random.IntN(len(words))]
		}
	}
	return texts
}

// BenchmarkEncode also times Python's tokenizers on the same texts if LAYA_TEST_PYTHON is set.
func BenchmarkEncode(b *testing.B) {
	for _, name := range pipelines {
		b.Run(name, func(b *testing.B) {
			path, texts := benchmarkFile(b, name), messages(b, name)
			tok := load(b, path)
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			b.ReportAllocs()
			var tokens float64
			for b.Loop() {
				tokens = 0
				for _, text := range texts {
					tokens += float64(len(tok.Encode(text)))
				}
			}
			seconds := b.Elapsed().Seconds() / float64(b.N)
			b.ReportMetric(seconds*1e9/tokens, "ns/token")
			if os.Getenv("LAYA_TEST_PYTHON") == "" {
				return
			}
			var python struct {
				Seconds float64 `json:"seconds"`
				Tokens  float64 `json:"tokens"`
			}
			input := bytes.NewReader(must(json.Marshal(texts))(b))
			if err := json.Unmarshal(script(b, input, "oracle.py", "time", path), &python); err != nil {
				b.Fatal(err)
			}
			if python.Tokens != tokens {
				b.Fatalf("Python made %v tokens, and Encode %v", python.Tokens, tokens)
			}
			b.ReportMetric(python.Seconds*1e9/tokens, "python-ns/token")
			b.ReportMetric(python.Seconds/seconds, "x-python")
		})
	}
}

// BenchmarkLongRun shows how time grows: MB/s stays level if it is linear.
func BenchmarkLongRun(b *testing.B) {
	tok := load(b, smallFile("english"))
	for name, text := range hugeTexts() {
		for size, text := range map[string]string{"64KB": text[:64<<10+1], "1MB": text} {
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					tok.Encode(text)
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range pipelines {
		b.Run(name, func(b *testing.B) {
			file := must(os.ReadFile(benchmarkFile(b, name)))(b)
			tables := must(must(Parse(file))(b).MarshalBinary())(b)
			run := func(name string, read func([]byte) (*Tokenizer, error), data []byte) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						must(read(data))(b)
					}
					b.ReportMetric(float64(len(data))/1e6, "input-MB")
				})
			}
			run("Parse", Parse, file)
			run("FromBinary", FromBinary, tables)
		})
	}
}
