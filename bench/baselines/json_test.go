package baselines

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/minio/simdjson-go"

	"github.com/layago/laya-go/internal/pyjson"
)

// A renderer reads JSON and writes the text that the model is given. The corpora were written by Python's json.dumps,
// which is how upstream makes that text, so a line matches if it comes back unchanged.
type renderer func(line []byte) (string, error)

var readers = []struct {
	name string
	make func(tb testing.TB) renderer
}{
	{"laya-go", func(testing.TB) renderer {
		return func(line []byte) (string, error) {
			v, err := pyjson.Parse(line)
			return v.Dumps(), err
		}
	}},
	// The library's own writer, with Python's spacing.
	{"simdjson", withSimdjson(func(parsed *simdjson.ParsedJson) (string, error) {
		root := parsed.Iter()
		text, err := root.MarshalJSON()
		spaced, formatErr := jsontext.AppendFormat(nil, text, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
		return string(spaced), errors.Join(err, formatErr)
	})},
	// The best that can be had from it: its parser under our values and writer.
	{"simdjson-values", withSimdjson(func(parsed *simdjson.ParsedJson) (string, error) {
		var v pyjson.Value
		err := parsed.ForEach(func(root simdjson.Iter) (err error) {
			v, err = valueAt(&root)
			return err
		})
		return v.Dumps(), err
	})},
}

func withSimdjson(render func(*simdjson.ParsedJson) (string, error)) func(testing.TB) renderer {
	return func(tb testing.TB) renderer {
		if !simdjson.SupportedCPU() {
			tb.Skip("simdjson-go needs amd64 with AVX2 and CLMUL")
		}
		var reused *simdjson.ParsedJson
		return func(line []byte) (text string, err error) {
			if reused, err = simdjson.Parse(line, reused); err != nil {
				return "", err
			}
			return render(reused)
		}
	}
}

func valueAt(at *simdjson.Iter) (pyjson.Value, error) {
	switch at.Type() {
	case simdjson.TypeString:
		s, err := at.String()
		return pyjson.NewString(s), err
	case simdjson.TypeInt, simdjson.TypeUint:
		n, err := at.Int()
		return pyjson.NewInt(n), err
	case simdjson.TypeFloat:
		f, err := at.Float()
		return pyjson.NewFloat(f), err
	case simdjson.TypeBool:
		b, err := at.Bool()
		return pyjson.NewBool(b), err
	case simdjson.TypeArray:
		return arrayAt(at)
	case simdjson.TypeObject:
		return objectAt(at)
	}
	return pyjson.NewNull(), nil
}

func arrayAt(at *simdjson.Iter) (pyjson.Value, error) {
	array, err := at.Array(nil)
	if err != nil {
		return pyjson.Value{}, err
	}
	var items []pyjson.Value
	for next := array.Iter(); next.Advance() != simdjson.TypeNone; {
		item, err := valueAt(&next)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	return pyjson.NewArray(items...), nil
}

func objectAt(at *simdjson.Iter) (pyjson.Value, error) {
	object, err := at.Object(nil)
	if err != nil {
		return pyjson.Value{}, err
	}
	var members []pyjson.Member
	for {
		var next simdjson.Iter
		key, kind, err := object.NextElement(&next)
		if err != nil || kind == simdjson.TypeNone {
			return pyjson.NewObject(members...), err
		}
		value, err := valueAt(&next)
		if err != nil {
			return value, err
		}
		members = append(members, pyjson.Pair(key, value))
	}
}

func (render renderer) matches(line string) bool {
	text, err := render([]byte(line))
	return err == nil && text == line
}

// records are made-up orders. About half have a whole price such as 12.0, a tenth a small float, and 4 a 20-digit number.
func records(tb testing.TB) []string { return fileLines(tb, "testdata/records.jsonl") }

func BenchmarkJSON(b *testing.B) {
	for _, corpus := range []struct {
		name  string
		lines []string
	}{{"requests", requestLines(b)}, {"records", records(b)}} {
		for _, library := range readers {
			b.Run("corpus="+corpus.name+"/library="+library.name, func(b *testing.B) {
				render := library.make(b)
				s, timed := scoreOf(corpus.lines, render.matches)
				for b.Loop() {
					for _, line := range timed {
						render.matches(line)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(timed)), "ns/text")
				s.report(b)
			})
		}
	}
}

func TestAllReadersMatchPlainRequestsAndOnlyOursEveryRecord(t *testing.T) {
	for _, library := range readers {
		t.Run(library.name, func(t *testing.T) {
			render := library.make(t)
			if s, _ := scoreOf(requestLines(t), render.matches); s.matched != s.texts {
				t.Errorf("requests: %+v", s)
			}
			s, _ := scoreOf(records(t), render.matches)
			t.Logf("records: %+v", s)
			if all := s.matched == s.texts; s.matched == 0 || all != (library.name == "laya-go") {
				t.Errorf("records: %+v", s)
			}
		})
	}
}
