package catalog

import (
	"sort"

	"aurora-sql/internal/base/sqlerr"
)

// A lookup in a materialized view fails while the view has a failing row. A replay of the lookup must fail at the same
// positions, whatever DDL has come since, so the catalog keeps that history.

// Failure is a range of positions at which a materialized view could not be looked up.
type Failure struct {
	From  int64       `json:"from"`
	Until int64       `json:"until"` // exclusive
	View  string      `json:"view"`  // the one with the failing row: the view itself, or one beneath it
	Code  sqlerr.Code `json:"code"`
}

// FailureAt finds why the view failed at a position of an earlier generation, or gives nil if it did not.
func (q *Query) FailureAt(position int64) *Failure {
	i := sort.Search(len(q.Failures), func(i int) bool { return q.Failures[i].Until > position })
	if i == len(q.Failures) || q.Failures[i].From > position {
		return nil
	}
	return &q.Failures[i]
}

// SkippedErrorsAt is what SkipErrors was at a position.
func (r *Relation) SkippedErrorsAt(position int64) bool {
	skips := r.Options.SkipErrors
	for i := len(r.OnErrorChanges) - 1; i >= 0 && r.OnErrorChanges[i] > position; i-- {
		skips = !skips
	}
	return skips
}
