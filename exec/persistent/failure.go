package persistent

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
)

// A persistent query that fails gives up its memory, and keeps its checkpoint and the input after it.
// Those downstream of it wait. If it was the disk that stopped it, it is stalled, and is started again unasked.

// attempt does some of the query's work, and fails the query if that fails or panics. The caller holds q.running.
func (q *Query) attempt(work func() error) {
	defer q.output.NotifyProgress()
	err := q.guard(work)
	// The commit that replaces a query may also drop its input, a moment before the query is stopped.
	superseded := q.ceiling.Load() != saturating.Never && sqlerr.Is(err, sqlerr.UndefinedTable)
	if err != nil && !q.stopping.Load() && !superseded {
		q.fail(err)
	}
	q.beginTrain()
}

func (q *Query) guard(work func() error) error {
	return guard.Run(q.manager.runtime.Logger, q.name(), work)
}

func (q *Query) fail(cause error) {
	q.failure.Store(sqlerr.From(cause))
	if q.manager.runtime.Log.Stream(q.output.Relation().ID) != nil { // or else it has been dropped, with its input
		q.manager.runtime.Logger.Error("persistent query failed", "query", q.name(), "error", cause)
	}
	q.alarm.Cancel()
	q.pipeline.Free()
	q.throttle.Release()
	q.output.NotifyProgress() // it may never run a slice, and somebody may be waiting for one
	q.manager.config.WakeMaintenance()
}

// health says why the query does not run, if it does not.
func (q *Query) health() error {
	if q.stopping.Load() {
		return stream.ErrDropped(q.name())
	}
	cause := q.failure.Load()
	if cause == nil {
		return nil
	}
	relation := q.output.Relation()
	err := sqlerr.New(cause.Code, `the query of %s "%s" has failed: %w`, relation.Kind, q.name(), cause)
	if err.Detail = cause.Detail; q.planned.Invalid != nil {
		return err.WithHint("Its stored text is no longer accepted. Give it another with CREATE OR REPLACE %s, or drop it.", relation.Keyword())
	} else if q.isStalled() {
		return err.WithHint("It goes on by itself when it can.")
	}
	return err.WithHint("Once the cause is gone, ALTER %s … RESUME goes on from its last checkpoint.", relation.Keyword())
}

// isStalled is true of a query that has failed for a reason that may pass.
func (q *Query) isStalled() bool {
	cause := q.failure.Load()
	return cause != nil && IsDiskFailure(cause)
}

// IsDiskFailure reports whether an error may pass once the disk has room or works again.
func IsDiskFailure(err error) bool {
	return sqlerr.Is(err, sqlerr.DiskFull) || sqlerr.Is(err, sqlerr.IOError)
}

// Resume starts a failed query again, and reports whether it had failed. The caller holds the definitions lock.
func (m *Manager) Resume(relation *catalog.Relation) (bool, error) {
	q, err := m.queryOf(relation)
	if err != nil {
		return false, err
	}
	if x := q.output.Heap(); q.failure.Load() == nil && (x == nil || x.Overflow() == nil) {
		return false, nil
	}
	return true, m.Derive(q.output.Relation(), q.planned)
}

// ResumeStalled starts again the queries that the disk has stopped, and reports whether there were any.
func (m *Manager) ResumeStalled(ctx context.Context) (found bool) {
	for q := range m.All() {
		if q.isStalled() {
			found = true
			m.resumeStalled(ctx, q)
		}
	}
	return found
}

func (m *Manager) resumeStalled(ctx context.Context, q *Query) {
	release, err := m.runtime.Streams.HoldDefinitions(ctx)
	if err != nil {
		return
	}
	defer release()
	if Of(q.output) != q || q.stopping.Load() { // somebody else has resumed, replaced or dropped it
		return
	}
	if _, err := m.Resume(q.output.Relation()); err != nil {
		m.runtime.Logger.Error("could not resume a persistent query", "query", q.name(), "error", err)
	}
}
