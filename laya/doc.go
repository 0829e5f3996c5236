// Package laya answers typed questions about a text with the Laya model, on the CPU and in pure Go.
//
// Laya writes no text. It reads a state (a text, or any JSON) and gives a probability to each option of a question.
// Load a model once, and share the [Agent] between goroutines:
//
//	agent, err := laya.Load(ctx, "english") // a name, a hub id or a folder
//	if err != nil {
//		return err
//	}
//	defer agent.Close()
//
// # From a struct
//
// [Decide] fills in a struct of enums, booleans and bounded integers:
//
//	type Ticket struct {
//		Department string `json:"department" enum:"billing,support,sales" description:"Which team should handle this?"`
//		Urgency    int    `json:"urgency" minimum:"0" maximum:"2"`
//		NeedsHuman bool   `json:"needs_human"`
//	}
//	ticket, err := laya.Decide[Ticket](ctx, agent, "I was charged twice, refund me.")
//
// # From a schema
//
// [Agent.Decide] does the same for a JSON schema, and keeps the details:
//
//	ticket, err := schema.Parse(schemaJSON)
//	decision, err := agent.Decide(ctx, "I was charged twice, refund me.", ticket)
//	fmt.Println(decision.Values) // a JSON object; Values.Decode fills a struct
//
// # From questions
//
// [Agent.Predict] takes the three kinds of question directly, and returns their probabilities:
//
//	result, err := agent.Predict(ctx, "I was charged twice, refund me.", laya.Questions{
//		laya.Choice("team", "Which team should handle this?", "billing", "support", "sales"),
//		laya.Score("urgency", "How urgent is this?", "can wait", "soon", "critical"),
//		laya.Noul("human", "Does this need a human agent?"),
//	})
//
// Each has a batch form and a [Stream] form, and all are short for [Agent.Do] with a [Request]. A [Router] has the same calls.
// [WithMinConfidence] marks the answers that the model is unsure of. A state that is too long is cut, and [Usage] says so,
// or for a struct a [*CutError]; [WithWindows] reads all of it. [WithTournament] and [WithShortlist] are for
// choices of many options. [Hooks] observe, reshape, answer or refuse calls.
//
// # States
//
// A string or []byte is text. A [encoding/json.RawMessage] is read as JSON, and any other value is marshalled
// as encoding/json would. A long array keeps its end, as suits a conversation; anything else keeps its start.
//
// # Precision
//
// [Fast], the default, multiplies in 8-bit integers and computes a question again in [Exact] when the rounding
// could change its decision. The first load of a model in Fast packs the weights into a cache.
// [Agent.Verify] compares the two on your own requests.
//
// # Errors
//
// A fault in the caller's input is an [*InputError] that names the place, or a [*SyntaxError] for a text that is not JSON.
// A call returns its context's error when that ends, and [ErrClosed] once the agent is closed.
package laya
