package database

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Batch is statements of DDL that take effect together, in one commit, or not at all.
type Batch struct {
	Statements []sqlfront.Statement
	// Basis, unless it is nil, is the definitions for which they were written. If those have changed the error is ErrOvertaken.
	Basis *catalog.Snapshot
}

// ErrOvertaken says that other DDL has come between a batch and its basis.
var ErrOvertaken = sqlerr.New(sqlerr.SerializationFailure, "the definitions have changed meanwhile").WithHint("Try again.")

// StatementError is a fault in one statement of a batch.
type StatementError struct {
	Index int
	Err   error
}

func (e *StatementError) Error() string { return e.Err.Error() }

func (e *StatementError) Unwrap() error { return e.Err }

// Apply carries out a batch, and waits for its queries to catch up. Once it has been committed it
// stays, so a query that then fails is reported by a warning.
func (db *Database) Apply(ctx context.Context, caller Caller, batch Batch) error {
	c := db.newChange(ctx, caller)
	err := c.run(batch.stage)
	if err != nil && !c.committed {
		return err
	}
	if err := cmp.Or(err, c.await()); err != nil {
		c.warn(err)
	}
	c.sendNotices()
	return nil
}

// await waits for the queries that have been started or resumed, and gives the first failure.
func (c *change) await() (first error) {
	for i := 0; i < len(c.awaited) && (first == nil || c.ctx.Err() == nil); i++ {
		first = cmp.Or(first, c.db.engine.Await(c.ctx, c.awaited[i]))
	}
	return first
}

func (c *change) warn(err error) {
	cause := sqlerr.From(err)
	c.notice(sqlerr.New(sqlerr.Warning, "the definitions are in force, but their queries have not caught up: %w", cause).WithHint("%s", cause.Hint))
}

// DryRun finds the faults of a batch, and its notices. It changes nothing, and holds nobody up.
func (db *Database) DryRun(ctx context.Context, caller Caller, batch Batch) error {
	c := db.newChange(ctx, caller)
	c.begin(db.Catalog())
	defer c.pause()
	if err := batch.stage(c); err != nil {
		return err
	}
	c.sendNotices()
	return nil
}

func (b Batch) stage(c *change) error {
	if b.Basis != nil && b.Basis != c.before {
		return ErrOvertaken
	}
	if err := c.policy().Vouch(c.caller.Identity); err != nil {
		return err
	}
	for i, statement := range b.Statements {
		c.statement, c.more = i, i < len(b.Statements)-1
		_, stage := classify(statement)
		if stage == nil {
			return &StatementError{i, sqlerr.Unsupported("anything but DDL in a deployment")}
		}
		if err := cmp.Or(context.Cause(c.ctx), stage(c)); err != nil {
			return &StatementError{i, err}
		}
	}
	if len(c.broken) > 0 {
		return c.broken[slices.Min(slices.Collect(maps.Keys(c.broken)))].cause
	}
	return nil
}

// pending is what a batch has yet to put right. One statement may break what is downstream, if a later one
// replaces or drops that: there is no other way to rename a column at both ends of an arc.
type pending struct {
	statement int
	more      bool // others follow it
	broken    map[uint64]breakage
}

type breakage struct {
	cause *StatementError
	was   *translate.Plan // when it last worked; nil for a connector
}

// tolerate returns the error of something that the present statement breaks, unless it can yet be mended.
func (p *pending) tolerate(r *catalog.Relation, was *translate.Plan, cause error) error {
	if !p.more {
		return cause
	}
	p.broken[r.ID] = breakage{&StatementError{p.statement, cause}, was}
	return nil
}

func (p *pending) mend(r *catalog.Relation) { delete(p.broken, r.ID) }
