package tokenizer

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	byteLevelPart = `{"type":"ByteLevel","add_prefix_space":false}`
	minimalFile   = `{"version":"1.0","added_tokens":[],"normalizer":null,"pre_tokenizer":` + byteLevelPart +
		`,"decoder":null,"model":{"type":"BPE","vocab":{"a":0,"b":1,"ab":2},"merges":[["a","b"]]}}`
	probeText = "ab a  b\u2581e\u0301\n<mask> the \U0001f9ec refunded"
)

// edited returns minimalFile with each old string replaced by the new one after it.
func edited(tb testing.TB, oldAndNew ...string) []byte {
	tb.Helper()
	file := minimalFile
	for edit := range slices.Chunk(oldAndNew, 2) {
		if !strings.Contains(file, edit[0]) {
			tb.Fatalf("the file has no %s", edit[0])
		}
		file = strings.Replace(file, edit[0], edit[1], 1)
	}
	return []byte(file)
}

func TestParseNamesWhatItRefuses(t *testing.T) {
	const bpe, normalizer, decoder = `"type":"BPE"`, `"normalizer":null`, `"decoder":null`
	for _, c := range []struct{ old, new, want string }{
		{minimalFile, ``, "unexpected EOF"},
		{minimalFile, minimalFile[:len(minimalFile)-6], "/model/merges"},
		{minimalFile, `{}`, "vocab is missing"},
		{minimalFile, `{"model":{"vocab":[["a",0.5]],"type":"Unigram"}}`, `model: type "Unigram"`},
		{`"1.0"`, `"2.0"`, `version "2.0"`},
		{`"1.0"`, `"1.0","extra":1`, `"extra"`},
		{normalizer, `"normalizer":{"type":"NFKC"}`, `normalizer: type "NFKC"`},
		{normalizer, `"normalizer":{"type":"NFC","lowercase":true}`, `"lowercase"`},
		{normalizer, `"normalizer":{"type":"Replace","pattern":{"Regex":" "},"content":"_"}`, `"Regex"`},
		{normalizer, `"normalizer":{"type":"Replace","pattern":{"String":" "},"content":""}`, "one character"},
		{byteLevelPart, `null`, "pre_tokenizer: there is none"},
		{byteLevelPart, `{"type":"Whitespace"}`, `pre_tokenizer: type "Whitespace"`},
		{byteLevelPart, `{"type":"Metaspace"}`, "replacement"},
		{byteLevelPart, `{"type":"Metaspace","replacement":"_","prepend_scheme":"first"}`, `prepend_scheme "first"`},
		{byteLevelPart, `{"type":"Metaspace","replacement":"_","add_prefix_space":false}`, "add_prefix_space"},
		{`"add_prefix_space":false`, `"add_prefix_space":true`, "add_prefix_space"},
		{`"add_prefix_space":false`, `"add_prefix_space":false,"use_regex":false`, "use_regex"},
		{decoder, `"decoder":{"type":"Sequence","decoders":[{"type":"CTC"}]}`, `decoder: type "CTC"`},
		{bpe, `"type":"WordPiece"`, `model: type "WordPiece"`},
		{bpe, `"dropout":0.1`, "dropout"},
		{bpe, `"continuing_subword_prefix":"##"`, "continuing_subword_prefix"},
		{bpe, `"end_of_word_suffix":"</w>"`, "end_of_word_suffix"},
		{bpe, `"byte_fallback":true`, "byte_fallback"},
		{bpe, `"unk_token":"<unk>"`, `unk_token "<unk>"`},
		{bpe, `"sampling":1`, `"sampling"`},
		{`"b":1`, `"b":0`, `"a" and "b" share id 0`},
		{`"b":1`, `"b":1,"b":3`, `duplicate`},
		{`"b":1`, `"b":-1`, `"b" needs an id`},
		{`"b":1`, `"b":4000000`, "2097151"},
		{`"b":1`, "\"\xff\":1", "invalid UTF-8"},
		{`"b":1`, `"` + strings.Repeat("b", 5000) + `":1`, "longer than 4096"},
		{`,"merges":[["a","b"]]`, ``, "merges is missing"},
		{`["a","b"]`, `["b","a"]`, `merges[0]: "ba"`},
		{`["a","b"]`, `["a","b","a"]`, "two tokens"},
		{`["a","b"]`, `["a","b","a",1]`, "two tokens"}, // before the rest is read
		{`["a","b"]`, `"ab"`, "two tokens"},
		{`["a","b"]`, `["a",1]`, "must be a string"},
		{minimalFile, string(edited(t, `"ab":2`, `"ab":3`, `[]`, `[{"content":"x"}]`)), "gaps"},
		{`[]`, `[{"content":"x"},{"id":4}]`, "added_tokens[1] has no content"},
		{`[]`, `[{"content":"x","greedy":true}]`, `"greedy"`},
		{`[]`, `[{"content":"` + strings.Repeat("x", 5000) + `"}]`, "added_tokens"},
	} {
		if _, err := Parse(edited(t, c.old, c.new)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got error %v, want %s", c.new, err, c.want)
		}
	}
}

func TestRepeatedAddedTokenTakesItsLastOptions(t *testing.T) {
	tok := reloaded(t, edited(t, `[]`, `[{"content":"x"},{"content":"y"},{"content":"x","single_word":true}]`))
	if got := tok.Encode("x ax y"); !slices.Equal(got, []int32{3, 0, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestEquivalentFilesGiveTheSameIDs(t *testing.T) {
	indented := jsontext.Value(minimalFile)
	if err := indented.Indent(); err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string][]byte{
		"merges as lines":     edited(t, `["a","b"]`, `"#version: 0.2","a b"`),
		"escapes":             edited(t, `"ab":2`, `"\u0061b":2`),
		"options left empty":  edited(t, `"type":"BPE"`, `"dropout":null,"unk_token":null,"end_of_word_suffix":""`),
		"saved in a training": edited(t, `"1.0"`, `"1.0","truncation":{"max_length":1},"padding":{"pad_id":0}`),
		"indented with CRLF":  []byte(strings.ReplaceAll(string(indented), "\n", "\r\n")),
	} {
		if got := reloaded(t, file).Encode("baba"); !slices.Equal(got, []int32{1, 2, 0}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
