package database

import (
	"maps"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

func errConcurrentDDL(detail string, args ...any) error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to a concurrent change of definitions").
		WithDetail(detail, args...).WithHint("Run the transaction again.")
}

// compare makes sure that the same statements, staged again on newer definitions, have done the same.
func (c *change) compare(again *change) error {
	if c.before == again.before {
		return nil
	}
	changed, dropped := c.catalog.Since(c.before)
	changedNow, droppedNow := again.catalog.Since(again.before)
	for _, r := range slices.Concat(changed, dropped, changedNow, droppedNow) {
		if c.before.ByID(r.ID) != again.before.ByID(r.ID) || !sameMeaning(c.catalog.ByID(r.ID), again.catalog.ByID(r.ID)) {
			return errConcurrentDDL("Another transaction has changed what this one does to %s.", listRelations([]*catalog.Relation{r}))
		}
	}
	granted := c.policy().ChangedObjects(c.before.Policy())
	for object := range again.policy().ChangedObjects(again.before.Policy()) {
		if !granted[object] {
			return errConcurrentDDL("This one would now change the owner or the privileges of one more object.")
		}
	}
	return nil
}

// sameMeaning compares two stagings of one definition, either of which may be nil.
func sameMeaning(a, b *catalog.Relation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return reflect.DeepEqual(a.Columns, b.Columns) && (a.Query == nil || sameText(a.Query, b.Query))
}

// checkCopied keeps a migration from losing rows that others write after it has copied a relation, if it drops that
// or anything that it is made from. PostgreSQL would have held those writers up.
func (c *change) checkCopied() error {
	if c.writes == nil {
		return nil
	}
	for id, position := range c.writes.Copied() {
		among := c.before
		if among.ByID(id) == nil {
			among = c.catalog
		}
		source := among.ByID(id)
		if source == nil {
			continue
		}
		lineage := append(slices.Collect(maps.Values(among.Upstream([]*catalog.Relation{source}))), source)
		if !slices.ContainsFunc(lineage, func(r *catalog.Relation) bool { return c.catalog.ByID(r.ID) == nil }) {
			continue
		}
		for _, r := range lineage {
			if stored := c.db.log.Stream(r.ID); stored != nil && !r.IsPersistent() && stored.RowsAfter(position) > 0 {
				return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
					WithDetail(`Another transaction has written to %s "%s" since this one copied its rows, which this one drops.`, r.Kind, r.Name).
					WithHint("Stop its writers, and run the transaction again.")
			}
		}
	}
	return nil
}
