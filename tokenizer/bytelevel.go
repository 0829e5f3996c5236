package tokenizer

import "strings"

// A ByteLevel vocabulary spells each byte as one printable character. Our tables hold the bytes
// themselves, so that Encode looks text up as it stands.
var charOfByte, byteOfChar = byteAlphabet()

func byteAlphabet() (chars [256]rune, bytes []int16) {
	bytes = make([]int16, 256)
	for b := range chars {
		if b > ' ' && b < 0x7f || b > 0xa0 && b != 0xad {
			chars[b], bytes[b] = rune(b), int16(b)
			continue
		}
		chars[b], bytes[b] = rune(len(bytes)), -1
		bytes = append(bytes, int16(b))
	}
	return chars, bytes
}

// unspell returns the bytes that token spells. A token with a character outside the alphabet
// spells nothing: it comes back as it is, and is literal.
func unspell(token string) (text string, literal bool) {
	out := make([]byte, 0, 32)
	for _, r := range token {
		if int(r) >= len(byteOfChar) || byteOfChar[r] < 0 {
			return token, true
		}
		out = append(out, byte(byteOfChar[r]))
	}
	return string(out), false
}

func spell(text string) string {
	var token strings.Builder
	for i := range len(text) {
		token.WriteRune(charOfByte[text[i]])
	}
	return token.String()
}

var contractions = [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// byteLevelWord returns the length of the first word of s, which is not empty, under the pattern
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func byteLevelWord(s string) int {
	if s[0] == '\'' {
		for _, contraction := range contractions {
			if strings.HasPrefix(s, contraction) {
				return len(contraction)
			}
		}
	}
	start := 0
	if s[0] == ' ' && len(s) > 1 {
		start = 1
	}
	p, size := firstChar(s[start:])
	end := start + size
	end += span(s[end:], splitClass, p&splitClass)
	if p&splitClass == classSpace && end < len(s) {
		// The last of several spaces is left for the word that follows.
		if _, last := lastChar(s[:end]); last < end {
			return end - last
		}
	}
	return end
}
