package server

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/layago/laya-go/laya"
)

// assumedMaxLen stands for the budget of a model that is not yet known. It is the largest of Laya's own.
const assumedMaxLen = 1024

// bundleRepo holds all of Laya's checkpoints, so it names none of them to a router.
const bundleRepo = "convaiinnovations/laya"

// router is what the server uses of a [laya.Router].
type router interface {
	RouteRequest(ctx context.Context, r laya.Request) ([]laya.Routing, error)
	Models() []string
	Loaded() []string
}

// model hides whether one checkpoint answers or a router picks among several.
type model struct {
	decider      laya.Decider
	router       router // nil for one checkpoint
	name, source string // of that one
	maxLen       int
	since        time.Time
}

func newModel(d laya.Decider) *model {
	m := &model{decider: d, name: "laya", maxLen: assumedMaxLen, since: time.Now()}
	m.router, _ = d.(router)
	if agent, ok := d.(interface{ Info() laya.Info }); ok {
		info := agent.Info()
		m.source, m.maxLen = info.Model, info.MaxLen
		if name, published := laya.PublishedName(info.Model); published {
			m.name = name
		} else if path, err := filepath.Abs(info.Model); err == nil && info.Model != "" {
			m.name = filepath.Base(path)
		}
	}
	return m
}

func (m *model) names() []string {
	if m.router != nil {
		return m.router.Models()
	}
	return []string{m.name}
}

func (m *model) loaded() []string {
	if m.router != nil {
		return m.router.Loaded()
	}
	return m.names()
}

// find returns the name under which a model is served.
func (m *model) find(asked string) (name string, served bool) {
	if m.source != "" && asked == m.source {
		return m.name, true
	}
	published, _ := laya.PublishedName(asked)
	for _, name := range m.names() {
		if strings.EqualFold(name, asked) || name == published {
			return name, true
		}
	}
	return "", false
}

// leavesChoice reports whether a name asks for no checkpoint in particular.
func (m *model) leavesChoice(asked string) bool {
	if m.router == nil {
		return laya.Request{Model: asked}.CheckModel("") == nil // even a model with no name would answer
	}
	return strings.EqualFold(asked, bundleRepo) || laya.LeavesChoice(asked)
}

// untagged reads a name in Ollama's style: NAME:latest is NAME, and laya:CHECKPOINT is that checkpoint.
func (m *model) untagged(asked string) string {
	if _, served := m.find(asked); served {
		return asked
	}
	name, tag, _ := strings.Cut(asked, ":")
	if strings.EqualFold(tag, "latest") {
		return name
	}
	if _, published := laya.PublishedName(tag); published && tag != "" && strings.EqualFold(name, "laya") {
		return tag
	}
	return asked
}

// resolve leaves in a request only the name of a model that is served, or none. Clients send their vendors' names,
// so an unknown bare name is answered, with a remark. A path, a hub id or another of Laya's checkpoints is refused.
func (m *model) resolve(r *laya.Request) (remark string, _ error) {
	asked := m.untagged(strings.TrimSpace(r.Model))
	name, served := m.find(asked)
	_, published := laya.PublishedName(asked)
	switch {
	case m.leavesChoice(asked):
		name = ""
	case served:
	case published || strings.ContainsAny(asked, `/\`) || strings.ContainsAny(asked[:1], ".~"):
		return "", m.notServed("model", asked)
	default:
		remark = fmt.Sprintf("there is no model %.80q here; ", asked)
	}
	if m.router != nil {
		r.Model = name
		return remark, nil
	}
	if _, served := m.find(r.Task); !served && r.Task != "" && name == "" {
		return "", m.notServed("task", r.Task)
	}
	r.Model, r.Task = "", ""
	return remark, nil
}

func (m *model) notServed(field, asked string) error {
	return invalid(field, "%.80q is not served here; leave it out, or use one of: %s", asked, strings.Join(m.names(), ", "))
}

// answer returns results that all name their checkpoint.
func (m *model) answer(ctx context.Context, r laya.Request, remark string) ([]laya.Result, error) {
	results, err := m.decider.Do(ctx, r)
	for i := range results {
		results[i].Routing = m.remarked(results[i].Routing, remark)
	}
	return results, err
}

func (m *model) route(ctx context.Context, r laya.Request) ([]*laya.Routing, error) {
	remark, err := m.resolve(&r)
	if err != nil {
		return nil, err
	}
	if m.router == nil {
		return slices.Repeat([]*laya.Routing{m.remarked(nil, remark)}, len(r.States)), nil
	}
	routings, err := m.router.RouteRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	return each(routings, func(_ int, routing laya.Routing) (*laya.Routing, error) { return m.remarked(&routing, remark), nil })
}

func (m *model) remarked(given *laya.Routing, remark string) *laya.Routing {
	routing := *cmp.Or(given, &laya.Routing{Model: m.name, Repo: m.source, Reason: "the server has one model"})
	routing.Reason = remark + routing.Reason
	return &routing
}
