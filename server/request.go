package server

import (
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// Limits of one request, which no retry gets past.
const (
	maxStates        = 1024
	maxRequestTokens = 4 << 20 // laya-serve's largest batch: 64 states by 64 questions of 1,024 tokens
	maxAnswerBytes   = 32 << 20
)

// largeChoice is the most options that laya-serve puts in one question; more seldom fit the model's budgets.
const largeChoice = 100

// Fields that would change the answer if they worked, and so cannot be ignored.
var (
	inProcessFields = []string{"hooks", "on_predict_start", "on_predict_end", "hooks_raise", "hooks_timeout", "diagnostics"}
	mediaFields     = []string{"assets", "image", "images", "audio", "video", "videos", "media"}
)

func hasBatch(body pyjson.Value) bool { return body.Get("states").Exists() }

// request reads the states and controls of a body, and its "questions" unless a route gives others.
func (x *exchange) request(body pyjson.Value, questions laya.Questions) (r laya.Request, err error) {
	if questions != nil {
		body = with(body, pair("questions", placeholders(questions)))
	}
	if err := checkFields(body); err != nil {
		return r, err
	}
	body = with(body, pair("questions", rewrite(body.Get("questions"), instructByID)))
	if r, err = laya.ParseRequest([]byte(body.Dumps())); err != nil {
		return r, err
	}
	if questions != nil {
		r.Questions = questions
		err = r.Validate()
	}
	if budget := x.config.MaxTokenBudget; max(r.MaxLen, r.HeadMaxLen) > budget {
		return r, invalid("", "max_len and head_max_len may be at most %d on this server", budget)
	}
	r.RefuseTruncation = r.RefuseTruncation || x.config.RefuseTruncation
	if body.Get("tournament").IsNone() {
		r.Tournament = x.defaultTournament(r)
	}
	return r, err
}

// placeholders stand in for questions that the wire form may be unable to spell, so that controls can name them.
func placeholders(questions laya.Questions) pyjson.Value {
	members := make([]pyjson.Member, len(questions))
	for i, q := range questions {
		members[i] = pair(q.ID, object(text("type", schema.Noul.String())))
	}
	return object(members...)
}

// checkFields refuses what is HTTP's to refuse, with laya-serve's statuses. The rest is left to [laya.ParseRequest].
func checkFields(body pyjson.Value) error {
	states, questions := body.Get("states"), body.Get("questions")
	switch sorted := body.Get("sort_by_length"); {
	case !states.Exists() && body.Get("state").IsNone():
		return malformed(`the request has no "state"`)
	case states.Exists() && (states.Kind() != pyjson.Array || states.Len() == 0 || slices.ContainsFunc(states.Items(), pyjson.Value.IsNone)):
		return malformed(`"states" must be an array of at least one state, with no null`)
	case questions.Kind() != pyjson.Object:
		return malformed(`"questions" must be an object of id to question`)
	case states.Len() > maxStates:
		return tooLarge("%d states are over the limit of %d", states.Len(), maxStates)
	case questions.Len() > schema.MaxQuestions:
		return tooLarge("%d questions are over the limit of %d", questions.Len(), schema.MaxQuestions)
	case !sorted.IsNone() && sorted.Kind() != pyjson.Bool:
		return invalid("sort_by_length", "must be true or false")
	}
	for key, v := range body.Members() {
		switch {
		case v.IsNone():
		case slices.Contains(inProcessFields, key):
			return invalid(key, "works only inside the server's process, and cannot be sent")
		case slices.Contains(mediaFields, key) && (v.Kind() < pyjson.Array || v.Len() > 0):
			return invalid(key, "the model reads only text")
		}
	}
	return nil
}

// instructByID lets a question's id stand for its instructions, which TypeSafe's clients may leave out.
func instructByID(id string, question pyjson.Value) pyjson.Value {
	if question.Kind() == pyjson.Object && question.Get("instructions").IsNone() {
		return with(question, text("instructions", id))
	}
	return question
}

func (x *exchange) defaultTournament(r laya.Request) *laya.Tournament {
	over := func(n int) bool {
		return slices.ContainsFunc(r.Questions, func(q laya.Question) bool { return isChoiceOver(q, n) })
	}
	switch group := x.config.TournamentGroup; {
	case group > 0 && over(group):
		return &laya.Tournament{GroupSize: group}
	case group == 0 && r.MaxLen == 0 && r.HeadMaxLen == 0 && over(largeChoice):
		return &laya.Tournament{}
	}
	return nil
}

func isChoiceOver(q laya.Question, options int) bool {
	return q.Type == schema.Choice && len(q.Options) > options
}

// option reads a boolean that a route adds to the request's controls.
func option(body pyjson.Value, key string) (bool, error) {
	set, isBool := body.Get(key).AsBool()
	if !isBool && !body.Get(key).IsNone() {
		return false, invalid(key, "must be true or false")
	}
	return set, nil
}
