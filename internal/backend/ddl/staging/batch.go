package staging

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// StatementError is a fault in one statement of a batch.
type StatementError struct {
	Index int
	Err   error
}

func (e *StatementError) Error() string { return e.Err.Error() }

func (e *StatementError) Unwrap() error { return e.Err }

// batch is the progress of StageBatch.
type batch struct {
	begun     bool
	statement int
	more      bool // other statements follow
	broken    map[uint64]breakage
}

// breakage is a relation that a statement of a batch has broken.
type breakage struct {
	cause    *StatementError
	lastGood *translate.Plan // nil for a connector
}

// StageBatch stages the statements of a deployment. One of them may break what is downstream of it, if a
// later one replaces or drops that: there is no other way to rename a column at both ends of an arc.
func (c *Change) StageBatch(steps []Step, memo *Memo) error {
	c.memo, c.caller.TempSchema = memo, "" // all that is deployed has to last
	if err := c.Policy().CheckIdentity(c.caller.Identity); err != nil {
		return err
	}
	b := &c.batch
	b.begun = true
	for i, step := range steps {
		b.statement, b.more = i, i < len(steps)-1
		if err := cmp.Or(context.Cause(c.ctx), step(c)); err != nil {
			return &StatementError{i, err}
		}
		if len(c.needs.Tasks) > 0 {
			return &StatementError{i, sqlerr.Unsupported("DDL that reads or writes rows in a deployment")}
		}
	}
	if len(b.broken) > 0 {
		return b.broken[slices.Min(slices.Collect(maps.Keys(b.broken)))].cause
	}
	return nil
}

// IsBatch reports whether the statement is one of a deployment, which has no session to carry out a Task.
func (c *Change) IsBatch() bool { return c.batch.begun }

// MarkBroken records that the current statement breaks a relation. It returns the cause, unless a later
// statement of a batch may still repair the relation.
func (c *Change) MarkBroken(r *catalog.Relation, lastGood *translate.Plan, cause error) error {
	if !c.batch.more {
		return cause
	}
	c.batch.broken[r.ID] = breakage{&StatementError{c.batch.statement, cause}, lastGood}
	return nil
}

// MarkRepaired undoes MarkBroken.
func (c *Change) MarkRepaired(r *catalog.Relation) { delete(c.batch.broken, r.ID) }

// LastGoodPlan returns the plan that a broken relation had before it broke, or nil.
func (c *Change) LastGoodPlan(r *catalog.Relation) *translate.Plan {
	return c.batch.broken[r.ID].lastGood
}
