package constraint

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// Indexes and constraints follow what happens to the columns of their relation.

// involving lists a relation's indexes and constraints that depend on the column with some number.
func involving(now *catalog.Snapshot, table *catalog.Relation, number int) []*catalog.Relation {
	return lists.Filter(now.Parts(table), func(part *catalog.Relation) bool {
		return part.IsIndexOrConstraint() && slices.Contains(part.ColumnsInvolved(table), number)
	})
}

// CheckNullable makes sure that a column may lose its NOT NULL.
func CheckNullable(c *staging.Change, table *catalog.Relation, number int) error {
	if key := c.Catalog().PrimaryKey(table); key != nil && slices.Contains(key.Index.KeyColumns(), number) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, table.Columns[table.Numbered(number)].Name)
	}
	return nil
}

// retypeIndex gives the columns of an index the types that follow from those of its table.
func retypeIndex(c *staging.Change, table, index *catalog.Relation) error {
	x := index.Index
	for i, number := range append(x.KeyColumns(), x.Include...) {
		if number != 0 {
			index.Columns[i] = indexed(index.Columns[i].Name, table.Columns[table.Numbered(number)])
			continue
		}
		value, err := translate.StoredRow(table, x.Keys[i].Expression, translate.IndexKeyClause, c.Environment())
		if err != nil {
			return err
		}
		if err := checkImmutable(value, "expression"); err != nil {
			return err
		}
		index.Columns[i].Type = value.Type
	}
	for i, key := range x.Keys {
		if err := checkClass(x.Method(), key.Class, index.Columns[i].Type); err != nil {
			return err
		}
	}
	if x.Where == nil {
		return nil
	}
	condition, err := translate.StoredRow(table, x.Where, translate.IndexPredicateClause, c.Environment())
	if err != nil {
		return err
	}
	return checkImmutable(condition, "predicate")
}

// FollowColumns keeps the indexes of a materialized view that has been replaced. It
// drops those that the new columns do not suit.
func FollowColumns(c *staging.Change, old *catalog.Relation) {
	view := c.Catalog().ByID(old.ID)
	for _, was := range c.Catalog().PartsOfKind(view, catalog.Index) {
		index, lost := copyPart(was), error(nil)
		renumber(index.Index, func(number int) int {
			column := view.ColumnWithID(old.ColumnID(old.Numbered(number)))
			if column < 0 {
				lost = sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, old.Columns[old.Numbered(number)].Name)
			}
			return view.Number(max(column, 0))
		})
		if lost == nil {
			lost = retypeIndex(c, view, index)
		}
		if lost != nil {
			c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `dropping index "%s", which does not suit the new query: %s`, index.Name, lost))
			c.Remove([]*catalog.Relation{was})
		} else if !reflect.DeepEqual(index, was) {
			c.Put(index)
		}
	}
}

// renumber changes the numbers by which an index knows columns, outside its expressions.
func renumber(x *catalog.IndexDefinition, to func(number int) int) {
	for i, key := range x.Keys {
		if key.Expression == nil {
			x.Keys[i].Column = to(key.Column)
		}
	}
	for i, number := range x.Include {
		x.Include[i] = to(number)
	}
}
