package mcp

import (
	"context"
	"encoding/json"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server/internal/cuts"
)

func (s *server) predict(ctx context.Context, arguments pyjson.Value) (json.Marshaler, error) {
	_, results, err := s.ask(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (s *server) decide(ctx context.Context, arguments pyjson.Value) (json.Marshaler, error) {
	results, err := s.decideEach(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (s *server) batch(ctx context.Context, arguments pyjson.Value) (json.Marshaler, error) {
	results, err := s.decideEach(ctx, arguments)
	return pyjson.NewObject(pyjson.Pair("results", pyjson.NewArray(results...))), err
}

func (s *server) decideEach(ctx context.Context, arguments pyjson.Value) ([]pyjson.Value, error) {
	r, results, err := s.ask(ctx, arguments)
	if err != nil {
		return nil, err
	}
	rendered := make([]pyjson.Value, len(results))
	for i, result := range results {
		if rendered[i], err = r.render(result); err != nil {
			return nil, err
		}
	}
	return rendered, nil
}

func (s *server) ask(ctx context.Context, arguments pyjson.Value) (request, []laya.Result, error) {
	r, err := s.readQuestions(arguments)
	if err != nil {
		return r, nil, err
	}
	model, err := s.models.wait(ctx)
	if err != nil {
		return r, nil, err
	}
	results, err := model.Do(ctx, r.Request)
	return r, results, err
}

func (r request) decision(result laya.Result) (laya.Decision, error) {
	if r.schema != nil {
		return laya.DecisionFor(r.schema, result)
	}
	return laya.DecisionOf(result), nil
}

// render is brief unless details were asked for, since every word of it takes up the calling model's context.
func (r request) render(result laya.Result) (pyjson.Value, error) {
	decision, err := r.decision(result)
	if err != nil {
		return pyjson.Value{}, err
	}
	text, err := decision.MarshalJSON()
	if err != nil {
		return pyjson.Value{}, err
	}
	whole, err := pyjson.Parse(text)
	var members []pyjson.Member
	for key, value := range whole.Members() {
		if r.details || key == "values" || key == "answer_confidence" {
			members = append(members, pyjson.Pair(key, value))
		}
	}
	members = append(members, cuts.Members(decision.Result)...)
	if decision.Routing != nil {
		members = append(members, pyjson.Pair("model", pyjson.NewString(decision.Routing.Model)))
	}
	return pyjson.NewObject(members...), err
}
