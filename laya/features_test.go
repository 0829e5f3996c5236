package laya

import (
	"context"
	"slices"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/schema"
)

// countBytes is the embedding function that the recordings were made with.
func countBytes(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		counts := make([]float32, 13)
		for _, b := range []byte(text) {
			counts[b%13]++
		}
		vectors = append(vectors, counts)
	}
	return vectors, nil
}

func withoutKeys(v pyjson.Value, keys ...string) pyjson.Value {
	if v.Kind() != pyjson.Object {
		return v
	}
	var o object
	for key, member := range v.Members() {
		if !slices.Contains(keys, key) {
			o.set(key, withoutKeys(member, keys...))
		}
	}
	return o.value()
}

// answerRecorded makes the call that gave a recorded result.
func answerRecorded(t *testing.T, agent *Agent, recorded pyjson.Value) pyjson.Value {
	given := recorded.Get("request")
	r := must(ParseRequest([]byte(given.Dumps())))
	if s := given.Get("schema"); s.Exists() {
		d := must(agent.Decide(t.Context(), r.States[0], must(schema.Parse([]byte(s.Dumps()))), WithThresholds(r.MinConfidence)))
		return withoutKeys(must(pyjson.Parse(must(d.MarshalJSON()))), "precision", "shortened_questions") // our additions
	}
	if recorded.Get("result").Get("shortlist").Exists() {
		size, _ := given.Get("k").AsInt()
		r.Shortlist = &Shortlist{Embed: countBytes, Size: size}
	}
	return must(pyjson.Parse(must(must(agent.Do(t.Context(), r))[0].MarshalJSON())))
}

func TestWindowsTournamentsShortlistsAndDetailsEqualUpstreams(t *testing.T) {
	for _, name := range tinyModels {
		agent := load(t, testenv.Testdata(name), WithPrecision(Exact))
		for _, line := range readLines(t, testenv.Testdata(name, "features.jsonl")) {
			recorded := must(pyjson.Parse(line))
			t.Run(name+"/"+recorded.Get("case").Text(), func(t *testing.T) {
				if m := mismatch("result", answerRecorded(t, agent, recorded), recorded.Get("result")); m != "" {
					t.Error(m)
				}
			})
		}
	}
}
