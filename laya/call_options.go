package laya

import "slices"

// CallOption sets part of one call's [Request].
type CallOption func(*Request)

// NewRequest applies options to a request.
func NewRequest(states []any, questions Questions, options ...CallOption) Request {
	r := Request{States: states, Questions: questions}
	for _, option := range options {
		option(&r)
	}
	return r
}

// WithMinConfidence marks answers whose AnswerConfidence is under the threshold. In a [Decision] they are null.
func WithMinConfidence(threshold float64) CallOption {
	return WithThresholds(Thresholds{DefaultBucket: threshold})
}

// WithThresholds is [WithMinConfidence] with a threshold for each kind of question.
func WithThresholds(t Thresholds) CallOption { return func(r *Request) { r.MinConfidence = t } }

// WithMaxLen sets how many tokens a question and its state may take together, up to 8,192.
func WithMaxLen(tokens int) CallOption { return func(r *Request) { r.MaxLen = tokens } }

// WithHeadMaxLen sets how many of those a question's instructions and options may take.
func WithHeadMaxLen(tokens int) CallOption { return func(r *Request) { r.HeadMaxLen = tokens } }

// WithBatchSize sets how many states are handed to the model at a time. It changes no result.
func WithBatchSize(states int) CallOption { return func(r *Request) { r.BatchSize = states } }

// WithoutTruncation refuses a state that does not fit, where it would otherwise be cut.
func WithoutTruncation() CallOption { return func(r *Request) { r.RefuseTruncation = true } }

// AllowCuts has [Decide], [DecideBatch] and [DecideStream] accept a state or options that were cut to fit, as Python Laya
// does, and give no [*CutError].
func AllowCuts() CallOption { return func(r *Request) { r.AllowCuts = true } }

// WithModel names the model that must answer. An [Agent] refuses the name of another.
// "auto" and the names that TypeSafe's clients send, such as "jev-latest", leave the choice open.
func WithModel(name string) CallOption { return func(r *Request) { r.Model = name } }

// WithTask picks a model by its task, such as "typed-decisions".
func WithTask(task string) CallOption { return func(r *Request) { r.Task = task } }

// WithLang gives the states' language as a code, such as "de" or "pt-BR", so that a router need not detect it.
func WithLang(code string) CallOption { return func(r *Request) { r.Lang = code } }

// WithLangGuess is [WithLang] for a hint from elsewhere, such as a locale.
func WithLangGuess(code string) CallOption { return func(r *Request) { r.LangGuess = code } }

// WithWindows reads all of a long state, in overlapping windows. The zero [Windows] suits most uses.
func WithWindows(w Windows) CallOption { return func(r *Request) { r.Windows = &w } }

// WithTournament narrows each choice of many options by rounds. The zero [Tournament] suits most uses.
func WithTournament(t Tournament) CallOption { return func(r *Request) { r.Tournament = &t } }

// WithShortlist narrows each choice of many options to those nearest to the state, by the caller's embeddings.
func WithShortlist(s Shortlist) CallOption { return func(r *Request) { r.Shortlist = &s } }

// WithCallHooks adds hooks for one call, after those of the agent or router.
func WithCallHooks(hooks ...Hooks) CallOption {
	return func(r *Request) { r.Hooks = slices.Concat(r.Hooks, hooks) }
}
