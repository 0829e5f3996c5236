package server

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/layago/laya-go/internal/pyjson"
)

func TestOpenAPIDocumentMatchesTheHandlers(t *testing.T) {
	single := start(t, tiny(), Config{})
	document := single.expect(single.get("/openapi.json"), 200)
	conform := func(content pyjson.Value, instance string) {
		t.Helper()
		whole := fmt.Sprintf(`{"allOf": [%s], "$defs": %s}`, content.Get("schema").Dumps(), document.at("components", "schemas").Dumps())
		var s jsonschema.Schema
		must(0, json.Unmarshal([]byte(strings.ReplaceAll(whole, "#/components/schemas/", "#/$defs/")), &s))
		if err := must(s.Resolve(nil)).Validate(decoded(instance)); err != nil {
			t.Errorf("%s: %v", instance, err)
		}
	}
	if n := document.at("paths").Len(); n != len(routes) {
		t.Errorf("%d paths for %d routes", n, len(routes))
	}
	sites := []*site{single, start(t, tiny(), Config{Strict: true}), startRouted(t)}
	for _, r := range routes {
		at := func(path ...any) pyjson.Value {
			return document.at(append([]any{"paths", r.path, strings.ToLower(r.method)}, path...)...)
		}
		if !at().Exists() || at("security").Exists() != r.public {
			t.Errorf("%s %s is missing, or has the wrong security", r.method, r.path)
		}
		request, response := at("requestBody", "content", "application/json"), at("responses", "200", "content", "application/json")
		bodies := []string{""}
		if r.method == "POST" {
			bodies = must(each(request.Get("examples").Items(), func(_ int, example pyjson.Value) (string, error) {
				conform(request, example.Get("value").Dumps())
				return example.Get("value").Dumps(), nil
			}))
		}
		if len(bodies) == 0 {
			t.Errorf("%s has no example", r.path)
		}
		for _, s := range sites {
			for _, body := range bodies {
				got := s.expect(s.call(t.Context(), r.method, r.path, strings.NewReader(body)), 200)
				if strings.HasPrefix(got.header.Get("Content-Type"), "application/json") != response.Exists() {
					t.Errorf("%s sends %s", r.path, got.header.Get("Content-Type"))
				} else if response.Exists() {
					conform(response, got.body)
				}
			}
		}
		conform(document.at("components", "responses", "Error", "content", "application/json"), single.call(t.Context(), "PUT", r.path, nil).body)
	}
	for _, code := range errorCodes {
		single.expect(document, 200, `"`+code+`"`)
	}
}
