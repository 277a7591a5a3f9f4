package database

import (
	"context"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

// Only DDL may change which relations and queries the engine has, so the engine is private to this package.
// Each other user is given one of these interfaces.

// Executor runs clients' queries and writes. It checks no privileges.
type Executor interface {
	Open(ctx context.Context, query pipeline.Query, limit int64, reader cursor.Reader) (*cursor.Cursor, error)
	BeginWith(*lock.Holder) *transaction.Transaction
	Newest() (position int64, err error)
	RegisterSnapshot(position int64) (release func())
	Indexes(relation uint64) []*graph.Index
	Recent(g *graph.Graph, rows int64) graph.Since
}

// RejectLog takes the rows that aurora.rejects lists.
type RejectLog interface {
	Reject(rejects.Reject)
	SaveRejects()
}

// Maintenance carries out CHECKPOINT, VACUUM and BACKUP.
type Maintenance interface {
	Checkpoint(ctx context.Context) error
	Vacuum(ctx context.Context) error
	Backup(ctx context.Context, send commitlog.SendFile) error
}

// Monitor reports on the whole engine. Viewer shows the part of it that one role may see.
type Monitor interface {
	Health() error
	Commits() int64
	Checkpoints() checkpoint.Status
	Streams() []monitor.StreamStatus
	Queries(zone *datetime.Zone) []monitor.QueryStatus
}

// Executor returns the means to run queries and writes.
func (db *Database) Executor() Executor { return db.engine }

// RejectLog returns the log of rejected rows.
func (db *Database) RejectLog() RejectLog { return db.engine }

// Maintenance returns the means to take checkpoints and backups.
func (db *Database) Maintenance() Maintenance { return db.engine }

// Monitor returns the engine's health and meters.
func (db *Database) Monitor() Monitor { return db.engine }

// Memory returns the server's memory budget.
func (db *Database) Memory() *memory.Budget { return db.engine.Memory }
