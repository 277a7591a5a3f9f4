package constraint

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// adoptIndex makes a key of a unique index, as USING INDEX asks.
func (a adder) adoptIndex(key *pg.Constraint) (*catalog.Relation, error) {
	now, table := a.Catalog(), a.table()
	if !a.mayHaveRows {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot use an existing index in CREATE TABLE").At(key.Location)
	}
	old := now.Lookup(table.Schema, key.Indexname)
	if err := checkAdoptable(old, table, key.Indexname); err != nil {
		return nil, err.At(key.Location)
	}
	index := copyPart(old)
	index.Name, index.Index.Constraint, index.Index.Timing = cmp.Or(key.Conname, old.Name), kindOf(key), timingOf(key)
	switch {
	case index.Name != old.Name && now.Lookup(table.Schema, index.Name) != nil:
		return nil, sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, index.Name)
	case now.Constraint(table, index.Name) != nil:
		return nil, errDuplicate(table, index.Name)
	case index.Timing() != catalog.NotDeferrable && len(now.Users(old)) > 0:
		return nil, errDeferrableKey("unique constraint", table)
	case index.Name != old.Name:
		a.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, old.Name, index.Name))
	}
	a.Put(index)
	return index, nil
}

func checkAdoptable(index, table *catalog.Relation, name string) *sqlerr.Error {
	unsuitable := func(format string, args ...any) *sqlerr.Error {
		return sqlerr.New(sqlerr.WrongObjectType, format, args...).WithDetail("Cannot create a primary key or unique constraint using such an index.")
	}
	switch {
	case index == nil:
		return sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, name)
	case index.Kind != catalog.Index:
		return errNotIndex(name)
	case index.IsKey():
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, name)
	case index.Of != table.ID:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, name, table.Name)
	case !index.Index.Unique:
		return unsuitable(`"%s" is not a unique index`, name)
	case slices.Contains(index.Index.KeyColumns(), 0):
		return unsuitable(`index "%s" contains expressions`, name)
	case index.Index.Where != nil:
		return unsuitable(`"%s" is a partial index`, name)
	}
	for i, key := range index.Index.Keys {
		if key != (catalog.IndexKey{Column: key.Column}) {
			return unsuitable(`index "%s" column number %d does not have default sorting behavior`, name, i+1)
		}
	}
	return nil
}
