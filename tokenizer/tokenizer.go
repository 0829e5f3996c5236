// Package tokenizer turns text into the ids that Hugging Face's tokenizers library (the reference)
// gives, for the two pipelines that Laya uses: NFC with byte-level BPE, and Metaspace BPE with byte
// fallback. Any other pipeline is refused by name.
//
// [Parse] reads a tokenizer.json. [Tokenizer.MarshalBinary] saves the tables that it built, and
// [FromBinary] uses them in place, so that a program which maps them starts at once.
package tokenizer

import (
	"slices"
	"strings"
	"sync"
)

// A Tokenizer never changes, and is safe for concurrent use.
type Tokenizer struct {
	pipeline
	vocabulary vocabulary
	merges     mergeTable

	// The rest is derived by prepare.
	size                       int
	singleBytes, fallbackBytes [256]int32
	raw, normalized            matcher // the added tokens that match before and after the normaliser
	addedIDs                   map[string]int32
	addedTexts                 map[int32]string
}

// An encoder is the state of one call to Encode.
type encoder struct {
	*Tokenizer
	ids   []int32
	pairs [shortWord]merge
	links []link
	queue minHeap
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Scratch memory that grew for a text longer than this is not kept.
const pooledTextBytes = 64 << 10

// Encode returns the ids of text, which should be valid UTF-8 and under 512 MB. The file's
// post-processor, truncation and padding are not applied.
func (t *Tokenizer) Encode(text string) []int32 {
	e := encoders.Get().(*encoder)
	e.Tokenizer, e.ids = t, e.ids[:0]
	e.split(text, &t.raw, (*encoder).appendRaw)
	if len(text) > pooledTextBytes {
		return e.ids
	}
	ids := slices.Clone(e.ids)
	e.Tokenizer = nil
	encoders.Put(e)
	return ids
}

func (e *encoder) appendRaw(text string) {
	e.split(e.normalize(text), &e.normalized, (*encoder).appendNormalized)
}

func (e *encoder) appendNormalized(text string) {
	if !e.ByteLevel {
		e.appendMetaspaced(text)
		return
	}
	for text != "" {
		n := byteLevelWord(text)
		e.appendWord(text[:n])
		text = text[n:]
	}
}

func (e *encoder) appendMetaspaced(text string) {
	mark := e.Metaspace.Mark
	text = strings.ReplaceAll(text, " ", mark)
	if e.Metaspace.Prepend && !strings.HasPrefix(text, mark) {
		text = mark + text
	}
	for e.Metaspace.Split {
		n := strings.Index(text[1:], mark) + 1
		if n == 0 {
			break
		}
		e.appendWord(text[:n])
		text = text[n:]
	}
	e.appendWord(text)
}

// ID returns the id of a token as tokenizer.json spells it.
func (t *Tokenizer) ID(token string) (int32, bool) {
	if id, ok := t.addedIDs[token]; ok {
		return id, true
	}
	id := t.vocabulary.find(t.tableKey(token))
	return max(id, 0), id != noToken
}

// Size returns the highest id plus one.
func (t *Tokenizer) Size() int { return t.size }

// tableKey returns a token of the file's as the vocabulary table holds it.
func (t *Tokenizer) tableKey(token string) (text string, literal bool) {
	if t.ByteLevel {
		return unspell(token)
	}
	return token, false
}

// prepare derives the small tables, which are quicker to build than they would be to check.
func (t *Tokenizer) prepare() {
	t.size = t.vocabulary.size()
	t.merges.ids = t.size
	for b := range t.singleBytes {
		t.singleBytes[b] = t.vocabulary.find(string([]byte{byte(b)}), false)
		if t.fallbackBytes[b] = noToken; t.ByteFallback {
			t.fallbackBytes[b] = t.vocabulary.find(fallbackToken(b), false)
		}
	}
	t.addedIDs, t.addedTexts = make(map[string]int32, len(t.Added)), make(map[int32]string, len(t.Added))
	for i := range t.Added {
		token := &t.Added[i]
		text, m := token.Content, &t.raw
		if token.Normalized {
			text, m = t.normalize(text), &t.normalized
		}
		m.add(text, token)
		t.addedIDs[token.Content], t.addedTexts[token.ID] = token.ID, text
		t.size = max(t.size, int(token.ID)+1)
	}
}
