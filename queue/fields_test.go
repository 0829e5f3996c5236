package queue

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// fill sets all that a value holds to something other than zero, and returns the path and kind of each leaf.
func fill(t *testing.T, v reflect.Value, path string) (leaves []string) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() {
				t.Fatalf("%s.%s is not exported, so a message would drop it", path, field.Name)
			}
			leaves = append(leaves, fill(t, value, path+"."+field.Name)...)
		}
		return leaves
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return fill(t, v.Elem(), path)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return fill(t, v.Index(0), path+"[]")
	case reflect.Array:
		return fill(t, v.Index(0), path+"[]")
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]float64{"key": 1}))
	case reflect.String:
		v.SetString(path)
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
	return []string{path + " " + v.Kind().String()}
}

// A gob matches fields by name, and silently skips those that it does not know.
func TestEveryFieldTravelsUnderItsStoredName(t *testing.T) {
	var current []string
	for name, sent := range map[string]any{"batch": &batch{}, "report": &report{}} {
		value := reflect.ValueOf(sent).Elem()
		current = append(current, fill(t, value, name)...)
		received := reflect.New(value.Type()).Interface()
		if err := unmarshalGob(must(marshalGob(sent)), received); err != nil || !reflect.DeepEqual(received, sent) {
			t.Errorf("sent %+v, got %+v, %v", sent, received, err)
		}
	}
	const path = "testdata/fields1.txt"
	stored := strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, field := range stored {
		if !slices.Contains(current, field) {
			t.Errorf("stored messages have %q, which would now be dropped; keep it, or raise formatVersion", field)
		}
	}
	for _, field := range current {
		if !slices.Contains(stored, field) {
			t.Errorf("add this line to %s: %s", path, field)
		}
	}
}

func TestEverySettingOfARequestReachesTheWorker(t *testing.T) {
	var b batch
	fill(t, reflect.ValueOf(&b).Elem(), "batch")
	request := must(b.request(task{States: []state{{Text: "x"}}}))
	if !reflect.DeepEqual(askOf(request), b.Asks[0]) {
		t.Errorf("%+v became %+v", b.Asks[0], request)
	}
	refused, unreadByAnAgent := []string{"Shortlist", "Hooks"}, []string{"AllowCuts", "LangGuess"}
	for field, value := range reflect.ValueOf(request).Fields() {
		if field.IsExported() && value.IsZero() && !slices.Contains(slices.Concat(refused, unreadByAnAgent), field.Name) {
			t.Errorf("Request.%s is not sent", field.Name)
		}
	}
}
