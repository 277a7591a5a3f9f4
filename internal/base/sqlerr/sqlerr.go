// Package sqlerr holds the errors and notices that clients see, in PostgreSQL's terms.
//
// A message is brief and lower-case. Detail and hint are full sentences. An error that reaches
// a client without a SQLSTATE is a bug, and is reported as one.
package sqlerr

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// Code is a SQLSTATE.
type Code string

// Error is an error, a warning or a notice.
type Error struct {
	Code       Code
	Message    string
	Detail     string
	Hint       string
	Where      string // what was being done, such as the line of a COPY
	SchemaName string
	Table      string
	Column     string
	Constraint string
	// Offset is the 1-based byte offset of the fault in the text that the client sent, or 0.
	Offset int

	cause error
}

// New formats a message as fmt.Errorf does, %w included.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Unsupported refuses a feature by name.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// From returns the Error in err's chain. Any other failure becomes an internal error.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return New(InternalError, "%w", err)
}

// Is reports whether err carries the given SQLSTATE.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Position is the Offset as clients count it, in the characters of their text.
func (e *Error) Position(text string) int {
	if e.Offset > 0 && e.Offset <= len(text)+1 {
		return utf8.RuneCountInString(text[:e.Offset-1]) + 1
	}
	return e.Offset
}

// The methods below return a copy, so that an Error may be a shared package-level value.

// At points to a 0-based byte offset, as the parser gives it. The first, innermost position
// stays, and a negative one, which the parser uses for none, is passed over.
func (e *Error) At(location int32) *Error {
	c := *e
	if c.Offset == 0 && location >= 0 {
		c.Offset = int(location) + 1
	}
	return &c
}

// WithDetail adds facts about the fault.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithHint says what the user can do about it.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithWhere says what was being done.
func (e *Error) WithWhere(format string, args ...any) *Error {
	c := *e
	c.Where = fmt.Sprintf(format, args...)
	return &c
}

// IsIntervention is true of the codes that say a statement was stopped from outside, by a cancel, a
// time-out or a shutdown.
func (c Code) IsIntervention() bool { return c[:2] == "57" }

// IsWarning is true of the codes that only a warning has.
func (c Code) IsWarning() bool { return c[:2] == "01" }

// WithoutPosition drops the position, for an error in some text that the client has not just sent.
func (e *Error) WithoutPosition() *Error {
	c := *e
	c.Offset = 0
	return &c
}
