package persistent

import (
	"context"
	"slices"
)

// ForgetDeleted has a view stop quoting what may have been deleted, and outdates a checkpoint that quotes it. That is any row which
// no longer fails. If an input has deleted values, it is also all that a failing row says beyond what the query still reads of it.
// The caller holds the lock for checkpoints.
func (q *Query) ForgetDeleted(ctx context.Context, hasDeleted func(relation uint64) bool) error {
	if q.failures.Current() != nil && slices.ContainsFunc(q.Inputs().IDs(), hasDeleted) {
		if err := q.pauseBetweenCommits(ctx); err != nil {
			return err
		}
		if rows := q.pipeline.Status.Failing(); q.isReady() && rows != nil {
			rows.ForgetExamples()
			q.failures.Requote(rows.Example())
			q.saved.Outdate()
		}
		q.running.Unlock()
	}
	if q.failures.ForgetMended() {
		q.saved.Outdate()
	}
	return nil
}
