package database

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Batch is statements of DDL that take effect together, in one commit, or not at all.
type Batch struct {
	Statements []sqlfront.Statement
	// Basis, unless nil, is the catalog for which they were written. If that is no longer current, the error is ErrOvertaken.
	Basis *catalog.Snapshot
	// Locks, unless it is nil, is the holder of the session that applies them.
	Locks *lock.Holder
}

// ErrOvertaken says that other DDL has committed since a batch's basis.
var ErrOvertaken = sqlerr.New(sqlerr.SerializationFailure, "the definitions have changed meanwhile").WithHint("Try again.")

// Apply carries out a batch, and waits for its queries to catch up. A batch that has committed stays
// in force, so a query that fails afterwards is reported by a warning.
func (db *Database) Apply(ctx context.Context, caller staging.Caller, batch Batch) error {
	memo := &staging.Memo{}
	if slices.ContainsFunc(batch.Statements, ddl.MayProbe) { // other systems must not be waited for under the lock
		if _, err := db.rehearse(ctx, caller, batch, memo); err != nil {
			return err
		}
	}
	memo.Seal()
	c := &commit{db: db, ctx: ctx, caller: caller}
	err := c.runLocked(cmp.Or(batch.Locks, db.Locks().NewHolder(memory.Nobody)), func(change *staging.Change) error { return batch.stage(change, memo) })
	if err != nil && !c.committed {
		return err
	}
	if err := cmp.Or(err, c.await()); err != nil {
		c.warn(err)
	}
	c.change.SendNotices(caller.Notify)
	return nil
}

// DryRun finds the errors and the notices of a batch. It changes nothing, and does not block other DDL.
func (db *Database) DryRun(ctx context.Context, caller staging.Caller, batch Batch) error {
	change, err := db.rehearse(ctx, caller, batch, &staging.Memo{})
	if err == nil {
		change.SendNotices(caller.Notify)
	}
	return err
}

// rehearse stages a batch in a change that will not be committed.
func (db *Database) rehearse(ctx context.Context, caller staging.Caller, batch Batch, memo *staging.Memo) (*staging.Change, error) {
	change := db.newChange(ctx, caller, db.Catalog())
	defer change.Unlock()
	return change, batch.stage(change, memo)
}

func (b Batch) stage(change *staging.Change, memo *staging.Memo) error {
	if b.Basis != nil && b.Basis != change.Before() {
		return ErrOvertaken
	}
	steps := make([]staging.Step, len(b.Statements))
	for i, statement := range b.Statements {
		if _, steps[i] = ddl.Classify(statement); steps[i] == nil {
			steps[i] = func(*staging.Change) error { return sqlerr.Unsupported("anything but DDL in a deployment") }
		}
	}
	return change.StageBatch(steps, memo)
}
