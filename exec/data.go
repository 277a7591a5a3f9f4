package exec

import (
	"context"
	"sort"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/replay"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
)

// This file is the part of the Engine that reads and writes rows.

// Open starts a query at the newest position, which it waits for derived streams to reach. It ends
// after a limit of wall-clock time, in microseconds, unless that is 0.
func (e *Engine) Open(ctx context.Context, query pipeline.Query, limit int64, reader cursor.Reader) (*cursor.Cursor, error) {
	return cursor.Open(ctx, &e.cursors, query, limit, reader)
}

// CheckResume fails unless a second run of a query is sure to repeat what the first one remembered.
func (e *Engine) CheckResume(ctx context.Context, r replay.Resumption) error {
	return replay.CheckResume(ctx, e.streams, r)
}

// Recent says where a cursor is to start so as to send what the newest so many rows of its streams have caused.
func (e *Engine) Recent(g *graph.Graph, rows int64) graph.Since {
	return replay.Recent(e.streams, g, e.Head(), rows)
}

// Indexes lists the committed indexes of a table or a materialized view.
func (e *Engine) Indexes(relation uint64) []*graph.Index { return e.streams.Indexes(relation) }

// RegisterSnapshot says that queries will read as of a position until release is called, and so keeps that cheap.
func (e *Engine) RegisterSnapshot(position int64) (release func()) {
	return e.heaps.Snapshots.Register(position)
}

// Begin starts a transaction that has locks of its own, and releases them when it ends.
func (e *Engine) Begin() *transaction.Transaction { return e.BeginWith(nil) }

// BeginWith starts a transaction whose locks are a session's.
func (e *Engine) BeginWith(locks *lock.Holder) *transaction.Transaction {
	return transaction.Begin(&e.transactions, locks)
}

// Admit waits until some rows may be written to a stream or a table: until its lagging readers allow them, and
// it is within its max_bytes.
func (e *Engine) Admit(ctx context.Context, relation *catalog.Relation, rows int) error {
	if !e.backpressure.Active() && relation.Options.MaxBytes == 0 {
		return nil
	}
	s, err := e.streams.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	if err := e.backpressure.Admit(ctx, relation.ID, int64(rows)+checkpoint.RowsPerTrain); err != nil {
		return err
	}
	return e.maintenance.MakeRoom(ctx, s)
}

// Stream finds a stored relation, for the connectors that read or write it.
func (e *Engine) Stream(relation *catalog.Relation) (*stream.Stream, error) {
	return e.streams.Get(relation.ID, relation.Name)
}

// FirstRowsBetween is the method of that name of a relation's stream. One that has been dropped has no rows.
func (e *Engine) FirstRowsBetween(relation uint64, from, before int64) int64 {
	if s := e.streams.Find(relation); s != nil {
		return s.FirstRowsBetween(from, before)
	}
	return before
}

// PositionOfRow gives that of the commit which has the row after a stream's first so many, or else the next one to come.
func (e *Engine) PositionOfRow(relation *catalog.Relation, rows int64) int64 {
	s := e.streams.Find(relation.ID)
	if s == nil {
		return 1
	}
	return 1 + int64(sort.Search(int(e.Head()), func(i int) bool { return s.Stored().RowNumberAt(int64(i)+2) > rows }))
}

// RejectList is the list behind aurora.rejects.
func (e *Engine) RejectList() *rejects.List { return e.rejects }

// Reject records a rejected row, at the present time.
func (e *Engine) Reject(reject rejects.Reject) {
	reject.Time = e.runtime.Now()
	e.rejects.Add(reject, rejects.Serial{})
}

// SaveRejects makes the rejects so far durable. If it cannot it logs why, and the next checkpoint tries again.
func (e *Engine) SaveRejects() { e.rejects.Flush() }
