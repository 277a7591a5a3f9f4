package exec

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// A persistent query that fails gives up its memory, and keeps its checkpoint and the input after it.
// Those downstream of it wait. If it was the disk that stopped it, it is started again unasked.

// attempt does some of the query's work. The caller holds q.running.
func (q *persistent) attempt(work func() error) {
	defer q.derived.progress.notify()
	err := q.guard(work)
	// The commit that replaces a query may also drop its input, a moment before the query is stopped.
	superseded := q.ceiling.Load() != never && sqlerr.Is(err, sqlerr.UndefinedTable)
	if err != nil && !q.stopping.Load() && !superseded {
		q.fail(err)
	}
	q.beginTrain()
}

func (q *persistent) fail(cause error) {
	q.failure.Store(sqlerr.From(cause))
	if q.engine.log.Stream(q.derived.relation().ID) != nil { // or else it has been dropped, with its input
		q.engine.logger.Error("persistent query failed", "query", q.label, "error", cause)
	}
	q.alarm.cancel()
	q.free()
	q.pace.set(false)
	q.derived.progress.notify() // it may never run a slice, and somebody may be waiting for one
	q.engine.upkeep.wake.raise()
}

// health says why the query does not run, if it does not.
func (q *persistent) health() error {
	if q.stopping.Load() {
		return errDropped(q.label)
	}
	cause := q.failure.Load()
	if cause == nil {
		return nil
	}
	relation := q.derived.relation()
	err := sqlerr.New(cause.Code, `the query of %s "%s" has failed: %w`, relation.Kind, q.label, cause)
	if err.Detail = cause.Detail; q.planned.Invalid != nil {
		return err.WithHint("Its stored text is no longer accepted. Give it another with CREATE OR REPLACE %s, or drop it.", relation.Keyword())
	} else if q.isStalled() {
		return err.WithHint("It goes on by itself when it can.")
	}
	return err.WithHint("Once the cause is gone, ALTER %s … RESUME goes on from its last checkpoint.", relation.Keyword())
}

// isStalled is true of a query that has failed for a reason that may pass.
func (q *persistent) isStalled() bool {
	cause := q.failure.Load()
	return cause != nil && isOfTheDisk(cause)
}

func isOfTheDisk(err error) bool {
	return sqlerr.Is(err, sqlerr.DiskFull) || sqlerr.Is(err, sqlerr.IOError)
}

// Resume starts a failed query again, and reports whether it had failed. The caller holds the definitions.
func (e *Engine) Resume(relation *catalog.Relation) (bool, error) {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return false, err
	}
	if x := s.index.Load(); s.producer().failure.Load() == nil && (x == nil || x.overflow.Load() == nil) {
		return false, nil
	}
	return true, e.Derive(s.relation(), s.producer().planned)
}

// revive starts a stalled query again, unless somebody else has.
func (q *persistent) revive(ctx context.Context) {
	if q.engine.defining.acquire(ctx) != nil {
		return
	}
	defer q.engine.defining.Unlock()
	if q.derived.producer() == q && !q.stopping.Load() {
		if _, err := q.engine.Resume(q.derived.relation()); err != nil {
			q.engine.logger.Error("could not resume a persistent query", "query", q.label, "error", err)
		}
	}
}

// reviveStalled reports whether there were any.
func (e *Engine) reviveStalled(ctx context.Context) (found bool) {
	for _, s := range e.allStreams() {
		if q := s.producer(); q != nil && q.isStalled() {
			found = true
			q.revive(ctx)
		}
	}
	return found
}
