package pgwire

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
)

// report is an error or a notice about the given text, as the protocol has it.
func report(severity Severity, e *sqlerr.Error, text string) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: string(severity), SeverityUnlocalized: string(severity),
		Code:    string(cmp.Or(e.Code, sqlerr.SuccessfulCompletion)),
		Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint), Where: printable(e.Where),
		TableName: printable(e.Table), ColumnName: printable(e.Column), ConstraintName: printable(e.Constraint),
		Position: int32(e.Position(text)),
	}
}

// printable makes text that may quote bad input safe to send: a NUL would end its field early.
func printable(text string) string {
	const replacement = string(utf8.RuneError)
	return strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
}

// texts are the SQL that the offset of an error can point into.
type texts struct {
	current             string
	statements, portals namedTexts
}

// namedTexts keeps only texts in which bytes and characters differ. SQL can drop a statement
// without our knowing, so their number is bounded; the cost of losing one is an inexact position.
type namedTexts map[string]string

const maxNamedTexts = 1024

func (t *namedTexts) set(name, text string) {
	if utf8.RuneCountInString(text) == len(text) {
		delete(*t, name)
		return
	}
	if *t == nil || len(*t) >= maxNamedTexts {
		*t = namedTexts{}
	}
	(*t)[name] = text
}
