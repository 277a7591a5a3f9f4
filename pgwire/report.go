package pgwire

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
)

// report is an error or a notice about the given text, as the protocol has it.
func (c *conn) report(severity Severity, e *sqlerr.Error, text string) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: string(severity), SeverityUnlocalized: string(severity),
		Code:    string(cmp.Or(e.Code, sqlerr.SuccessfulCompletion)),
		Message: c.printable(e.Message), Detail: c.printable(e.Detail), Hint: c.printable(e.Hint), Where: c.printable(e.Where),
		SchemaName: c.printable(e.SchemaName), TableName: c.printable(e.Table), ColumnName: c.printable(e.Column), ConstraintName: c.printable(e.Constraint),
		Position: int32(e.Position(text)),
	}
}

// printable makes text that may quote bad input safe to send, in the client's character set. A NUL would end its field early.
func (c *conn) printable(text string) string {
	const replacement = string(utf8.RuneError)
	return c.charset.EncodeMessage(strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement))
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
