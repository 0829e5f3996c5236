package schema

import (
	"fmt"
	"strconv"

	"github.com/layago/laya-go/internal/pyjson"
)

// Error refuses a schema, a question or another part of a request.
type Error struct {
	Path   string // such as "properties.urgency" or "questions.team"; empty for the whole input
	Reason string
}

func (e *Error) Error() string {
	switch quoted := strconv.Quote(e.Path); {
	case e.Path == "":
		return e.Reason
	case len(quoted) != len(e.Path)+2: // the user's names must not reach a terminal as control codes
		return quoted + ": " + e.Reason
	}
	return e.Path + ": " + e.Reason
}

// SyntaxError refuses a text that is not JSON, and gives the line and column.
type SyntaxError = pyjson.SyntaxError

func errorAt(path, format string, args ...any) error {
	return &Error{Path: path, Reason: fmt.Sprintf(format, args...)}
}
