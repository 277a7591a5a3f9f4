package database

import (
	"errors"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// commit stores all that has been staged in one commit of the log, and then has the engine follow.
// Whatever may fail comes before that commit.
func (c *change) commit() error {
	defer c.db.endTransition()
	changed, dropped := c.catalog.Since(c.before)
	starting := slices.DeleteFunc(slices.Clone(changed), func(r *catalog.Relation) bool { return !c.starts(r) })
	queries := map[uint64]*exec.Query{}
	for _, r := range starting {
		query, err := queryOf(r, c.catalog)
		if err == nil {
			err = exec.Vet(query)
		}
		if queries[r.ID] = &query; err != nil {
			return sqlerr.From(err).Elsewhere()
		}
	}
	head := c.db.log.Head().Position
	resume, err := c.position(starting)
	defer resume()
	for i := 0; i < len(starting) && err == nil; i++ {
		if r := starting[i]; !c.isNew(r) {
			err = c.handOver(r, queries[r.ID], r.Query.Position)
			// A view that had failed, or that says SINCE NOW, has to go on from just where the old query stopped.
			if r.HasContents() && r.Query.Position >= head && queries[r.ID].Since.Kind != graph.SinceNow {
				c.recomputed = append(c.recomputed, r)
			}
		}
	}
	if err == nil && (c.catalog != c.before || c.writes != nil) {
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
		case r.IsStored() && c.isNew(r):
			c.db.engine.Attach(r)
		case r.IsStored() && c.effects[r.ID] != 0:
			err = errors.Join(err, c.db.engine.Alter(r))
		}
	}
	c.db.catalog.Store(c.catalog)
	for _, r := range slices.Backward(dropped) {
		c.db.engine.Detach(r.ID)
	}
	return errors.Join(err, c.resumeFailed())
}

// store makes the commit, with the transaction's rows if it has any.
func (c *change) store(changed, dropped []*catalog.Relation) (err error) {
	writes := c.writes
	if writes == nil {
		writes = c.db.engine.Begin(true)
	}
	var settlers []func(committed bool)
	defer func() {
		for _, settle := range settlers {
			settle(c.committed)
		}
	}()
	c.disorder, err = writes.CommitWith(func(txn *commitlog.Txn, position int64) error {
		for _, check := range append(c.checks, c.checkCopied) {
			if err := check(); err != nil {
				return err
			}
		}
		postponed := c.postponeSwitch(writes, position)
		settlers = c.stamp(changed, position)
		// The queries that start have to see what this commit does to views, to tables and to an on_error.
		changesContents := postponed || writes.ChangesTables() || len(settlers) > 0
		for _, r := range changed {
			if changesContents && c.starts(r) {
				r.Query.Contents = position
			}
		}
		txn.BeforeVisible(func() { c.db.beginTransition(c.catalog) })
		return c.write(txn, changed, dropped)
	})
	if c.committed = err == nil; c.committed && c.documents != nil {
		c.documents.Publish()
	}
	return err
}

// postponeSwitch has replaced views show their new rows at the commit's own position, if that has rows for them.
// Others may have committed since the old queries were retired, and until this commit the new queries would
// give answers that lack its rows. The views stand still meanwhile.
func (c *change) postponeSwitch(writes *exec.Transaction, position int64) bool {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.catalog.Upstream(c.recomputed))), writes.WritesTo) {
		return false
	}
	for _, view := range c.recomputed {
		view.Query.Position = position - 1
	}
	return true
}

func (c *change) write(txn *commitlog.Txn, changed, dropped []*catalog.Relation) error {
	for _, r := range changed {
		if r.IsStored() {
			txn.Define(r.ID, storedAs(r))
		}
	}
	for _, r := range dropped {
		if r.IsStored() {
			txn.Drop(r.ID)
		} else if r.IsConnector() {
			c.db.connectors.Forget(txn, r.ID)
		}
	}
	if err := c.catalog.Save(txn, c.before, changed, dropped); err != nil || c.documents == nil {
		return err
	}
	return c.documents.Write(txn)
}

// position says where in the log some persistent queries begin. Those that replace others all do so at
// one position, at which the old ones are held until resume is called. New ones that they read begin earlier.
func (c *change) position(starting []*catalog.Relation) (resume func(), err error) {
	replacing := slices.DeleteFunc(slices.Clone(starting), c.isNew)
	feedsThose := c.catalog.Upstream(replacing)
	var early, late []*catalog.Relation
	for _, r := range starting {
		if c.isNew(r) && feedsThose[r.ID] != nil {
			early = append(early, r)
		} else if c.isNew(r) {
			late = append(late, r)
		}
	}
	read := c.catalog.Upstream(starting)
	if err := c.positionNew(early, read); err != nil {
		return func() {}, err
	}
	if resume, err = c.retire(replacing); err == nil && len(late) > 0 && slices.ContainsFunc(replacing, (*catalog.Relation).HasContents) {
		err = c.skipPosition()
	}
	if err == nil {
		err = c.positionNew(late, read)
	}
	return resume, err
}

func (c *change) positionNew(relations []*catalog.Relation, read map[uint64]*catalog.Relation) (err error) {
	for _, r := range relations {
		if r.Query.Position, err = c.db.engine.Newest(); err == nil && r.HasContents() && read[r.ID] != nil {
			err = c.skipPosition()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skipPosition makes an empty commit. A view has its first rows at the position after its own, and a
// query that is made with it has to find them there.
func (c *change) skipPosition() error {
	_, err := c.db.log.Begin().Commit(true)
	return err
}

func (c *change) retire(replacing []*catalog.Relation) (resume func(), err error) {
	if len(replacing) == 0 {
		return func() {}, nil
	}
	positions, resume, err := c.db.engine.Retire(c.ctx, replacing)
	if err != nil {
		return resume, err
	}
	for i, r := range replacing {
		r.Query.Position, r.Query.Generation = positions[i], c.before.ByID(r.ID).Query.Generation+1
		for id, start := range r.Query.Starts { // what a failed query had yet to read is still there, expired or not
			if input := c.db.log.Stream(id); input != nil {
				r.Query.Starts[id] = max(min(start, positions[i]+1), input.First())
			}
		}
	}
	return resume, nil
}

// resumeFailed starts failed queries again.
func (c *change) resumeFailed() error {
	for _, id := range slices.Sorted(maps.Keys(c.effects)) {
		r := c.catalog.ByID(id)
		if c.effects[id] != resumed || r == nil {
			continue
		}
		hadFailed, err := c.db.engine.Resume(r)
		if err != nil {
			return err
		}
		if c.awaited = append(c.awaited, r); !hadFailed {
			c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s "%s" has not failed, skipping`, r.Kind, r.Name))
		}
	}
	return nil
}

// storedAs is what the log has to know of a relation.
func storedAs(relation *catalog.Relation) commitlog.Definition {
	definition := commitlog.Definition{
		Columns: relation.StoredTypes(), EventTime: relation.Time, Slack: relation.Options.Slack, MaxAhead: -1,
		Derived: relation.IsPersistent(), Name: relation.Name, MaxBytes: relation.Options.MaxBytes,
	}
	if relation.Time != catalog.ByCommitTime {
		definition.EventTime = relation.Slot(relation.Time)
	}
	for i, column := range relation.Columns {
		if relation.Kind == catalog.Stream && column.NotNull && column.Backfill == nil {
			definition.Required = commitlog.Required{Columns: i + 1, Name: column.Name}
		}
	}
	switch {
	case relation.Kind == catalog.DerivedStream:
		for i, column := range relation.Columns {
			if column.IsTime {
				definition.TimeColumns = append(definition.TimeColumns, relation.Slot(i))
			}
		}
		slices.Sort(definition.TimeColumns)
	case relation.Kind == catalog.Stream && relation.Time != catalog.ByCommitTime:
		limitWatermark(&definition, relation)
	}
	return definition
}
