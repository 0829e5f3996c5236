package server

import (
	"math"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

func systemOne(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	if hasBatch(body) {
		return body, malformed(`this route takes one "state"; send "states" to /v1/systemone/batch`)
	}
	return predict(x, body)
}

func systemOneBatch(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	if !hasBatch(body) {
		return body, malformed(`the request has no "states"`)
	}
	return predict(x, body)
}

func predict(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	r, results, err := x.answer(body, nil, form(x.config.Strict))
	if err != nil {
		return body, err
	}
	return respond(body, results, func(result laya.Result) (pyjson.Value, error) {
		v, err := systemOneResult(r.Questions, result)
		if x.config.Strict {
			v = strict(v)
		}
		return v, err
	})
}

// systemOneResult adds to the library's JSON what laya-serve adds to Python's.
func systemOneResult(asked laya.Questions, result laya.Result) (pyjson.Value, error) {
	v, err := valueOf(result)
	answers := rewrite(v.Get("answers"), func(id string, answer pyjson.Value) pyjson.Value {
		a, _ := result.Answer(id)
		if a.Question.Type == schema.Noul {
			return answer
		}
		probabilities := a.Probabilities
		if rounds := v.Get("tournament").Get(id); playedRounds(rounds) {
			q := asked[slices.IndexFunc(asked, func(q laya.Question) bool { return q.ID == id })]
			probabilities = probabilitiesOver(q, a)
			answer = withAllOptions(answer, q, probabilities, rounds)
		}
		return with(answer, number("x_jev_confidence", jevConfidence(a.Question.Type, probabilities)))
	})
	usage := with(v.Get("usage"), count("input_tokens", result.Tokens()))
	return with(only(v, "model", "answers", "usage", "routing", "shortlist"), pair("answers", answers), pair("usage", usage)), err
}

func playedRounds(tournament pyjson.Value) bool {
	rounds, _ := tournament.Get("rounds").AsInt()
	return rounds > 0
}

func withAllOptions(answer pyjson.Value, q laya.Question, probabilities []float64, tournament pyjson.Value) pyjson.Value {
	byLabel := make([]pyjson.Member, len(q.Options))
	for i, o := range q.Options {
		byLabel[i] = number(o.Label, probabilities[i])
	}
	report := with(only(tournament, "rounds", "option_order_dropped"), pair("finalists", tournament.Get("labels")))
	return with(answer, pair("probabilities", object(byLabel...)), pair("x_tournament", report))
}

// probabilitiesOver gives a probability for each option that was asked about: 0 for one that a tournament put out.
func probabilitiesOver(asked laya.Question, a laya.Answer) []float64 {
	if asked.Type != schema.Choice {
		return a.Probabilities
	}
	byLabel := make(map[string]float64, len(a.Probabilities))
	for i, p := range a.Probabilities {
		byLabel[a.Question.Options[i].Label] = p
	}
	probabilities := make([]float64, len(asked.Options))
	for i, o := range asked.Options {
		probabilities[i] = byLabel[o.Label]
	}
	return probabilities
}

// jevConfidence is TypeSafe's measure. For a choice it is how far the top probability is from chance towards 1.
// For a score it is how much nearer the levels are to the likeliest one than even odds would put them to the middle.
func jevConfidence(kind schema.Type, probabilities []float64) float64 {
	if len(probabilities) < 2 {
		return 1
	}
	n, top := float64(len(probabilities)), slices.Max(probabilities)
	mode := slices.Index(probabilities, top)
	var total, spread, evenSpread float64
	for level, p := range probabilities {
		total += p // rounded probabilities need not add up to 1
		spread += p * math.Abs(float64(level-mode))
		evenSpread += math.Abs(float64(level)-(n-1)/2) / n
	}
	confidence := (n*top/total - 1) / (n - 1)
	if kind == schema.Score {
		confidence = 1 - spread/total/evenSpread
	}
	return math.RoundToEven(max(confidence, 0)*1e4) / 1e4
}

// strict keeps the fields that TypeSafe's own service sends.
func strict(result pyjson.Value) pyjson.Value {
	answers := rewrite(result.Get("answers"), func(_ string, answer pyjson.Value) pyjson.Value {
		if answer.Get("noul").Exists() {
			return only(answer, "type", "noul")
		}
		return only(answer, "type", "choice", "score", "legend", "probabilities", "confidence")
	})
	return with(only(result, "model"), pair("answers", answers), pair("usage", only(result.Get("usage"), "input_tokens", "output_tokens")))
}
