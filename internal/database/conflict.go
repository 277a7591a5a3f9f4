package database

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/sqlerr"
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
		sameStart := c.before.ByID(r.ID) == again.before.ByID(r.ID)
		if sameEnd := (c.catalog.ByID(r.ID) == nil) == (again.catalog.ByID(r.ID) == nil); !sameStart || !sameEnd {
			return errConcurrentDDL("Another transaction has created, changed or dropped %s.", listRelations([]*catalog.Relation{r}))
		}
	}
	return nil
}
