package pyjson

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/testenv"
)

// Each row is a text, and what Python's json.dumps and str give for it.
var spellings = [][3]string{
	{`{"z":1.0,"a":"x<y","n":1e16}`, `{"z": 1.0, "a": "x<y", "n": 1e+16}`, `{'z': 1.0, 'a': 'x<y', 'n': 1e+16}`},
	{`[1.50,1e-5,0.0001,1E2,-0,-0.0,9999999999999998.0]`, `[1.5, 1e-05, 0.0001, 100.0, 0, -0.0, 9999999999999998.0]`, `[1.5, 1e-05, 0.0001, 100.0, 0, -0.0, 9999999999999998.0]`},
	{`123456789012345678901234567890`, `123456789012345678901234567890`, `123456789012345678901234567890`},
	{`{"a":1,"b":2,"a":3}`, `{"a": 3, "b": 2}`, `{'a': 3, 'b': 2}`},
	{`"Gr\u00f6\u00dfe \ud83d\ude21\/"`, `"Größe 😡/"`, `Größe 😡/`},
	{`["\n\b\u0001\u007f\u2028\\"]`, "[\"\\n\\b\\u0001\x7f\u2028\\\\\"]", `['\n\x08\x01\x7f\u2028\\']`},
	{`["it's","'\""]`, `["it's", "'\""]`, `["it's", '\'"']`},
	{` [null, true, false, {}, []] `, `[null, true, false, {}, []]`, `[None, True, False, {}, []]`},
	{`[NaN,Infinity,-Infinity,1e999]`, `[NaN, Infinity, -Infinity, Infinity]`, `[nan, inf, -inf, inf]`},
}

func TestValuesAreSpelledAsPythonSpellsThem(t *testing.T) {
	for _, row := range spellings {
		v, err := Parse([]byte(row[0]))
		if err != nil || v.Dumps() != row[1] || v.Str() != row[2] {
			t.Errorf("%s gave %s and %s, %v; want %s and %s", row[0], v.Dumps(), v.Str(), err, row[1], row[2])
		}
	}
}

func TestSpellingEqualsALivePython(t *testing.T) {
	const script = `import json, sys
for line in sys.stdin:
    v = json.loads(line)
    print(json.dumps(v, ensure_ascii=False), str(v))`
	cmd := exec.CommandContext(t.Context(), testenv.Python(t), "-X", "utf8", "-c", script)
	var texts []string
	for _, row := range spellings {
		texts = append(texts, row[0])
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		anyBits := math.Float64frombits(random.Uint64() &^ (1 << 52)) // never NaN or infinite
		ordinary := random.NormFloat64() * math.Pow10(random.IntN(26)-7)
		texts = append(texts, strconv.FormatFloat(anyBits, 'e', 20, 64), strconv.FormatFloat(ordinary, 'e', random.IntN(18), 64))
	}
	cmd.Stdin = strings.NewReader(strings.Join(texts, "\n"))
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.ReplaceAll(string(out), "\r\n", "\n"), "\n")
	for i, text := range texts {
		if v, err := Parse([]byte(text)); err != nil || v.Dumps()+" "+v.Str() != lines[i] {
			t.Errorf("%s gave %s %s, %v; Python gives %s", text, v.Dumps(), v.Str(), err, lines[i])
		}
	}
}

func TestErrorsGiveTheCauseAndThePlace(t *testing.T) {
	for text, want := range map[string]string{
		``:                          "column 1: expected a value, found the end",
		`{"é": 1,}`:                 "column 9: expected a key",
		"[1,\n 2 3]":                "line 2, column 4: expected a comma",
		`[1,]`:                      "expected a value",
		"[1,\r2,\r\n3,\r]":          "line 4, column 1: expected a value, found ']'; remove the comma",
		"{\n  // why\n}":            "line 2, column 3: expected a key in double quotes, found '/'; JSON has no comments",
		`{“a”: 1}`:                  "straight double quotes",
		`{'a': 1}`:                  "straight double quotes",
		`{"a": True}`:               "write true, false and null",
		"```json\n{}":               "remove the Markdown",
		"{\u00a0}":                  "invisible character",
		`{"a": 1},`:                 "found ','; remove it",
		`{\rtf1\ansi`:               "rich text",
		`01`:                        "expected a value",
		`{} {}`:                     "expected the end of the text",
		`"\ud83d"`:                  "surrogate",
		`"\ude21 x"`:                "surrogate",
		"\"caf\xe9\"":               "not valid UTF-8",
		`"open\`:                    "never closed",
		"{\x00}\x00":                "NUL",
		strings.Repeat("[", 100000): "nested more than 200 deep",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v; want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range spellings {
		f.Add([]byte(row[0]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		if err != nil {
			excused := strings.Contains(err.Error(), "surrogate") || strings.Contains(err.Error(), "nested") || !utf8.Valid(data)
			if json.Valid(data) && !excused {
				t.Fatalf("valid JSON was refused: %v", err)
			}
			return
		}
		if text := string(data); !json.Valid(data) && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
			t.Fatal("invalid JSON was accepted")
		}
		if again, err := Parse([]byte(v.Dumps())); err != nil || again.Dumps() != v.Dumps() {
			t.Fatalf("%s read back as %s, %v", v.Dumps(), again.Dumps(), err)
		}
	})
}
