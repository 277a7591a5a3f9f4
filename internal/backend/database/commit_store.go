package database

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// store makes the commit, with the transaction's rows if it has any.
func (c *commit) store(changed, dropped []*catalog.Relation) (err error) {
	writes := c.writes
	if writes == nil {
		writes = c.db.engine.Begin()
	}
	for _, r := range changed {
		if c.alters(r) && !r.IsPersistent() {
			err = writes.Alter(r)
		} else {
			err = c.storeSentRows(writes, r)
		}
		if err != nil {
			writes.Abort()
			return err
		}
	}
	renames := c.findRenames(changed, dropped)
	var announcements []func(committed bool)
	defer func() {
		for _, announce := range announcements {
			announce(c.committed)
		}
	}()
	c.disorder, err = writes.CommitWith(func(txn *commitlog.Txn, position int64) error {
		for _, check := range []func() error{c.change.RunCommitChecks, c.checkCopied} {
			if err := check(); err != nil {
				return err
			}
		}
		postponed := c.postponeSwitch(writes, position)
		announcements = c.recordHistory(changed, position)
		// The queries that start have to see what this commit does to views, to tables and to an on_error.
		changesContents := postponed || writes.ChangesTables() || len(announcements) > 0
		for _, r := range changed {
			if changesContents && c.change.Starts(r) {
				r.Query.Contents = position
			}
		}
		c.positionSinks(changed, position)
		if err := cmp.Or(renames.record(txn, position), c.markUnfilled(txn, changed, position)); err != nil {
			return err
		}
		publishCounters, err := cmp.Or(c.sequences, c.db.sequences.Stage()).Write(txn, changed, dropped)
		if err != nil {
			return err
		}
		txn.BeforeVisible(func() {
			publishCounters()
			c.db.beginTransition(c.change.Catalog())
			writes.PublishAltered(position)
			c.publishIndexes()
		})
		return c.write(txn, changed, dropped)
	})
	if c.committed = err == nil; c.committed && c.change.Documents() != nil {
		c.change.Documents().Publish()
	}
	return err
}

func (c *commit) write(txn *commitlog.Txn, changed, dropped []*catalog.Relation) error {
	for _, r := range changed {
		if r.IsStored() {
			txn.Define(r.ID, stored.LogDefinition(r))
		}
	}
	for _, r := range dropped {
		if r.Mirror != nil {
			txn.Delete(stream.StaleKey(r.ID))
		}
		if r.IsStored() {
			txn.Drop(r.ID)
		} else if r.IsConnector() {
			if err := c.db.connectors.Forget(txn, r, c.change.Before()); err != nil {
				return err
			}
		}
	}
	if err := c.change.Catalog().Save(txn, c.change.Before(), changed, dropped); err != nil || c.change.Documents() == nil {
		return err
	}
	return c.change.Documents().Write(txn)
}

// recordHistory copies into each changed definition what resuming readers and replays need to know of the definition
// before it. Each function returned must be called as soon as the commit has succeeded or failed.
func (c *commit) recordHistory(changed []*catalog.Relation, position int64) (announcements []func(committed bool)) {
	for _, r := range changed {
		old := c.change.Before().ByID(r.ID)
		if r.InheritHistory(old, position); old == nil || !r.HasContents() {
			continue
		}
		if c.change.Starts(r) {
			r.Query.Failures = c.db.engine.Failures(r, r.Query.Position)
		}
		if r.Options.SkipErrors != old.Options.SkipErrors {
			announcements = append(announcements, c.db.engine.AnnounceOnError(r, position))
		}
	}
	return announcements
}

// checkCopied protects a migration that copies a relation and then drops it, or drops anything that it is derived from.
// Rows that others wrote after the copy would be lost, so the commit fails. PostgreSQL would have blocked those writers.
func (c *commit) checkCopied() error {
	if c.writes == nil {
		return nil
	}
	for id, position := range c.writes.Copied() {
		among := c.change.Before()
		if among.ByID(id) == nil {
			among = c.change.Catalog()
		}
		source := among.ByID(id)
		if source == nil {
			continue
		}
		lineage := append(slices.Collect(maps.Values(among.Upstream([]*catalog.Relation{source}))), source)
		if !slices.ContainsFunc(lineage, func(r *catalog.Relation) bool { return c.change.Catalog().ByID(r.ID) == nil }) {
			continue
		}
		for _, r := range lineage {
			if stream := c.db.log.Stream(r.ID); stream != nil && !r.IsPersistent() && stream.RowsAfter(position) > 0 {
				return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
					WithDetail(`Another transaction has written to %s "%s" since this one copied its rows, which this one drops.`, r.Kind, r.Name).
					WithHint("Stop its writers, and run the transaction again.")
			}
		}
	}
	return nil
}
