package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/testenv"
)

// endless repeats a text for ever.
type endless struct {
	text []byte
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func forever(start, text string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: bytes.Repeat([]byte(text), 1+65536/len(text))})
}

// list joins n items, each made from its number.
func list(n int, format string) string {
	var items strings.Builder
	for i := range n {
		items.WriteString("," + strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return items.String()[1:]
}

// padded is a text of exactly this size, with spaces at its end.
func padded(text string, size int) io.Reader {
	return io.LimitReader(forever(text, " "), int64(size))
}

// capped runs the command with 1 GiB of memory to write to. It must fail with the words, or succeed if there are none.
func capped(t *testing.T, stdin io.Reader, args []string, words string) {
	t.Helper()
	if testing.Short() {
		t.Skip("the race detector needs more memory than the cap")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // only so that a loop with no end is reported
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", `ulimit -d 1048576 && exec "$0" "$@"`, os.Args[0]}, args...)...)
	cmd.Env = append(os.Environ(), "LAYA_TEST_AS_COMMAND=1", "GOMAXPROCS=2", "LAYA_CACHE="+t.TempDir())
	var said bytes.Buffer
	cmd.Stdin, cmd.Stderr = stdin, &said
	err := cmd.Run()
	if status := cmd.ProcessState.ExitCode(); status != min(len(words), 1) || !strings.Contains(said.String(), words) || said.Len() > 4096 {
		t.Errorf("%v: %.600s\nwant %q", err, &said, words)
	}
}

func onModel(dir, args string) []string {
	return append(strings.Fields(args), "--model", dir, "--precision", "exact", "--threads", "1")
}

// The limits of docs/limits.md: at each, just past it, and far past it.
func TestInputsAreHeldToTheirLimitsUnderAMemoryCap(t *testing.T) {
	const (
		noul    = `{"type": "noul", "instructions": "?"}`
		ask     = `"questions": {"q": ` + noul + `}`
		boolean = `{"properties": {"q": {"type": "boolean"}}}`
		mebi    = 1 << 20
	)
	questions := filepath.Join(t.TempDir(), "questions.json")
	write(questions, `{"q": `+noul+`}`)
	many := filepath.Join(t.TempDir(), "many.json")
	write(many, "{"+list(10, `"q#": `+noul)+"}")
	run := func(args string) []string {
		return onModel(testenv.Testdata("multilingual"), strings.Replace(args, "QUESTIONS", "-q "+questions, 1))
	}
	schema, predict, lines, table := []string{"schema", "-"}, run("predict -i -"), run("decide QUESTIONS -i -"), run("decide QUESTIONS -i - -c a0")
	verify := []string{"verify", "-i", "-", "--model", testenv.Testdata("multilingual")}
	text := func(format string, args ...any) io.Reader { return strings.NewReader(fmt.Sprintf(format, args...)) }
	nested := func(n int) io.Reader {
		return text(`{"state": %s%s, %s}`, strings.Repeat("[", n-1), strings.Repeat("]", n-1), ask)
	}
	values := func(n int) io.Reader {
		return text(`{"state": "", "questions": {}, "x": [0%s]}`, strings.Repeat(",0", n-5))
	}
	batch := func(states, questions int) io.Reader {
		return text(`{"states": [%s], "questions": {%s}}`, list(states, `""`), list(questions, `"q#": `+noul))
	}
	options := func(n int) io.Reader {
		return text(`{"state": "", "tournament": true, "questions": {"q": {"type": "choice", "instructions": "?", "criteria": [%s]}}}`, list(n, "#"))
	}
	references := func(n int, each string) io.Reader {
		definitions := `"d0": {"type": "boolean"}`
		for i := range n {
			definitions += fmt.Sprintf(`, "d%d": `, i+1) + strings.ReplaceAll(each, "REF", fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i))
		}
		return text(`{"properties": {"p": {"$ref": "#/$defs/d%d"}}, "$defs": {%s}}`, n, definitions)
	}
	for name, c := range map[string]struct {
		args  []string
		stdin io.Reader
		words string
	}{
		"largest schema":        {schema, padded(boolean, 4*mebi), ""},
		"larger schema":         {schema, padded(boolean, 4*mebi+1), "over the limit of 4194304 bytes"},
		"endless schema":        {[]string{"schema", "/dev/zero"}, nil, "over the limit of 4194304 bytes"},
		"most properties":       {schema, text(`{"properties": {%s}}`, list(32, `"p#": {"enum": [`+list(32, "#")+`]}`)), ""},
		"more properties":       {schema, text(`{"properties": {%s}}`, list(33, `"p#": {}`)), "33 properties are over the limit of 32"},
		"more enum values":      {schema, text(`{"properties": {"p": {"enum": [%s]}}}`, list(33, "#")), "33 enum values are over the limit of 32"},
		"widest range":          {schema, text(`{"properties": {"p": {"type": "integer", "minimum": %d, "maximum": %d}}}`, int64(-1<<63), int64(1<<63-1)), "limit of 10 levels"},
		"most references":       {schema, references(30, "REF"), ""},
		"more references":       {schema, references(31, "REF"), "over 32 levels of $ref"},
		"doubling references":   {schema, references(100, `{"anyOf": [REF, REF]}`), "one schema besides null, not 2"},
		"endless calibration":   {run("decide QUESTIONS --calibration /dev/zero x"), nil, "over the limit of 4194304 bytes"},
		"endless text":          {run("decide QUESTIONS -"), forever("", "a"), "over the limit of 16777216 bytes"},
		"longest line":          {predict, padded(`{"state": "", `+ask+`}`, 16*mebi), ""},
		"longer line":           {predict, padded(`{"state": "", `+ask+`}`, 16*mebi+1), "line 1: the line is over the limit of 16777216 bytes"},
		"endless line":          {lines, forever("", "a"), "line 1 has no end"},
		"endless zeros":         {run("decide QUESTIONS -i /dev/zero"), nil, "line 1 holds a NUL byte"},
		"endless header":        {table, forever("", "a,"), "line 1 has no end"},
		"endless cell":          {table, forever("a0,b\n\"", "a"), "line 2 has no end"},
		"most columns":          {table, text("%s\n%s\n", list(16384, "a#"), list(16384, "x")), ""},
		"more columns":          {table, text("%s\n", list(16385, "a#")), "16384 cells"},
		"deepest":               {predict, nested(200), ""},
		"deeper":                {predict, nested(201), "nested more than 200 deep"},
		"far deeper":            {predict, nested(1_000_000), "nested more than 200 deep"},
		"most values":           {predict, values(1_000_000), ""},
		"more values":           {schema, values(1_000_001), "over the limit of 1000000 values"},
		"far more values":       {predict, values(8_000_000), "over the limit of 1000000 values"},
		"most questions":        {predict, batch(1, 1024), ""},
		"more questions":        {predict, batch(1, 1025), "limit of 1024"},
		"more answers":          {predict, batch(1025, 1024), "limit of 1048576 answers"},
		"most options":          {predict, options(2048), ""},
		"more options":          {predict, options(2049), "limit of 2048"},
		"more tokens":           {predict, text(`{"state": "", "max_len": 8193, %s}`, ask), "from 1 to 8192"},
		"more windows":          {predict, text(`{"state": %q, "long": true, "window": 8, "stride": 1, %s}`, strings.Repeat("a ", 100_000), ask), "4096"},
		"more threads":          {append(run("decide QUESTIONS x"), "--threads", "1025"), nil, "1 to 1024"},
		"endless requests":      {verify, forever("", `{"state": "", "questions": {}}`+"\n"), "over the limit of 100000 lines"},
		"endless long requests": {verify, forever("", `{"state": "`+strings.Repeat("a", 60_000)+`", "questions": {}}`+"\n"), "over the limit of 134217728 bytes"},
		"endless labels":        {run("eval -i - -q " + many), forever("text,"+list(10, "q#")+"\n", "a,"+list(10, "y")+"\n"), "over the limit of 1000000 labels"},
		"endless bad labels":    {run("eval QUESTIONS -i -"), forever("text,q\n", "a,b\n"), "were not checked"},
		"endless baseline":      {run("eval QUESTIONS -i - --baseline /dev/zero"), text("text,q\na,y\n"), "over the limit of 268435456 bytes"},
	} {
		t.Run(name, func(t *testing.T) { capped(t, c.stdin, c.args, c.words) })
	}
}

func TestCheckpointsAreHeldToTheirLimitsUnderAMemoryCap(t *testing.T) {
	const weights, tokenizer, config = "model.safetensors", "tokenizer/tokenizer.json", "encoder/config.json"
	header := func(size uint64, text string) string {
		return string(binary.LittleEndian.AppendUint64(nil, size)) + text
	}
	const vast = `{"a":{"dtype":"F32","shape":[1048576,1048576],"data_offsets":[0,4398046511104]}}`
	for name, c := range map[string]struct {
		file, text string
		size       int64 // if not 0, the file is extended to it with a hole
		words      string
	}{
		"larger config":      {config, "{}", 16<<20 + 1, "over the limit of 16777216 bytes"},
		"far larger config":  {config, "{}", 1 << 37, "over the limit of 16777216 bytes"},
		"more layers":        {config, `{"num_hidden_layers": 1025}`, 0, "from 1 to 1024"},
		"largest shape":      {config, `{"num_hidden_layers": 1024, "hidden_size": 65536, "num_attention_heads": 1024, "vocab_size": 16777216}`, 0, "the config calls for"},
		"larger tokenizer":   {tokenizer, "{}", 256<<20 + 1, "over the limit of 268435456"},
		"more added tokens":  {tokenizer, `{"added_tokens": [{}` + strings.Repeat(",{}", 100_000) + `]}`, 0, "limit of 65536 added tokens"},
		"longer added token": {tokenizer, `{"added_tokens": [` + list(1025, `{"content": "#`+strings.Repeat("a", 4092)+`"}`) + `]}`, 0, "4194304 bytes"},
		"more decoders":      {tokenizer, `{"model": {"vocab": {"a": 0}, "merges": []}, "pre_tokenizer": {"type": "Metaspace", "replacement": "_"}, "decoder": {"type": "Sequence", "decoders": [{}` + strings.Repeat(",{}", 1_000_000) + `]}}`, 0, "over the limit of 65536 bytes"},
		"larger id":          {tokenizer, `{"model": {"vocab": {"a": 2097152}}}`, 0, "from 0 to 2097151"},
		"larger header":      {weights, header(16<<20+1, "{}"), 17 << 20, "over the limit of 16777216"},
		"far larger header":  {weights, header(1<<42, "{}"), 0, "over the limit of 16777216"},
		"tensor of 4 TiB":    {weights, header(uint64(len(vast)), vast), 0, `tensor "a"`},
		"larger weights":     {weights, header(2, "{}"), 64<<30 + 1, "over the limit of 68719476736"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(0, os.CopyFS(dir, os.DirFS(testenv.Testdata("multilingual"))))
			write(filepath.Join(dir, c.file), c.text)
			must(0, os.Truncate(filepath.Join(dir, c.file), max(c.size, int64(len(c.text)))))
			capped(t, nil, onModel(dir, "decide --preset triage x"), c.words)
		})
	}
}
