package driver

import (
	"context"
	"fmt"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// Sink declares how a kind of system is written.
type Sink struct {
	End
	// DeletesByKey says that the system can be told to remove what has a key, as by a tombstone. Other sinks of a relation
	// that retracts have the columns _diff and _position even when they have a key, unless they write Debezium's envelope.
	DeletesByKey bool
	// Run writes until the context ends or something fails, and returns promptly in either case. It is then called again,
	// after a pause.
	Run func(context.Context, Outflow) error
}

// Outflow gives a sink what it has to write. Its own methods belong to the goroutine of Run.
//
// The rows after any Mark are always the same, in the same order, though they may be cut into chunks differently, and those of
// a stream may have been erased or converted. The first commit has what a table or a view held when the sink was created. The
// changes of each commit to a table or a view are netted. With a key, a commit then has at most one change for each key: an
// Insert, a Delete or an UpdateAfter. That has an UpdateBefore, in the same chunk, only if the envelope is Debezium's.
type Outflow interface {
	Runtime
	// Delivered is the last mark given to Commit, or the sink's start. Reading begins there.
	Delivered() Mark
	// Seek has reading begin at a mark that the target has stored. It comes before the first Next, and fails if the rows that
	// follow that mark can no longer be told.
	Seek(Mark) error
	// Next waits for the next rows. They are valid until it, or Poll, is called again. If it fails because the context has
	// ended, it may be called again with another.
	Next(context.Context) (*Chunk, error)
	// NextThrough is Next that gives nil instead of waiting for rows of commits after a position.
	NextThrough(ctx context.Context, position int64) (*Chunk, error)
	// Poll is Next that gives nil instead of waiting. It never does so within a commit.
	Poll() (*Chunk, error)
	// Commit stores, on disk, that all up to a mark has been delivered, together with changes to the sink's records. The log
	// may then let go of those rows.
	Commit(Mark, Records) error
}

// Chunk is some rows of one commit, at least one. It has the columns of Spec.Columns.
type Chunk struct {
	*format.Rows
	Position int64 // of the commit
	Time     int64 // of the commit, as a timestamptz
	Initial  bool  // the rows are what the relation held when the sink was created
	Start    Mark  // just before the first row
	End      Mark  // just after the last row
}

// After is the mark just after one of the rows.
func (c *Chunk) After(row int) Mark {
	if row == c.Len-1 {
		return c.End
	}
	return Mark{Position: c.Start.Position, Within: c.Position, Rows: c.Start.Rows + int64(row) + 1}
}

// Mark is a place in what a sink writes: after all of the commits up to Position, and so many rows of the next that has any.
type Mark struct {
	Position int64 `json:"position"`
	Within   int64 `json:"within,omitempty"` // the position of that next commit, unless Rows is 0
	Rows     int64 `json:"rows,omitempty"`
}

// EndsCommit reports whether the mark lies between two commits.
func (m Mark) EndsCommit() bool { return m.Rows == 0 }

// Before reports whether the mark is earlier than another.
func (m Mark) Before(other Mark) bool {
	return m.Position < other.Position || m.Position == other.Position && m.Rows < other.Rows
}

// LastCommit is the position of the last commit that has rows before the mark.
func (m Mark) LastCommit() int64 { return max(m.Position, m.Within) }

// Covers reports whether a row comes before the mark, given its commit and its index in that, which counts erased rows too.
func (m Mark) Covers(position, index int64) bool {
	return position <= m.LastCommit() && (m.EndsCommit() || position < m.Within || index < m.Rows)
}

// String gives the form in which a target stores a mark. That of Chunk.After also names a row, until one next to it is erased.
func (m Mark) String() string { return fmt.Sprintf("%d-%d-%d", m.Position, m.Within, m.Rows) }

// ParseMark is the inverse of Mark.String.
func ParseMark(text string) (m Mark, err error) {
	_, err = fmt.Sscanf(text, "%d-%d-%d", &m.Position, &m.Within, &m.Rows)
	if err != nil || m.Rows < 0 || m.String() != text {
		return Mark{}, sqlerr.New(sqlerr.DataCorrupted, "the target has %q in place of the sink's position", text)
	}
	return m, nil
}
