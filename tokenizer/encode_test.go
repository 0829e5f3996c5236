package tokenizer

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func sentences(tb testing.TB) string { return string(must(os.ReadFile("testdata/sentences.txt"))(tb)) }

// hugeTexts would each take hours if any stage were quadratic.
func hugeTexts() map[string]string {
	fill := func(s string) string { return strings.Repeat(s, 1<<20/len(s)) }
	return map[string]string{
		"word":   fill("theorder"),
		"spaces": fill(" "),
		"blanks": fill("\u2003\r") + "x",
		"marks":  "x" + fill("\u0301\u0323"),
	}
}

func TestMegabyteRunsSurviveARoundTrip(t *testing.T) {
	english, multilingual := load(t, smallFile("english")), load(t, smallFile("multilingual"))
	for name, text := range hugeTexts() {
		if got := multilingual.Decode(multilingual.Encode(text)); got != text && got != " "+text {
			t.Errorf("multilingual changed the %s", name)
		}
		want := text
		if name == "marks" { // sorted by class, with nothing inserted
			want = "x" + strings.Repeat("\u0323", len(text)/4) + strings.Repeat("\u0301", len(text)/4)
		}
		if english.Decode(english.Encode(text)) != want {
			t.Errorf("english changed the %s", name)
		}
	}
}

func TestStrippingTokensCrossAMegabyteOfSpaces(t *testing.T) {
	tok := reloaded(t, edited(t, `"added_tokens":[]`, `"added_tokens":[{"content":" ","lstrip":true,"rstrip":true}]`))
	if got := tok.Encode("a" + hugeTexts()["spaces"] + "b"); !slices.Equal(got, []int32{0, 3, 1}) {
		t.Errorf("got %d ids, want a, one space and b", len(got))
	}
}

func TestHeapAndScanMergeAlike(t *testing.T) {
	e := encoder{Tokenizer: load(t, smallFile("english"))}
	rapid.Check(t, func(t *rapid.T) {
		e.ids = nil
		e.appendSymbols(rapid.StringMatching(`[theanirs ]{1,64}`).Draw(t, "word"))
		scanned, heaped := e.ids, slices.Clone(e.ids)
		scanned, heaped = scanned[:e.mergeByScan(scanned)], heaped[:e.mergeByHeap(heaped)]
		if !slices.Equal(scanned, heaped) {
			t.Fatalf("scan %v, heap %v", scanned, heaped)
		}
	})
}

func TestNFCAgreesWithXTextOnOldCharacters(t *testing.T) {
	old := rapid.StringMatching(`[aeouAU\x{c0}-\x{17f}\x{300}-\x{345}\x{1e00}-\x{1ef9}\x{2126}\x{212b}]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		text := old.Draw(t, "text")
		if got, want := nfc(text), norm.NFC.String(text); got != want {
			t.Fatalf("got %+q, want %+q", got, want)
		}
	})
}

func TestConcurrentCallsShareNothing(t *testing.T) {
	var group sync.WaitGroup
	for _, name := range pipelines {
		tok := load(t, smallFile(name))
		for text := range strings.Lines(sentences(t)) {
			want := slices.Clone(tok.Encode(text))
			group.Go(func() {
				first := tok.Encode(text)
				for range 20 {
					tok.Encode("another text")
				}
				if !slices.Equal(first, want) {
					t.Errorf("%s: %q gave %v, want %v", name, text, first, want)
				}
			})
		}
	}
	group.Wait()
}

func TestWordsAllocateNothing(t *testing.T) {
	for _, name := range pipelines {
		e, text := encoder{Tokenizer: load(t, smallFile(name))}, strings.Repeat(sentences(t), 10)
		allocations := testing.AllocsPerRun(3, func() {
			e.ids = e.ids[:0]
			e.appendRaw(text)
		})
		if allocations > 2 {
			t.Errorf("%s: %v allocations for %d tokens", name, allocations, len(e.ids))
		}
	}
}

func TestIDAndSizeFollowTheFile(t *testing.T) {
	tok := reloaded(t, edited(t,
		`"ab":2`, `"ab":2,"Ġ":3," ":4`,
		`"added_tokens":[]`, `"added_tokens":[{"id":5,"content":"[CLS]"},{"id":1,"content":"b"}]`))
	for token, want := range map[string]int32{"a": 0, "b": 1, "ab": 2, "Ġ": 3, " ": 4, "[CLS]": 5} {
		if id, ok := tok.ID(token); !ok || id != want {
			t.Errorf("ID(%q) = %d, %v; want %d", token, id, ok, want)
		}
	}
	if id, ok := tok.ID("[SEP]"); ok {
		t.Errorf("an absent token has id %d", id)
	}
	if tok.Size() != 6 {
		t.Errorf("Size = %d, want 6", tok.Size())
	}
}

func TestDecodeSkipsUnknownIDsAndReplacesCutCharacters(t *testing.T) {
	for name, want := range map[string]string{"english": "\ufffd", "multilingual": " \ufffd\ufffd\ufffd"} {
		tok := load(t, smallFile(name))
		ids := tok.Encode("\U0001f9ec")
		ids[len(ids)-1] = int32(tok.Size())
		if got := tok.Decode(append(ids, -1)); got != want {
			t.Errorf("%s: got %+q, want %+q", name, got, want)
		}
	}
}

func checkIDsInRange(t *testing.T, tok *Tokenizer, text string) {
	t.Helper()
	ids := tok.Encode(text)
	for _, id := range ids {
		if id < 0 || int(id) >= tok.Size() {
			t.Fatalf("%+q gave id %d, with Size %d", text, id, tok.Size())
		}
	}
	tok.Decode(ids)
}
