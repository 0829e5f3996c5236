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

// DecisionFor fills in a schema from a result that answers its questions, for callers that make their own [Request].
func DecisionFor(s *schema.Schema, result Result) (Decision, error) {
	return fillIn(s, s.Questions(), result)
}
