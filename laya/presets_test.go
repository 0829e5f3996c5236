package laya

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/schema"
)

func TestEveryPresetIsValidAndAsksAboutItsField(t *testing.T) {
	for _, name := range PresetNames() {
		p := must(PresetByName(strings.ToUpper(name)))
		succeed(t, NewRequest([]any{p.State("text")}, p.Questions).Validate())
		for _, q := range p.Questions {
			if !strings.Contains(q.Instructions, "`"+p.Field+"`") {
				t.Errorf("%s: %q does not name %s", name, q.Instructions, p.Field)
			}
		}
	}
}

func TestAnUnknownPresetIsRefusedWithTheChoices(t *testing.T) {
	if _, err := PresetByName("triag"); err == nil || !strings.Contains(err.Error(), "triage, email, guard, moderation, router") {
		t.Errorf("error %v", err)
	}
}

func TestEmailCategoriesCanBeReplaced(t *testing.T) {
	own := []schema.Option{{Label: "legal"}, {Label: "press", Description: "interviews"}}
	if got := EmailPreset(own...).Questions[0].Options; !slices.Equal(got, own) {
		t.Errorf("%+v", got)
	}
}

const upstreamPresets = `
import json, sys
from laya import presets
sets = {name: getattr(presets, name + "_questions")() for name in json.load(sys.stdin)}
json.dump({name: {"Field": presets.state_field(q), "Questions": q} for name, q in sets.items()}, sys.stdout)
`

func TestPresetsHaveUpstreamsFieldsIDsTypesAndLabels(t *testing.T) {
	var upstream map[string]struct {
		Field     string
		Questions json.RawMessage
	}
	askUpstream(t, upstreamPresets, PresetNames(), &upstream)
	sameShape := func(a, b Question) bool {
		return a.ID == b.ID && a.Type == b.Type && a.OptionCount() == b.OptionCount() &&
			(a.Type != schema.Choice || slices.EqualFunc(a.Options, b.Options, func(a, b schema.Option) bool { return a.Label == b.Label }))
	}
	for _, p := range Presets() {
		var want Questions
		succeed(t, want.UnmarshalJSON(upstream[p.Name].Questions))
		if p.Field != upstream[p.Name].Field || !slices.EqualFunc(p.Questions, want, sameShape) {
			t.Errorf("%+v, want the shape of %s", p, upstream[p.Name])
		}
	}
}
