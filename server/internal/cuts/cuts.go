// Package cuts says in a brief decision, over HTTP or MCP, what the model did not get to read.
package cuts

import (
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// Members gives "truncated", and "shortened_questions" and "collapsed_questions" if there are any.
func Members(result laya.Result) []pyjson.Member {
	members := []pyjson.Member{pyjson.Pair("truncated", pyjson.NewBool(result.Truncated()))}
	if shortened := result.Usage.ShortenedQuestions; len(shortened) > 0 {
		members = append(members, pyjson.Pair("shortened_questions", pyjson.NewStrings(shortened)))
	}
	var collapsed []string
	for _, c := range result.Collapsed() {
		if !slices.Contains(collapsed, c.Question) { // each group of a tournament has its own
			collapsed = append(collapsed, c.Question)
		}
	}
	if collapsed != nil {
		members = append(members, pyjson.Pair("collapsed_questions", pyjson.NewStrings(collapsed)))
	}
	return members
}
