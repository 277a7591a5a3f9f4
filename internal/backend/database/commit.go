package database

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
)

// commit takes one change of the definitions from staging to the engine, under the lock that serializes DDL.
type commit struct {
	db        *Database
	ctx       context.Context
	caller    staging.Caller
	writes    *transaction.Transaction // the rows that go into the same commit of the log, or nil
	sequences *sequence.Staged         // what the transaction has drawn from its own sequences, or nil

	change     *staging.Change   // nil until the lock is held
	committed  bool              // the change is in the log
	indexes    indexesByRelation // of the relations that it concerns
	disorder   []transaction.Disorder
	recomputed []*catalog.Relation // the replaced views that are computed afresh, and so can switch at any position
	awaited    []*catalog.Relation // the persistent queries that have to catch up before the statement ends
}

// newInternalCommit returns a commit that the server makes for itself, and that nothing cancels.
func (db *Database) newInternalCommit() *commit {
	return &commit{db: db, ctx: context.Background(), caller: staging.Caller{Identity: access.As(access.BootstrapSuperuser)}}
}

// run takes the lock, stages a step on the newest definitions, and commits it. The connectors that it concerns are
// halted meanwhile.
func (c *commit) run(step staging.Step) error {
	defer c.db.watchers.notify()
	release, err := c.lock()
	if err != nil {
		return err
	}
	defer release()
	c.change = c.db.newChange(c.ctx, c.caller, c.db.Catalog())
	defer c.change.Unlock()
	c.change.ReserveIDs()
	if err := step(c.change); err != nil {
		return err
	}
	c.db.connectors.Halt(c.change.Before(), c.change.Catalog())
	defer func() { c.db.connectors.Start(c.db.Catalog()) }()
	return c.apply()
}

func (c *commit) lock() (release func(), err error) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	if timeout := c.caller.LockTimeout; timeout > 0 {
		defer c.db.clock.AfterFunc(timeout, func() { cancel(lock.ErrTimeout) })()
	}
	return c.db.engine.HoldDefinitions(ctx)
}

// apply stores all that has been staged in one commit of the log, and then has the engine follow.
// Whatever may fail comes before that commit.
func (c *commit) apply() error {
	defer c.db.endTransition()
	changed, dropped := c.change.Catalog().Since(c.change.Before())
	starting := slices.DeleteFunc(slices.Clone(changed), func(r *catalog.Relation) bool { return !c.change.Starts(r) })
	queries := map[uint64]*pipeline.Query{}
	for _, r := range starting {
		query, err := stored.Query(r, c.change.Catalog())
		if err == nil {
			err = query.Validate()
		}
		if queries[r.ID] = &query; err != nil {
			return sqlerr.From(err).WithoutPosition()
		}
	}
	if err := c.translateIndexes(changed, dropped); err != nil {
		return err
	}
	head := c.db.log.Head().Position
	resume, err := c.position(starting)
	defer resume()
	for i := 0; i < len(starting) && err == nil; i++ {
		if r := starting[i]; !c.change.IsNew(r) {
			err = c.handOver(r, queries[r.ID], r.Query.Position)
			// A view that had failed, or that says SINCE NOW, has to go on from just where the old query stopped.
			if r.HasContents() && r.Query.Position >= head && queries[r.ID].Since.Kind != graph.SinceNow {
				c.recomputed = append(c.recomputed, r)
			}
		}
	}
	if err == nil && (c.change.Catalog() != c.change.Before() || c.writes != nil) {
		err = c.store(changed, dropped)
	}
	if err != nil {
		return err
	}

	c.awaited = starting
	for _, r := range changed {
		switch {
		case queries[r.ID] != nil:
			err = errors.Join(err, c.db.engine.Derive(r, *queries[r.ID]))
		case r.IsStored() && c.change.IsNew(r):
			c.db.engine.Attach(r)
		case c.alters(r):
			err = errors.Join(err, c.db.engine.Alter(r))
		case r.IsStored():
			c.db.engine.Rename(r)
		}
	}
	c.db.catalog.Store(c.change.Catalog())
	for _, r := range slices.Backward(dropped) {
		c.db.engine.Detach(r.ID)
	}
	return errors.Join(err, c.resumeFailed())
}

// alters reports whether the engine has to be given the new definition of a relation that it already has.
func (c *commit) alters(r *catalog.Relation) bool {
	return r.IsStored() && !c.change.IsNew(r) && c.change.Redefines(r)
}

// resumeFailed starts failed queries again.
func (c *commit) resumeFailed() error {
	for _, id := range c.change.Affected() {
		r := c.change.Catalog().ByID(id)
		if c.change.Effect(id) != staging.Resumed || r == nil {
			continue
		}
		hadFailed, err := c.db.engine.Resume(r)
		if err != nil {
			return err
		}
		if c.awaited = append(c.awaited, r); !hadFailed {
			c.change.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s "%s" has not failed, skipping`, r.Kind, r.Name))
		}
	}
	return nil
}

// await waits for the queries that have been started or resumed, and gives the first failure.
func (c *commit) await() (first error) {
	for i := 0; i < len(c.awaited) && (first == nil || c.ctx.Err() == nil); i++ {
		first = cmp.Or(first, c.db.engine.Await(c.ctx, c.awaited[i]))
	}
	if first == nil {
		c.awaitConnectors()
	}
	return first
}

func (c *commit) warn(err error) {
	cause := sqlerr.From(err)
	c.change.Notice(sqlerr.New(sqlerr.Warning, "the definitions are in force, but their queries have not caught up: %w", cause).WithHint("%s", cause.Hint))
}

// undo drops a new query that failed to catch up, unless something already depends on it. It reports whether its commit
// succeeded.
func (db *Database) undo(relation *catalog.Relation) bool {
	c := db.newInternalCommit()
	err := c.run(func(change *staging.Change) error {
		if r := change.Catalog().ByID(relation.ID); r != nil && len(change.Catalog().Dependents(r)) == 0 {
			change.Remove([]*catalog.Relation{r})
		}
		return nil
	})
	if err != nil {
		db.logger.Error("could not drop a query that failed to start", "query", relation.Name, "error", err)
	}
	return c.committed
}
