package database

import (
	"cmp"
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Batch is statements of DDL that take effect together, in one commit, or not at all.
type Batch struct {
	Statements []sqlfront.Statement
	// Basis, unless nil, is the catalog for which they were written. If that is no longer current, the error is ErrOvertaken.
	Basis *catalog.Snapshot
}

// ErrOvertaken says that other DDL has committed since a batch's basis.
var ErrOvertaken = sqlerr.New(sqlerr.SerializationFailure, "the definitions have changed meanwhile").WithHint("Try again.")

// Apply carries out a batch, and waits for its queries to catch up. A batch that has committed stays
// in force, so a query that fails afterwards is reported by a warning.
func (db *Database) Apply(ctx context.Context, caller staging.Caller, batch Batch) error {
	c := &commit{db: db, ctx: ctx, caller: caller}
	err := c.run(batch.stage)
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
	change := db.newChange(ctx, caller, db.Catalog())
	defer change.Unlock()
	if err := batch.stage(change); err != nil {
		return err
	}
	change.SendNotices(caller.Notify)
	return nil
}

func (b Batch) stage(change *staging.Change) error {
	if b.Basis != nil && b.Basis != change.Before() {
		return ErrOvertaken
	}
	steps := make([]staging.Step, len(b.Statements))
	for i, statement := range b.Statements {
		if _, steps[i] = ddl.Classify(statement); steps[i] == nil {
			steps[i] = func(*staging.Change) error { return sqlerr.Unsupported("anything but DDL in a deployment") }
		}
	}
	return change.StageBatch(steps)
}
