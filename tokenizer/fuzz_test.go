package tokenizer

import (
	"bytes"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"
)

// smallFiles returns tokenizers of a few dozen tokens, which between them have every option.
func smallFiles(tb testing.TB) [][]byte {
	files := [][]byte{[]byte(minimalFile)}
	for line := range bytes.Lines(must(os.ReadFile("testdata/random.jsonl"))(tb)) {
		if file, ok := bytes.CutPrefix(line, []byte(`{"tokenizer":`)); ok && len(files) < 24 {
			files = append(files, bytes.TrimSuffix(file, []byte("}\n")))
		}
	}
	return files
}

func FuzzParse(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file, probeText)
	}
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		tok, err := Parse(file)
		if err != nil {
			return
		}
		var plain struct {
			Model struct {
				Vocab map[string]int32 `json:"vocab"`
			} `json:"model"`
		}
		if err := json.Unmarshal(file, &plain); err != nil {
			t.Fatalf("accepted what a plain reading refuses: %v", err)
		}
		again := must(FromBinary(must(tok.MarshalBinary())(t)))(t)
		for token, want := range plain.Model.Vocab {
			if got, ok := again.ID(token); !ok || got != want {
				t.Fatalf("%+q has id %d, %v; the file gives it %d", token, got, ok, want)
			}
		}
		for _, added := range tok.Added {
			text += added.Content + " "
		}
		checkIDsInRange(t, tok, text)
		ids := tok.Encode(text)
		if got := again.Encode(text); !slices.Equal(got, ids) || again.Decode(ids) != tok.Decode(ids) {
			t.Errorf("the binary form gives %v, the parsed one %v", got, ids)
		}
	})
}

// withoutShortcuts returns a copy that merges every word from its characters.
func withoutShortcuts(tb testing.TB, tok *Tokenizer) *Tokenizer {
	slow := must(FromBinary(must(tok.MarshalBinary())(tb)))(tb)
	for slot := range slices.Chunk(slow.vocabulary.slots, vocabularySlot) {
		le.PutUint32(slot[8:], le.Uint32(slot[8:])&^slotWhole)
	}
	return slow
}

func FuzzEncode(f *testing.F) {
	english, multilingual := load(f, smallFile("english")), load(f, smallFile("multilingual"))
	slow := map[*Tokenizer]*Tokenizer{english: withoutShortcuts(f, english), multilingual: withoutShortcuts(f, multilingual)}
	var others []*Tokenizer
	for _, file := range smallFiles(f) {
		others = append(others, reloaded(f, file))
	}
	for _, seed := range append(strings.Split(sentences(f), "\n"), "a  [MASK]\n\n<mask>", "e\u0301\u0323\u1100\u1161\u11a8", "\xff\xe2\x96",
		"it's we'LL 12345 \u2003\r\n x", "\u0f73\u0344\u212b\U0001d15e", "\U0001f469\u200d\U0001f52c\ufe0f", strings.Repeat("the", 40)) {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, text string, other uint8) {
		checkIDsInRange(t, others[int(other)%len(others)], text)
		for fast, slow := range slow {
			checkIDsInRange(t, fast, text)
			if got, want := fast.Encode(text), slow.Encode(text); !slices.Equal(got, want) {
				t.Errorf("%+q gives %v, but %v when every word is merged", text, got, want)
			}
		}
		if utf8.ValidString(text) {
			checkNFC(t, text)
			checkRoundTrips(t, english, multilingual, text)
		}
	})
}

func checkNFC(t *testing.T, text string) {
	composed := nfc(text)
	if again := nfc(composed); again != composed {
		t.Errorf("NFC turned its own %+q into %+q", composed, again)
	}
	// x/text breaks up a run of more than 30 marks with U+034F.
	if want := norm.NFD.String(text); !strings.Contains(want, "\u034f") && norm.NFD.String(composed) != want {
		t.Errorf("NFC turned %+q into %+q, which is not equivalent", text, composed)
	}
}

func checkRoundTrips(t *testing.T, english, multilingual *Tokenizer, text string) {
	hasAdded := func(tok *Tokenizer) bool {
		return slices.ContainsFunc(tok.Added, func(a addedToken) bool { return strings.Contains(text, a.Content) })
	}
	if got, want := english.Decode(english.Encode(text)), nfc(text); got != want && !strings.Contains(text, "[MASK]") {
		t.Errorf("%+q came back as %+q", want, got)
	}
	want := strings.ReplaceAll(text, multilingual.Metaspace.Mark, " ")
	if got := multilingual.Decode(multilingual.Encode(text)); got != want && got != " "+want && !hasAdded(multilingual) {
		t.Errorf("%+q came back as %+q", want, got)
	}
}

// FuzzFromBinary writes the header for its sections, since no mutation would get past their lengths and checksum.
func FuzzFromBinary(f *testing.F) {
	for _, file := range smallFiles(f)[:8] {
		tok := reloaded(f, file)
		f.Add(must(json.Marshal(&tok.pipeline))(f), tok.vocabulary.slots, tok.vocabulary.ends, tok.vocabulary.texts, tok.merges.slots, probeText)
	}
	f.Fuzz(func(t *testing.T, pipeline, slots, ends, texts, merges []byte, text string) {
		sections := [][]byte{pipeline, slots, ends, texts, merges}
		data := le.AppendUint32(le.AppendUint32([]byte(magic), BinaryFormat), crc32.ChecksumIEEE(pipeline))
		for _, section := range sections {
			data = le.AppendUint32(data, uint32(len(section)))
		}
		for _, section := range sections {
			data = slices.Concat(data, make([]byte, padding(len(data))), section)
		}
		for _, data := range [][]byte{data, slices.Concat(data[:lengthsAt], texts)} {
			if tok, err := FromBinary(data); err == nil {
				checkIDsInRange(t, tok, text)
			}
		}
	})
}
