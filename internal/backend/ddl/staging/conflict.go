package staging

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
)

// Conflict returns the error for a transaction whose DDL no longer fits what others have committed.
func Conflict(detail string, args ...any) error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to a concurrent change of definitions").
		WithDetail(detail, args...).WithHint("Run the transaction again.")
}

// CheckSameEffect checks that the same statements, staged again on newer definitions, have had the same effect as in
// this change.
func (c *Change) CheckSameEffect(again *Change) error {
	changed, dropped := c.catalog.Since(c.before)
	changedNow, droppedNow := again.catalog.Since(again.before)
	for _, r := range slices.Concat(changed, dropped, changedNow, droppedNow) {
		if c.before.ByID(r.ID) != again.before.ByID(r.ID) || !sameMeaning(c.catalog.ByID(r.ID), again.catalog.ByID(r.ID)) {
			return Conflict("Another transaction has changed what this one does to %s.", deparse.List([]*catalog.Relation{r}))
		}
	}
	granted := c.Policy().ChangedObjects(c.before.Policy())
	for object := range again.Policy().ChangedObjects(again.before.Policy()) {
		if !granted[object] {
			return Conflict("This one would now change the owner or the privileges of one more object.")
		}
	}
	return nil
}

// sameMeaning compares two stagings of one definition, either of which may be nil.
func sameMeaning(a, b *catalog.Relation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Schema == b.Schema && reflect.DeepEqual(a.Columns, b.Columns) && (a.Query == nil || stored.SameText(a.Query, b.Query))
}
