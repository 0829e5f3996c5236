package tokenizer

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// pipeline is all of a tokenizer but its two large tables. The binary form holds it as JSON.
type pipeline struct {
	NFC                    bool
	ReplaceFrom, ReplaceTo string

	ByteLevel bool // or else Metaspace
	Metaspace metaspace

	Unknown                   int32
	FuseUnknown, ByteFallback bool

	Added []addedToken

	HasDecoder bool
	Decoder    []decoderStep
}

type metaspace struct {
	Mark           string
	Prepend, Split bool
}

func (p *pipeline) normalize(text string) string {
	switch {
	case p.NFC:
		return nfc(text)
	case p.ReplaceFrom != "":
		return strings.ReplaceAll(text, p.ReplaceFrom, p.ReplaceTo)
	}
	return text
}

// A part is a normalizer, pre-tokenizer or decoder in tokenizer.json; nil if there is none.
type part struct {
	Type    string         `json:"type"`
	Options jsontext.Value `json:",embed"` //nolint:staticcheck // The linter predates this option.
}

func (p *part) unsupported() error { return fmt.Errorf("type %.40q is not supported", p.Type) }

// readOptions fills the struct that into points to, and refuses any option that it lacks.
func (p *part) readOptions(into any) error {
	if len(p.Options) == 0 {
		return nil
	} else if len(p.Options) > maxPartBytes {
		return fmt.Errorf("%s: its options are over the limit of %d bytes", p.Type, maxPartBytes)
	}
	if err := json.Unmarshal(p.Options, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s: %w", p.Type, err)
	}
	return nil
}

func isOneChar(s string) bool { return utf8.RuneCountInString(s) == 1 }

func (p *part) readReplace() (from, to string, err error) {
	var options struct {
		Pattern struct{ String string } `json:"pattern"`
		Content string                  `json:"content"`
	}
	if err := p.readOptions(&options); err != nil {
		return "", "", err
	}
	if !isOneChar(options.Pattern.String) || !isOneChar(options.Content) {
		return "", "", errors.New("the pattern and content of Replace must be one character each")
	}
	return options.Pattern.String, options.Content, nil
}

func (p *part) readMetaspace() (metaspace, error) {
	var options struct {
		Replacement    string `json:"replacement"`
		PrependScheme  string `json:"prepend_scheme"`
		Split          *bool  `json:"split"`
		AddPrefixSpace *bool  `json:"add_prefix_space"` // older files have these two
		StrRep         string `json:"str_rep"`
	}
	options.PrependScheme = "always"
	if err := p.readOptions(&options); err != nil {
		return metaspace{}, err
	}
	prepend := options.PrependScheme == "always"
	switch {
	case !isOneChar(options.Replacement):
		return metaspace{}, errors.New("the replacement of Metaspace must be one character")
	case !prepend && options.PrependScheme != "never":
		return metaspace{}, fmt.Errorf("prepend_scheme %.40q is not supported", options.PrependScheme)
	case prepend && isFalse(options.AddPrefixSpace):
		return metaspace{}, errors.New(`add_prefix_space false needs prepend_scheme "never"`)
	}
	return metaspace{Mark: options.Replacement, Prepend: prepend, Split: !isFalse(options.Split)}, nil
}

func isFalse(option *bool) bool { return option != nil && !*option }

type byteLevelOptions struct {
	AddPrefixSpace *bool `json:"add_prefix_space"`
	TrimOffsets    bool  `json:"trim_offsets"` // no effect on ids
	UseRegex       *bool `json:"use_regex"`
}

func (p *pipeline) readNormalizer(normalizer *part) (err error) {
	switch {
	case normalizer == nil:
		return nil
	case normalizer.Type == "NFC":
		p.NFC = true
		return normalizer.readOptions(&struct{}{})
	case normalizer.Type == "Replace":
		p.ReplaceFrom, p.ReplaceTo, err = normalizer.readReplace()
		return err
	}
	return normalizer.unsupported()
}

func (p *pipeline) readPreTokenizer(splitter *part) (err error) {
	switch {
	case splitter == nil:
		return errors.New("there is none; ByteLevel or Metaspace is needed")
	case splitter.Type == "Metaspace":
		p.Metaspace, err = splitter.readMetaspace()
		return err
	case splitter.Type != "ByteLevel":
		return splitter.unsupported()
	}
	p.ByteLevel = true
	var options byteLevelOptions
	switch err := splitter.readOptions(&options); {
	case err != nil:
		return err
	case !isFalse(options.AddPrefixSpace):
		return errors.New("add_prefix_space of ByteLevel must be false")
	case isFalse(options.UseRegex):
		return errors.New("use_regex of ByteLevel must be true")
	}
	return nil
}

func (p *pipeline) readDecoder(decoder *part) error {
	if decoder == nil {
		return nil
	}
	p.HasDecoder = true
	sequence := struct {
		Decoders []part `json:"decoders"`
	}{}
	if decoder.Type != "Sequence" {
		sequence.Decoders = []part{*decoder}
	} else if err := decoder.readOptions(&sequence); err != nil {
		return err
	}
	for _, decoder := range sequence.Decoders {
		step, err := decoder.readDecoderStep()
		if err != nil {
			return err
		}
		p.Decoder = append(p.Decoder, step)
	}
	return nil
}

func (p *part) readDecoderStep() (step decoderStep, err error) {
	switch step.Type = p.Type; p.Type {
	case "ByteLevel":
		err = p.readOptions(&byteLevelOptions{})
	case "ByteFallback", "Fuse":
		err = p.readOptions(&struct{}{})
	case "Replace":
		step.From, step.To, err = p.readReplace()
	case "Metaspace":
		var m metaspace
		m, err = p.readMetaspace()
		step.From, step.To, step.DropInFirst = m.Mark, " ", m.Prepend
	default:
		err = p.unsupported()
	}
	return step, err
}

// check holds a pipeline, from either form, to what Encode and Decode rely on.
func (p *pipeline) check(vocabularySize int) error {
	for _, token := range p.Added {
		if token.Content == "" || len(token.Content) > maxTokenBytes || uint32(token.ID) >= maxIDs {
			return fmt.Errorf("added_tokens: %.40q needs 1 to %d bytes and an id below %d", token.Content, maxTokenBytes, maxIDs)
		}
	}
	for _, step := range p.Decoder {
		if step.To != "" && !isOneChar(step.To) || (step.From == "") != (step.To == "") {
			return errors.New("decoder: a replacement is not one character")
		}
	}
	switch {
	case len(p.Decoder) > maxDecoders:
		return fmt.Errorf("decoder: more than %d steps", maxDecoders)
	case p.ReplaceFrom != "" && !isOneChar(p.ReplaceTo), !p.ByteLevel && !isOneChar(p.Metaspace.Mark):
		return errors.New("a replacement is not one character")
	case p.Unknown < noToken || int(p.Unknown) >= vocabularySize:
		return errors.New("model: unk_token is outside the vocabulary")
	case p.ByteLevel && p.ByteFallback:
		return errors.New("model: byte_fallback is not supported with ByteLevel")
	}
	return nil
}
