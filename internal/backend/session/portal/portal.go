// Package portal runs compiled statements and sends their rows to the client.
//
// As in PostgreSQL, a portal is a statement that is running or ready to run, and a cursor is a portal that
// DECLARE has made. FETCH and the protocol's Execute each work on both.
package portal

import (
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
)

// Portal is a command and how far it has run.
type Portal struct {
	Command *Command
	Columns []result.Column // the command's, in the formats that the client has asked for
	SQL     string
	Hold    bool // it outlives its transaction, if that commits
	Binary  bool // it was declared BINARY

	created     int64
	bytes       int64 // retained in the session's account
	uncommitted bool  // the transaction that made it is still in progress
	depth       int   // rolling back to any of that transaction's first depth savepoints closes it

	ran      bool          // a command without rows has been run
	source   result.Source // nil until a command with rows is opened
	lostRows bool          // a fetch failed after it had taken rows, which its client will have thrown away
}

// Endless reports whether only the client can end the rows of a portal that has been opened.
func (p *Portal) Endless() bool { return p.source.Endless() }

// Close stops the portal's query. Table.Close does this for a portal that has a name.
func (p *Portal) Close() {
	if p.source != nil {
		p.source.Close()
	}
}

// WithFormats copies a result's columns, and marks those that the client wants in binary. binary has no
// entry for all text, one for all columns, or one for each.
func WithFormats(columns []result.Column, binary []bool) ([]result.Column, error) {
	if columns == nil {
		return nil, nil
	}
	if len(binary) > 1 && len(binary) != len(columns) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d result formats but query has %d columns",
			len(binary), len(columns))
	}
	formatted := make([]result.Column, len(columns))
	for i, column := range columns {
		column.Binary = len(binary) > 0 && binary[min(i, len(binary)-1)]
		formatted[i] = column
	}
	return formatted, nil
}
