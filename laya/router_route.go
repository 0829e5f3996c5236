package laya

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/language"
	"github.com/layago/laya-go/internal/pyjson"
)

// workflows gives the sorted question ids of each workflow that typed-decisions was trained on.
var workflows = map[string][]string{
	"agent_trace_observability": {"action", "needs_review", "outcome", "risk", "urgency"},
	"customer_service":          {"action", "category", "churn_risk", "needs_human", "urgency"},
	"invoice_processing":        {"discrepancy_severity", "disposition", "duplicate", "matches_order", "urgency"},
	"security_incidents":        {"credential_compromise", "disposition", "severity", "true_positive", "urgency"},
}

// Route says which model would answer about a state, and why. It loads nothing, and runs only the Route hooks.
func (r *Router) Route(ctx context.Context, state any, options ...CallOption) (Routing, error) {
	return only(r.RouteRequest(ctx, NewRequest([]any{state}, nil, options...)))
}

// RouteRequest is [Router.Route] for each state of a request, which needs no questions.
func (r *Router) RouteRequest(ctx context.Context, request Request) ([]Routing, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	request.Hooks = slices.Concat(r.hooks, request.Hooks)
	routes, err := r.routes(ctx, request)
	if err != nil {
		return nil, err
	}
	routings := make([]Routing, len(routes))
	for i, route := range routes {
		routings[i] = route.Routing
	}
	return routings, nil
}

type route struct {
	Routing
	model registered
}

func (r *Router) routes(ctx context.Context, request Request) ([]route, error) {
	shared, err := r.routeByRequest(request)
	if err != nil {
		return nil, err
	}
	routes := make([]route, len(request.States))
	for i, state := range request.States {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		route := &routes[i]
		if route.Routing = shared; shared.Model == "" {
			if err := r.routeByState(state, &route.Routing); err != nil {
				return nil, err
			}
		}
		if err := r.resolve(route); err != nil {
			return nil, err
		}
		picked := route.Routing
		if err := fireRoute(ctx, request.Hooks, state, &route.Routing); err != nil {
			return nil, err
		}
		if err := r.resolve(route); err != nil {
			return nil, err
		}
		if route.Model != picked.Model && route.Reason == picked.Reason {
			route.Reason = "a hook picked it in place of " + picked.Model
		}
	}
	return routes, nil
}

func (r *Router) resolve(route *route) (err error) {
	route.model, err = r.registry.find("model", route.Model)
	route.Model, route.Repo = route.model.Name, route.model.Source
	return err
}

// routeByRequest leaves Model empty if the request does not settle it for all states.
func (r *Router) routeByRequest(request Request) (Routing, error) {
	switch {
	case !LeavesChoice(request.Model) || r.registry.has(request.Model):
		return r.routeByName("model", request.Model)
	case request.Task != "":
		return r.routeByName("task", request.Task)
	}
	routing := Routing{Workflow: matchWorkflow(request.Questions)}
	if routing.Workflow != "" && r.config.MatchWorkflows {
		routing.Model, routing.Reason = workflowModel, "the question ids are those of the workflow "+routing.Workflow
	} else if !routing.byCode("lang", request.Lang) {
		routing.byCode("lang_guess", request.LangGuess)
	}
	return routing, nil
}

func (r *Router) routeByName(field, name string) (Routing, error) {
	model, err := r.registry.find(field, name)
	return Routing{Model: model.Name, Reason: fmt.Sprintf("%s is %.80q", field, name)}, err
}

func matchWorkflow(questions Questions) string {
	ids := make([]string, len(questions))
	for i, q := range questions {
		ids[i] = q.ID
	}
	slices.Sort(ids)
	for name, workflowIDs := range workflows {
		if slices.Equal(ids, workflowIDs) {
			return name
		}
	}
	return ""
}

// byCode picks the model for a language code, if that names a language.
func (r *Routing) byCode(source, code string) bool {
	switch language.OfCode(code) {
	case language.English:
		r.Model = englishModel
	case language.Other:
		r.Model = multilingualModel
	default:
		return false
	}
	r.Reason = fmt.Sprintf("%s is %.80q", source, code)
	return true
}

func (r *Router) routeByState(state any, routing *Routing) error {
	if guess := r.config.GuessLanguage; guess != nil && routing.byCode("the router's guess", guess(state)) {
		return nil
	}
	value, err := stateValue(state)
	if err != nil {
		return err
	}
	d := language.Detect(func(yield func(string) bool) { eachString(value, yield) })
	routing.Detection = &Detection{
		Script: d.Script, Language: d.Language, IsEnglish: d.Verdict == language.English, LanguageUndecided: d.Language == "",
		NonLatinFraction: math.Round(d.NonLatinShare*1e4) / 1e4, MixedSegment: fmt.Sprintf("%.200s", d.Passage),
	}
	switch {
	case d.Verdict == language.English:
		routing.Model, routing.Reason = englishModel, "the text is English"
	case d.Verdict == language.Other:
		routing.Model, routing.Reason = multilingualModel, whyNotEnglish(d)
	case d.Script == language.NoScript:
		routing.Model, routing.Reason = r.config.Default, "the text has no letters, so the default answers"
	default:
		routing.Model, routing.Reason = r.config.Default, "the language is unclear, so the default answers"
	}
	return nil
}

// whyNotEnglish quotes none of the text, since reasons are logged.
func whyNotEnglish(d language.Detection) string {
	reason := []string{"the text is not English"}
	if d.Passage != "" {
		reason[0] = "part of " + reason[0]
	}
	if d.Script != language.Latin {
		reason = append(reason, "its script is "+d.Script)
	} else if d.Language != "" {
		reason = append(reason, "it looks like "+d.Language)
	}
	return strings.Join(reason, ": ")
}

// eachString yields the strings in a value. Keys are the programmer's words, so they are left out.
func eachString(v pyjson.Value, yield func(string) bool) bool {
	if text, isString := v.AsString(); isString {
		return yield(text)
	}
	return !slices.ContainsFunc(v.Items(), func(item pyjson.Value) bool { return !eachString(item, yield) })
}
