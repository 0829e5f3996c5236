package laya

import (
	"strings"

	"github.com/layago/laya-go/schema"
)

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
	return model == "" || name == autoModel || name == "laya-rl-agent" || name == "jev" || strings.HasPrefix(name, "jev-")
}

func isSameModel(a, b string) bool {
	nameA, published := PublishedName(a)
	nameB, _ := PublishedName(b)
	return strings.EqualFold(a, b) || published && nameA == nameB
}

// DecisionFor fills in a schema from a result that answers its questions, for callers that make their own [Request].
func DecisionFor(s *schema.Schema, result Result) (Decision, error) {
	return fillIn(s, s.Questions(), result)
}
