package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
)

// addMirrors creates those of the tables that a source's probe has found which the source does not mirror yet.
func addMirrors(c *staging.Change, source *catalog.Relation, found []*catalog.Relation) error {
	if len(found) == 0 {
		return nil
	}
	mirrored := c.Catalog().Mirrors(source)
	for _, model := range found {
		if slices.ContainsFunc(mirrored, func(r *catalog.Relation) bool { return r.Name == model.Name }) {
			continue
		}
		table, err := c.NewRelation(catalog.Table, &pg.RangeVar{Relname: model.Name, Location: -1}, false)
		if err != nil {
			return err
		}
		mirror := *model.Mirror
		mirror.Source = source.ID
		table.Columns, table.Key, table.KeyName, table.Mirror = slices.Clone(model.Columns), model.Key, model.KeyName, &mirror
		if err := c.Options().Init(table, nil); err != nil {
			return err
		}
		c.Add(table)
	}
	return nil
}
