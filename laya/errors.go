package laya

import (
	"errors"
	"fmt"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/schema"
)

// InputError refuses a request. Its Path names the place, such as "questions.team", and its Reason the cause.
type InputError = schema.Error

// SyntaxError refuses a text that is not JSON, and gives the line and column.
type SyntaxError = schema.SyntaxError

// ErrClosed is returned by calls that [Agent.Close] interrupted, and by later ones.
var ErrClosed = engine.ErrClosed

// IsRefusal reports whether err is the fault of one request, so that others can still be answered.
func IsRefusal(err error) bool {
	_, input := errors.AsType[*InputError](err)
	_, syntax := errors.AsType[*SyntaxError](err)
	return input || syntax
}

func refuse(path, format string, args ...any) error {
	return &InputError{Path: path, Reason: fmt.Sprintf(format, args...)}
}
