package exec

import (
	"context"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/reach"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/replay"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
)

// These are declared in the packages beneath this one.
//
//nolint:revive // each is documented where it is declared
type (
	Query        = pipeline.Query
	Cursor       = cursor.Cursor
	Reader       = cursor.Reader
	Transaction  = transaction.Transaction
	Savepoint    = transaction.Savepoint
	Disorder     = transaction.Disorder
	Definitions  = transaction.Definitions
	Table        = table.Writer
	Bookmark     = stream.Bookmark
	Tap          = stream.Tap
	Reject       = rejects.Reject
	Reason       = rejects.Reason
	Resumption   = replay.Resumption
	Replay       = replay.Plan
	QueryStatus  = monitor.QueryStatus
	StreamStatus = monitor.StreamStatus

	CheckpointStatus = checkpoint.Status
)

// These are declared in the packages beneath this one.
const (
	Late        = rejects.Late
	Failed      = rejects.Failed
	Malformed   = rejects.Malformed
	StartAfresh = replay.StartAfresh
)

// Vet is pipeline.Query.Validate.
func Vet(query Query) error { return query.Validate() }

// Remembers is reach.Remembers.
func Remembers(g *graph.Graph) bool { return reach.Remembers(g) }

// ErrCannotResume is replay.ErrCannotResume.
func ErrCannotResume(position int64) *sqlerr.Error { return replay.ErrCannotResume(position) }

// IsPassing is table.IsTransient.
func IsPassing(err error) (wait func(context.Context) error, passing bool) {
	return table.IsTransient(err)
}
