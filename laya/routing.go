package laya

import "github.com/layago/laya-go/internal/pyjson"

// Routing says which model a router picked for a state, and why.
type Routing struct {
	Model     string
	Repo      string // where that model is loaded from
	Reason    string
	Detection *Detection // nil if the text was not looked at
	Workflow  string     // the typed-decisions workflow that the question ids match, if any
}

// Detection is what a router found out about a state's language.
type Detection struct {
	Script            string // such as "latin" or "cyrillic"; "unknown" if there are no letters
	Language          string // an ISO 639-1 code, if the text is in Latin letters and one language stands out
	IsEnglish         bool   // there is good evidence of English
	LanguageUndecided bool   // Language is empty
	NonLatinFraction  float64
	MixedSegment      string // the start of the sentence that is not English, in a state that otherwise might be
}

// MarshalJSON writes the routing as Python Laya does.
func (r Routing) MarshalJSON() ([]byte, error) { return r.value().MarshalJSON() }

func (r Routing) value() pyjson.Value {
	var o object
	o.text("model", r.Model)
	o.textOrNull("repo", r.Repo)
	o.text("reason", r.Reason)
	o.set("detection", r.Detection.value())
	o.textOrNull("workflow", r.Workflow)
	return o.value()
}

func (d *Detection) value() pyjson.Value {
	if d == nil {
		return pyjson.NewNull()
	}
	var o object
	o.text("script", d.Script)
	o.textOrNull("language", d.Language)
	o.set("is_english", pyjson.NewBool(d.IsEnglish))
	o.set("language_undecided", pyjson.NewBool(d.LanguageUndecided))
	o.set("non_latin_fraction", pyjson.NewFloat(d.NonLatinFraction))
	o.textOrNull("mixed_segment", d.MixedSegment)
	return o.value()
}
