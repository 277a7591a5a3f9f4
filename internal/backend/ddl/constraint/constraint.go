// Package constraint stages the constraints and the indexes of tables.
package constraint

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Add stages constraints on a relation that has been staged. It may stage the relation anew, as for a primary key.
func Add(c *staging.Change, relationID uint64, constraints []sqlfront.Constraint) error {
	for _, constraint := range constraints {
		table := c.Catalog().ByID(relationID).Copy()
		if err := setKey(table, constraint); err != nil {
			return err.At(constraint.Location)
		}
		c.Put(table)
	}
	return nil
}

func setKey(table *catalog.Relation, key sqlfront.Constraint) *sqlerr.Error {
	switch {
	case key.Contype != pg.ConstrType_CONSTR_PRIMARY:
		return sqlerr.Unsupported("a constraint other than NOT NULL, DEFAULT and PRIMARY KEY")
	case table.IsStream():
		return sqlerr.Unsupported("a PRIMARY KEY on a stream").WithHint("A stream is only ever appended to. Keep rows that have a key in a table.")
	case table.KeyName != "":
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for a table are not allowed")
	case key.Deferrable || key.Indexname+key.Indexspace != "" || len(key.Including)+len(key.Options) > 0:
		return sqlerr.Unsupported("a PRIMARY KEY with anything but its columns")
	}
	table.KeyName = cmp.Or(key.Conname, table.Name+"_pkey")
	for _, node := range key.Keys {
		name := node.GetString_().Sval
		switch i := table.ColumnIndex(name); {
		case i < 0:
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case slices.Contains(table.Key, i):
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in primary key constraint`, name)
		case !table.Columns[i].Type.HasEquality():
			return sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a primary key", table.Columns[i].Type).WithHint("Use jsonb.")
		default:
			table.Key, table.Columns[i].NotNull = append(table.Key, i), true
		}
	}
	return nil
}
