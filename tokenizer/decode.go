package tokenizer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Decode returns the text of ids as the file's decoder gives it. Special tokens are kept, ids that
// have no token are skipped, and bytes that are not UTF-8 become U+FFFD.
func (t *Tokenizer) Decode(ids []int32) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if token := t.token(id); token != "" {
			tokens = append(tokens, token)
		}
	}
	if !t.HasDecoder {
		return strings.Join(tokens, " ")
	}
	for _, step := range t.Decoder {
		tokens = step.apply(tokens)
	}
	return strings.Join(tokens, "")
}

// token returns the file's spelling of id.
func (t *Tokenizer) token(id int32) string {
	if text, ok := t.addedTexts[id]; ok {
		return text
	}
	text := string(t.vocabulary.text(id))
	if t.ByteLevel && t.vocabulary.find(text, false) == id {
		return spell(text)
	}
	return text
}

// A decoderStep is one of the file's decoders. Replace and Metaspace turn From into To.
type decoderStep struct {
	Type        string
	From, To    string
	DropInFirst bool // the first token loses From instead
}

func (s decoderStep) apply(tokens []string) []string {
	switch s.Type {
	case "ByteLevel":
		for i := range tokens {
			tokens[i], _ = unspell(tokens[i])
		}
		// This decoder replaces ill-formed sequences as the reference does, and has no errors.
		text, _ := unicode.UTF8.NewDecoder().String(strings.Join(tokens, ""))
		return []string{text}
	case "ByteFallback":
		return joinFallbackBytes(tokens)
	case "Fuse":
		return []string{strings.Join(tokens, "")}
	}
	for i := range tokens {
		to := s.To
		if i == 0 && s.DropInFirst {
			to = ""
		}
		tokens[i] = strings.ReplaceAll(tokens[i], s.From, to)
	}
	return tokens
}

func fallbackToken(b int) string { return fmt.Sprintf("<0x%02X>", b) }

func fallbackByte(token string) (byte, bool) {
	if len(token) != len("<0x00>") || !strings.HasPrefix(token, "<0x") || token[5] != '>' {
		return 0, false
	}
	b, err := strconv.ParseUint(token[3:5], 16, 8)
	return byte(b), err == nil
}

// joinFallbackBytes turns each run of <0xNN> tokens into its text, or into a U+FFFD for each byte.
func joinFallbackBytes(tokens []string) []string {
	out := tokens[:0]
	var run []byte
	flush := func() {
		if len(run) > 0 && utf8.Valid(run) {
			out = append(out, string(run))
		} else {
			for range run {
				out = append(out, string(utf8.RuneError))
			}
		}
		run = run[:0]
	}
	for _, token := range tokens {
		if b, ok := fallbackByte(token); ok {
			run = append(run, b)
			continue
		}
		flush()
		out = append(out, token)
	}
	flush()
	return out
}
