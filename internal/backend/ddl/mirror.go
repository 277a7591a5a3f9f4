package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
)

// A source that mirrors has its tables made, changed and dropped for it, to match what its probe finds.

func isMirroring(r *catalog.Relation) bool {
	return r.Kind == catalog.Source && r.Connector.ReachesOut() && kinds.Find(r.Connector.Driver).Source.Mirrors
}

// refreshMirrors has a source look up some of its tables, or all, as if they were new, and copy them again.
func refreshMirrors(c *staging.Change, source, old *catalog.Relation, names []*pg.RangeVar) error {
	if !isMirroring(source) {
		return sqlerr.New(sqlerr.WrongObjectType, `%s "%s" has no tables to refresh`, source.Kind, source.Name)
	}
	var refreshed []*catalog.Relation
	for _, name := range names {
		table, err := c.Find(sqlfront.Table, name)
		if err != nil {
			return err
		} else if table.Mirror == nil || table.Mirror.Source != source.ID {
			return sqlerr.New(sqlerr.WrongObjectType, `source "%s" does not mirror table "%s"`, source.Name, table.Name).At(name.Location)
		}
		refreshed = append(refreshed, table)
	}
	if names == nil {
		refreshed = c.Catalog().Mirrors(source)
	}
	if err := checkOwnersPrivileges(c, source, old); err != nil {
		return err
	}
	source.Connector.Refreshes++
	return stageConnector(c, source, old, nil, refreshed...)
}

// setMirrors makes a source's tables those that its probe has found, if it has found any.
func setMirrors(c *staging.Change, source *catalog.Relation, found []*catalog.Relation) error {
	if len(found) == 0 {
		return nil
	}
	byName := map[string]*catalog.Relation{}
	for _, model := range found {
		byName[model.Name] = model
	}
	for _, old := range c.Catalog().Mirrors(source) {
		var err error
		switch model := byName[old.Name]; {
		case model == nil:
			err = dropMirror(c, old, "is no longer to be mirrored", "has been dropped")
		case model.ID == old.ID:
			delete(byName, old.Name)
		case extends(model, old.AsUpstream()):
			delete(byName, old.Name)
			err = renewMirror(c, old, model)
		default:
			err = dropMirror(c, old, "has other columns or another key now", "has been created anew, without any privileges that were granted on it")
		}
		if err != nil {
			return err
		}
	}
	for _, model := range lists.Filter(found, func(model *catalog.Relation) bool { return byName[model.Name] != nil }) {
		if err := addMirror(c, source, model); err != nil {
			return err
		}
	}
	return nil
}

func addMirror(c *staging.Change, source, model *catalog.Relation) error {
	schema := driver.SchemaOfMirrors(source)
	if c.Catalog().Schema(schema) == nil {
		if err := addSchema(c, schema, c.Catalog().Owner(source)); err != nil {
			return err
		}
	}
	table, err := c.NewRelation(catalog.Table, &pg.RangeVar{Schemaname: schema, Relname: model.Name, Location: -1}, false)
	if sqlerr.Is(err, sqlerr.DuplicateTable) {
		return sqlerr.From(err).WithHint("Give its mirror another name, as in tables = '%s AS other_name'.", sqlfront.QuoteIdentifier(model.Name))
	} else if err != nil {
		return err
	}
	mirror := *model.Mirror
	mirror.Source = source.ID
	table.Columns, table.Mirror = slices.Clone(model.Columns), &mirror
	if err := c.Options().Init(table, nil); err != nil {
		return err
	}
	if c.Add(table); len(model.Key) > 0 {
		if err := constraint.AddPrimaryKey(c, table, model.Key); err != nil {
			return err
		}
	}
	return c.Transfer(table, c.Catalog().Owner(source))
}

// extends reports whether a table differs from an old one in no more than columns at its end.
func extends(table, old *catalog.Relation) bool {
	return len(table.Columns) >= len(old.Columns) && slices.Equal(table.Key, old.Key) &&
		slices.EqualFunc(table.Columns[:len(old.Columns)], old.Columns, catalog.Column.Matches)
}

// renewMirror has a table copied again. It stays the same table, so what uses it sees only the rows that differ.
func renewMirror(c *staging.Change, old, model *catalog.Relation) error {
	table, mirror := old.Copy(), *model.Mirror
	mirror.Source, mirror.Refreshes, mirror.Names = old.Mirror.Source, old.Mirror.Refreshes+1, old.Mirror.Names
	if table.Mirror = &mirror; len(model.Columns) == len(old.Columns) {
		c.Put(table)
		return nil
	}
	for _, added := range model.Columns[len(old.Columns):] {
		if old.ColumnIndex(added.Name) >= 0 {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, added.Name, old.Name).
				WithDetail("The table that it mirrors has gained a column of that name.").WithHint("Rename the mirror's column first.")
		}
	}
	table.Columns = append(table.Columns, model.Columns[len(old.Columns):]...)
	return rebuild.Reshape(c, table)
}

func dropMirror(c *staging.Change, table *catalog.Relation, cause, outcome string) error {
	if dependents := c.Catalog().Dependents(table); len(dependents) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `table "%s" %s, but other objects depend on it`, table.Name, cause).
			WithDetail("It is used by %s.", deparse.List(dependents)).WithHint("Drop those first. One transaction can do that, alter the source, and create them again.")
	}
	c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `table "%s" %s, and %s`, table.Name, cause, outcome))
	c.Remove([]*catalog.Relation{table})
	return nil
}

// errDropMirror refuses DROP TABLE, after which the source's options would name a table that it lacks.
func errDropMirror(c *staging.Change, table *catalog.Relation) *sqlerr.Error {
	source := c.Catalog().ByID(table.Mirror.Source)
	return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot drop table "%s" because source "%s" mirrors it`, table.Name, source.Name).
		WithHint("Leave it out of ALTER SOURCE %s SET (tables = '…'), or drop the source with CASCADE.", deparse.Name(source))
}

// checkMirrorsFilled refuses a query whose results from a stale mirror would not be corrected by the copy.
func checkMirrorsFilled(c *staging.Change, relation *catalog.Relation, g *graph.Graph) error {
	consulted := g.LookedUp()
	if relation.IsStream() {
		consulted = g.Scanned()
	}
	for _, mirror := range c.Catalog().MirrorsUnder(consulted) {
		if err := c.Engine().Stale(mirror); err != nil {
			cause := sqlerr.From(err)
			return sqlerr.New(cause.Code, `%s "%s" cannot look up rows yet: %w`, relation.Kind, relation.Name, cause).WithHint("%s", cause.Hint)
		}
	}
	return nil
}
