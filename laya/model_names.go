package laya

import (
	"slices"
	"strings"
)

// The models that every router has.
const (
	englishModel      = "english"
	multilingualModel = "multilingual"
	workflowModel     = "typed-decisions"
)

// autoModel in a request leaves the choice to the router.
const autoModel = "auto"

var builtinSources = map[string]string{
	englishModel:      "convaiinnovations/laya",
	multilingualModel: "convaiinnovations/laya/multilingual",
	workflowModel:     "convaiinnovations/laya/typed-decisions",
}

// modelAliases are the other names that Python Laya accepts.
var modelAliases = map[string][]string{
	englishModel:      {"en", "laya", "default"},
	multilingualModel: {"multi", "ml", "laya-multilingual"},
	workflowModel:     {"typed", "typed_decisions", "decisions", "laya-typed-decisions"},
}

func canonicalModelName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	for canonical, aliases := range modelAliases {
		if slices.Contains(aliases, name) {
			return canonical
		}
	}
	return name
}

// PublishedName reports which of Laya's own checkpoints a name, an alias or a hub id stands for: "english",
// "multilingual" or "typed-decisions".
func PublishedName(model string) (name string, published bool) {
	name = canonicalModelName(model)
	for own, source := range builtinSources {
		if name == own || name == source || name == strings.Replace(source, "/laya/", "/laya-", 1) {
			return own, true
		}
	}
	return "", false
}

// familyNames stand for English in a router, as in Python, and for whichever model an agent has loaded.
var familyNames = []string{"laya", "default"}

// LeavesChoice reports whether a request's model is no checkpoint in particular: clients of TypeSafe's API always
// send a name of Jev's, and every result is signed laya-rl-agent.
func LeavesChoice(model string) bool {
	name := canonicalModelName(model)
	return model == "" || name == autoModel || name == wireModel || name == "jev" || strings.HasPrefix(name, "jev-")
}

func isSameModel(a, b string) bool {
	nameA, published := PublishedName(a)
	nameB, _ := PublishedName(b)
	return strings.EqualFold(a, b) || published && nameA == nameB
}
