package laya

import (
	"strconv"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/schema"
)

// wireModel is the constant that Laya's clients expect, whichever checkpoint answered.
const wireModel = "laya-rl-agent"

// MarshalJSON writes the result as Python Laya does.
func (r Result) MarshalJSON() ([]byte, error) { return r.value(false).MarshalJSON() }

// DetailedJSON is the result's JSON with "precision" added to each answer and "shortened_questions" to the usage.
func (r Result) DetailedJSON() ([]byte, error) { return r.value(true).MarshalJSON() }

func (r Result) value(detailed bool) pyjson.Value {
	var o object
	o.text("model", wireModel)
	o.set("answers", r.byAnswer(func(a Answer) pyjson.Value { return a.value(detailed) }))
	o.set("usage", r.Usage.value(len(r.Answers) > 0, detailed))
	if r.Routing != nil {
		o.set("routing", r.Routing.value())
	}
	return append(o, r.narrowings(detailed)...).value()
}

func (r Result) narrowings(detailed bool) (o object) {
	var shortlist, tournament object
	for _, n := range r.Shortlist {
		shortlist.set(n.Question, n.shortlistValue())
	}
	for _, n := range r.Tournament {
		tournament.set(n.Question, n.tournamentValue(detailed))
	}
	if r.Shortlist != nil {
		o.set("shortlist", shortlist.value())
	}
	if r.Tournament != nil {
		o.set("tournament", tournament.value())
	}
	return o
}

func (n Narrowing) shortlistValue() pyjson.Value {
	var o object
	scores := pyjson.NewNull()
	if n.Scores != nil {
		scores = arrayOf(n.Scores, pyjson.NewFloat)
	}
	o.set("scores", scores)
	o.count("k", n.Size)
	o.count("n", n.Total)
	o.set("passthrough", pyjson.NewBool(n.Scores == nil))
	return n.valueAround(o)
}

func (n Narrowing) tournamentValue(detailed bool) pyjson.Value {
	var o object
	o.count("n", n.Total)
	o.count("rounds", n.Rounds)
	if detailed {
		o.set("usage", n.Usage.value(true, true))
	}
	return n.valueAround(o)
}

func (n Narrowing) valueAround(middle object) pyjson.Value {
	o := append(object{pyjson.Pair("labels", arrayOf(n.Kept, labelValue))}, middle...)
	if n.OrderDropped {
		o.set("option_order_dropped", pyjson.NewBool(true))
	}
	return o.value()
}

func (r Result) byAnswer(value func(Answer) pyjson.Value) pyjson.Value {
	var o object
	for _, a := range r.Answers {
		o.set(a.Question.ID, value(a))
	}
	return o.value()
}

func (a Answer) value(detailed bool) pyjson.Value {
	var o, action object
	o.text("type", a.Question.Type.String())
	switch a.Question.Type {
	case schema.Choice:
		o.set("choice", a.choiceValue())
		o.set("probabilities", a.probabilitiesValue())
	case schema.Score:
		var legend object
		for level, option := range a.Question.Options {
			legend.text(strconv.Itoa(level), option.Description)
		}
		o.number("score", a.Score)
		o.set("legend", legend.value())
		o.set("probabilities", a.probabilitiesValue())
	case schema.Noul:
		o.number("noul", a.Noul)
	}
	o.number("confidence", a.Confidence)
	o.number("answer_confidence", a.AnswerConfidence)
	action.number("act_probability", a.ActProbability)
	o.set("action", action.value())
	if w := a.Window; w != nil {
		var window object
		window.count("index", w.Index)
		window.count("token_start", w.TokenStart)
		window.count("token_end", w.TokenEnd)
		window.count("count", w.Count)
		o.set("window", window.value())
	}
	if a.Gated {
		outcome := "passed"
		if a.LowConfidence {
			outcome = "abstained"
			o.set("low_confidence", pyjson.NewBool(true))
		}
		o.text("abstention", outcome)
		o.number("abstention_threshold", a.Threshold)
	}
	if detailed {
		o.text("precision", a.Precision.String())
	}
	return o.value()
}

func (a Answer) choiceValue() pyjson.Value {
	if i := indexOfLabel(a.Question, a.Choice); i >= 0 {
		return labelValue(a.Question.Options[i])
	}
	return pyjson.NewString(a.Choice)
}

func labelValue(o schema.Option) pyjson.Value {
	if o.Literal {
		if literal, err := pyjson.Parse([]byte(o.Label)); err == nil {
			return literal
		}
	}
	return pyjson.NewString(o.Label)
}

func (a Answer) probabilitiesValue() pyjson.Value {
	var o object
	for i, p := range a.Probabilities {
		switch a.Question.Type {
		case schema.Choice:
			o.number(a.Question.Options[i].Label, p)
		case schema.Score:
			o.number(strconv.Itoa(i), p)
		case schema.Noul:
			o.number(strconv.FormatBool(i == 1), p)
		}
	}
	return o.value()
}

func (u Usage) value(asked, detailed bool) pyjson.Value {
	var o, options object
	o.count("input_tokens", u.InputTokens)
	o.count("output_tokens", 0)
	if !asked {
		return o.value()
	}
	o.count("state_tokens", u.StateTokens)
	o.count("state_tokens_dropped", u.StateTokensDropped)
	o.set("truncated", pyjson.NewBool(u.Truncated()))
	o.set("truncated_questions", pyjson.NewStrings(u.TruncatedQuestions))
	for _, c := range u.Collapsed {
		options.set(c.Question, c.value())
	}
	if options != nil {
		o.set("options", options.value())
	}
	if u.Windows > 0 {
		o.count("windows", u.Windows)
	}
	if detailed {
		o.set("shortened_questions", pyjson.NewStrings(u.ShortenedQuestions))
	}
	return o.value()
}

func (c Collapse) value() pyjson.Value {
	var o object
	o.count("total", c.Total)
	o.count("distinct", c.Distinct)
	perOption := pyjson.NewNull()
	if c.TokensPerOption > 0 {
		perOption = pyjson.NewInt(c.TokensPerOption)
	}
	o.set("tokens_per_option", perOption)
	return o.value()
}

// MarshalJSON writes the values and then the details behind them, under the names of Python Laya's DecisionResult.
// For the values alone, marshal [Decision.Values].
func (d Decision) MarshalJSON() ([]byte, error) {
	values, err := pyjson.Parse([]byte(d.Values.String()))
	if err != nil {
		return nil, err
	}
	var o object
	result := d.value(true)
	o.set("values", values)
	o.set("confidence", d.byAnswer(func(a Answer) pyjson.Value { return pyjson.NewFloat(a.Confidence) }))
	o.set("probabilities", d.byAnswer(Answer.probabilitiesValue))
	o.set("answers", result.Get("answers"))
	o.set("usage", result.Get("usage"))
	routing := pyjson.NewNull()
	if d.Routing != nil {
		routing = result.Get("routing")
	}
	o.set("routing", routing)
	o.set("answer_confidence", d.byAnswer(func(a Answer) pyjson.Value { return pyjson.NewFloat(a.AnswerConfidence) }))
	return append(o, d.narrowings(true)...).value().MarshalJSON()
}
