package database

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/ddl/staging"
)

// A commit of DDL has to choose the position in the log at which each of its persistent queries begins, and
// stop there the query that it replaces.

// position chooses where in the log some persistent queries begin. All those that replace others begin at one position,
// where the old queries are held until resume is called. A new query that a replacement reads begins earlier.
func (c *commit) position(starting []*catalog.Relation) (resume func(), err error) {
	replacing := slices.DeleteFunc(slices.Clone(starting), c.change.IsNew)
	upstream := c.change.Catalog().Upstream(replacing)
	var early, late []*catalog.Relation
	for _, r := range starting {
		if c.change.IsNew(r) && upstream[r.ID] != nil {
			early = append(early, r)
		} else if c.change.IsNew(r) {
			late = append(late, r)
		}
	}
	read := c.change.Catalog().Upstream(starting)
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

func (c *commit) positionNew(relations []*catalog.Relation, read map[uint64]*catalog.Relation) (err error) {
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

// skipPosition makes an empty commit. A new view's first rows appear at the position after its own, so a query that is
// created with it and reads it has to begin one position later.
func (c *commit) skipPosition() error {
	_, err := c.db.log.Begin().Commit(true)
	return err
}

// retire stops the queries that are being replaced, and has their replacements begin where they stopped.
func (c *commit) retire(replacing []*catalog.Relation) (resume func(), err error) {
	if len(replacing) == 0 {
		return func() {}, nil
	}
	positions, resume, err := c.db.engine.Retire(c.ctx, replacing)
	if err != nil {
		return resume, err
	}
	for i, r := range replacing {
		r.Query.Position, r.Query.Generation = positions[i], c.change.Before().ByID(r.ID).Query.Generation+1
		for id, start := range r.Query.Starts { // a failed query's unread input is kept, even past its retention
			if input := c.db.log.Stream(id); input != nil {
				r.Query.Starts[id] = max(min(start, positions[i]+1), input.First())
			}
		}
	}
	return resume, nil
}

// handOver tells a query where to take over from the one that it replaces, which has stopped at a position.
func (c *commit) handOver(relation *catalog.Relation, query *pipeline.Query, position int64) (err error) {
	if relation.IsStream() || relation.Query.BeginsToKeep() {
		isRead := func(id uint64) bool { return slices.Contains(query.Graph.Scanned(), id) }
		cause := handover.Cause{
			Erases:      c.writes != nil && slices.ContainsFunc(c.writes.Erasing(), isRead),
			IsSameQuery: c.change.Effect(relation.ID) == staging.Replayed,
		}
		relation.Query.Handover, err = c.db.engine.Handover(c.ctx, relation, *query, position, cause)
		query.Handover = relation.Query.Handover
	}
	return err
}

// postponeSwitch moves the switch of replaced views to the commit's own position, if the commit also writes rows that
// they read. Others may have committed since the old queries stopped, and at those positions the new queries would give
// answers without this commit's rows. The views do not change in between.
func (c *commit) postponeSwitch(writes *transaction.Transaction, position int64) bool {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.change.Catalog().Upstream(c.recomputed))), writes.WritesTo) {
		return false
	}
	for _, view := range c.recomputed {
		view.Query.Position = position - 1
	}
	return true
}
