// Package rejects keeps the newest rows that queries and COPY have skipped, which users see as aurora.rejects.
//
// The list is saved in one file of state, by a timer's goroutine or by whoever asks. That file is saved
// before any query's checkpoint, so a replay finds again whatever rejects of persistent queries it lacks.
package rejects

import (
	"strings"

	"aurora-sql/catalog/access"
)

// Reason says why a row was rejected.
type Reason string

// The reasons.
const (
	Late      Reason = "late"
	Failed    Reason = "error"
	Malformed Reason = "malformed"
)

// Reject is a row that a query skipped, or a line that a COPY did.
type Reject struct {
	Time     int64
	Relation string
	Query    string
	Reason   Reason
	Detail   string
	Data     string
	Inputs   []uint64      // the relations that its data may have come from
	Role     access.RoleID // of the cursor that skipped it
}

func (r *Reject) size() int { return len(r.Query) + len(r.Detail) + len(r.Data) + 8*len(r.Inputs) }

// Serial numbers the rejects of one persistent query or connector from 1, so that a replay does not list them
// twice. Other rejects have the zero value.
type Serial struct {
	Relation           uint64
	Generation, Number int64
}

// Excerpt makes any bytes into valid text of bounded length.
func Excerpt(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
