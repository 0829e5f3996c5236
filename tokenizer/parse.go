package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxFileBytes   = 256 << 20
	maxIDs         = 1 << idBits
	maxMerges      = 1 << 23
	maxTokenBytes  = 4096
	maxAddedTokens = 1 << 16
	maxAddedBytes  = 4 << 20 // of them all: matching them takes a node for each byte
	maxPartBytes   = 64 << 10
	maxDecoders    = 16
)

type file struct {
	Version      string    `json:"version"`
	AddedTokens  addedList `json:"added_tokens"`
	Normalizer   *part     `json:"normalizer"`
	PreTokenizer *part     `json:"pre_tokenizer"`
	Decoder      *part     `json:"decoder"`
	Model        model     `json:"model"`

	// Laya assembles and cuts its sequences itself, whatever these say.
	PostProcessor jsontext.Value `json:"post_processor"`
	Truncation    jsontext.Value `json:"truncation"`
	Padding       jsontext.Value `json:"padding"`
}

type model struct {
	Type         string    `json:"type"`
	Dropout      float64   `json:"dropout"`
	Unknown      *string   `json:"unk_token"`
	Prefix       string    `json:"continuing_subword_prefix"`
	Suffix       string    `json:"end_of_word_suffix"`
	FuseUnknown  bool      `json:"fuse_unk"`
	ByteFallback bool      `json:"byte_fallback"`
	IgnoreMerges bool      `json:"ignore_merges"`
	Vocab        vocabList `json:"vocab"`
	Merges       mergeList `json:"merges"`
}

// Parse reads a tokenizer.json, as UTF-8 with no byte-order mark. It keeps no reference to data.
// Errors name the place in the file, and leave the file's name to the caller.
func Parse(data []byte) (*Tokenizer, error) {
	f, err := readFile(data)
	if err != nil {
		return nil, err
	}
	t := new(Tokenizer)
	if err := t.readNormalizer(f.Normalizer); err != nil {
		return nil, fmt.Errorf("normalizer: %w", err)
	}
	if err := t.readPreTokenizer(f.PreTokenizer); err != nil {
		return nil, fmt.Errorf("pre_tokenizer: %w", err)
	}
	if err := t.readDecoder(f.Decoder); err != nil {
		return nil, fmt.Errorf("decoder: %w", err)
	}
	if err := t.build(f); err != nil {
		return nil, err
	}
	return t, nil
}

func readFile(data []byte) (*file, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file has %d bytes; the limit is %d", len(data), maxFileBytes)
	}
	f := new(file)
	err := json.Unmarshal(data, f, json.RejectUnknownMembers(true))
	if err != nil {
		// Another kind of model fails on its own fields, but its type is the cause to report.
		var outline struct {
			Model part `json:"model"`
		}
		if json.Unmarshal(data, &outline) == nil {
			f.Model.Type = outline.Model.Type
		}
	}
	switch m := &f.Model; {
	case m.Type != "" && m.Type != "BPE":
		return nil, fmt.Errorf("model: type %.40q is not supported", m.Type)
	case err != nil:
		return nil, err
	case f.Version != "" && f.Version != "1.0":
		return nil, fmt.Errorf("version %.40q is not supported", f.Version)
	case len(m.Vocab.ids) == 0:
		return nil, errors.New("model: vocab is missing or empty")
	case !m.Merges.present:
		return nil, errors.New("model: merges is missing")
	case m.Dropout != 0:
		return nil, errors.New("model: dropout is not supported")
	case m.Prefix != "":
		return nil, errors.New("model: continuing_subword_prefix is not supported")
	case m.Suffix != "":
		return nil, errors.New("model: end_of_word_suffix is not supported")
	}
	return f, nil
}

// A tokenList holds a million strings end to end, in a few allocations.
type tokenList struct {
	text    strings.Builder
	ends    []int32
	scratch []byte
}

// join returns the strings from first up to last as one.
func (l *tokenList) join(first, last int) string {
	start := int32(0)
	if first > 0 {
		start = l.ends[first-1]
	}
	return l.text.String()[start:l.ends[last]]
}

func (l *tokenList) at(i int) string { return l.join(i, i) }

func (l *tokenList) add(token []byte) {
	l.text.Grow(len(token)) // doubles, where Write would grow by a quarter
	l.text.Write(token)
	l.ends = append(l.ends, int32(l.text.Len()))
}

// readString returns the next string, which is valid until the next call.
func (l *tokenList) readString(d *jsontext.Decoder) ([]byte, error) {
	value, err := d.ReadValue()
	switch {
	case err != nil:
		return nil, err
	case value.Kind() != '"':
		return nil, errors.New("a token must be a string")
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1], nil
	}
	l.scratch, err = jsontext.AppendUnquote(l.scratch[:0], value)
	return l.scratch, err
}

// readEach reads an object or array, calling item until it closes.
func readEach(d *jsontext.Decoder, open, closing jsontext.Kind, item func() error) error {
	if token, err := d.ReadToken(); err != nil {
		return err
	} else if token.Kind() != open {
		return fmt.Errorf("expected %q", rune(open))
	}
	for d.PeekKind() != closing {
		if err := item(); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

type addedList []addedToken

// UnmarshalJSONFrom reads added_tokens.
func (l *addedList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == 'n' {
		return d.SkipValue()
	}
	size := 0
	return readEach(d, '[', ']', func() error {
		var token addedToken
		if err := json.UnmarshalDecode(d, &token); err != nil {
			return err
		}
		if *l, size = append(*l, token), size+len(token.Content); len(*l) > maxAddedTokens || size > maxAddedBytes {
			return fmt.Errorf("over the limit of %d added tokens, or of %d bytes in them", maxAddedTokens, maxAddedBytes)
		}
		return nil
	})
}

type vocabList struct {
	tokens tokenList
	ids    []int32
}

// UnmarshalJSONFrom reads model.vocab.
func (v *vocabList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return readEach(d, '{', '}', func() error {
		token, err := v.tokens.readString(d)
		if err != nil {
			return err
		}
		v.tokens.add(token)
		value, err := d.ReadValue()
		if err != nil {
			return err
		}
		id, err := strconv.ParseUint(string(value), 10, idBits)
		if err != nil || len(v.ids) == maxIDs {
			return fmt.Errorf("%.40q needs an id of its own, from 0 to %d", v.tokens.at(len(v.ids)), maxIDs-1)
		}
		v.ids = append(v.ids, int32(id))
		return nil
	})
}

type mergeList struct {
	tokens  tokenList // left, right, left, right...
	present bool
}

// UnmarshalJSONFrom reads model.merges, each spelled ["a", "b"] or "a b".
func (m *mergeList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	m.present = true
	return readEach(d, '[', ']', func() error {
		before, read := len(m.tokens.ends), m.readPair
		if d.PeekKind() != '[' {
			read = m.readLine
		}
		switch err := read(d); {
		case err != nil:
			return err
		case before == 2*maxMerges:
			return fmt.Errorf("more than %d merges", maxMerges)
		}
		return nil
	})
}

var errNotAPair = errors.New("a merge must be two tokens")

func (m *mergeList) readPair(d *jsontext.Decoder) error {
	want := len(m.tokens.ends) + 2
	err := readEach(d, '[', ']', func() error {
		if len(m.tokens.ends) == want {
			return errNotAPair
		}
		token, err := m.tokens.readString(d)
		m.tokens.add(token)
		return err
	})
	if err == nil && len(m.tokens.ends) != want {
		return errNotAPair
	}
	return err
}

func (m *mergeList) readLine(d *jsontext.Decoder) error {
	line, err := m.tokens.readString(d)
	if err != nil || bytes.HasPrefix(line, []byte("#version")) {
		return err
	}
	left, right, found := bytes.Cut(line, []byte(" "))
	if !found || bytes.IndexByte(right, ' ') >= 0 {
		return errNotAPair
	}
	m.tokens.add(left)
	m.tokens.add(right)
	return nil
}
