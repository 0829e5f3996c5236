package server

import (
	"errors"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
	"github.com/layago/laya-go/server/internal/cuts"
)

func decide(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	s, err := readSchema(body)
	if err != nil {
		return body, err
	}
	details, err := option(body, "details")
	if err != nil {
		return body, err
	}
	_, results, err := x.answer(body, s.Questions(), fullForm)
	if err != nil {
		return body, err
	}
	return respond(body, results, func(result laya.Result) (pyjson.Value, error) {
		decision, err := laya.DecisionFor(s, result)
		if err != nil {
			return body, err
		}
		if details {
			v, err := valueOf(decision)
			return with(v, cuts.Members(result)...), err
		}
		values, err := valueOf(decision.Values)
		return with(object(pair("values", values)), cuts.Members(result)...), err
	})
}

func readSchema(body pyjson.Value) (*schema.Schema, error) {
	switch {
	case body.Get("schema").IsNone():
		return nil, malformed(`the request has no "schema"`)
	case !body.Get("questions").IsNone():
		return nil, invalid("questions", "this route takes a schema; send questions to /v1/systemone")
	}
	s, err := schema.Parse([]byte(body.Get("schema").Dumps()))
	if refusal, ok := errors.AsType[*schema.Error](err); ok {
		return nil, invalid(strings.TrimSuffix("schema."+refusal.Path, "."), "%s", refusal.Reason)
	}
	return s, err
}
