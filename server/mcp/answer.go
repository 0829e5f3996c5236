package mcp

import (
	"context"
	"encoding/json"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server/internal/cuts"
)

func (s *server) predict(ctx context.Context, arguments pyjson.Value) (json.Marshaler, error) {
	r, err := s.readQuestions(arguments)
	if err != nil {
		return nil, err
	}
	model, err := s.models.wait(ctx)
	if err != nil {
		return nil, err
	}
	results, err := model.Do(ctx, r.Request)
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
	r, err := s.readQuestions(arguments)
	if err != nil {
		return nil, err
	}
	model, err := s.models.wait(ctx)
	if err != nil {
		return nil, err
	}
	decisions, err := r.decisions(ctx, model)
	if err != nil {
		return nil, err
	}
	results := make([]pyjson.Value, len(decisions))
	for i, decision := range decisions {
		if results[i], err = r.render(decision); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (r request) decisions(ctx context.Context, model Model) (decisions []laya.Decision, _ error) {
	if r.schema != nil {
		return model.DecideBatch(ctx, r.States, r.schema, func(call *laya.Request) { *call = r.Request })
	}
	results, err := model.Do(ctx, r.Request)
	for _, result := range results {
		decisions = append(decisions, laya.DecisionOf(result))
	}
	return decisions, err
}

// render is brief unless details were asked for, since every word of it takes up the calling model's context.
func (r request) render(decision laya.Decision) (pyjson.Value, error) {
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
