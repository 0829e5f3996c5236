package server

import (
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// explainRoute says which model would answer, and asks none.
func explainRoute(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	explain, err := option(body, "explain")
	if err != nil {
		return body, err
	}
	if body.Get("questions").IsNone() {
		body = with(body, pair("questions", object()))
	}
	r, err := x.request(body, nil)
	if err != nil {
		return body, err
	}
	m, err := x.awaitModel()
	if err != nil {
		return body, err
	}
	routings, err := m.route(x.r.Context(), r)
	if err != nil {
		return body, err
	}
	values, err := each(routings, func(_ int, routing *laya.Routing) (pyjson.Value, error) {
		v, err := valueOf(routing)
		brief := only(v, "model", "repo", "reason")
		if explain {
			return with(brief, pair("diagnostic", only(v, "detection", "workflow"))), err
		}
		return brief, err
	})
	if err != nil || hasBatch(body) {
		return object(list("results", values)), err
	}
	return values[0], nil
}
