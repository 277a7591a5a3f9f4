package database

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func (c *change) comment(kind sqlfront.ObjectKind, name *pg.RangeVar, text string) error {
	relation, err := c.findOwned(kind, name)
	if err != nil {
		return err
	}
	changed := relation.Copy()
	changed.Comment = text
	c.put(changed)
	return nil
}

func (c *change) commentPlain(comment *pg.CommentStmt) error {
	if comment.Objtype == pg.ObjectType_OBJECT_COLUMN {
		return c.commentOnColumn(comment.Object.GetList().GetItems(), comment.Comment)
	}
	name, err := c.objectName(comment.Object)
	if err != nil {
		return err
	}
	return c.comment(objectKinds[comment.Objtype], name, comment.Comment)
}

func (c *change) commentOnColumn(parts []*pg.Node, text string) error {
	name, err := sqlfront.QualifiedName(parts[:len(parts)-1])
	if err != nil {
		return err
	}
	if err := checkSchema(name); err != nil {
		return err
	}
	relation := c.catalog.Lookup(name.Relname)
	if relation == nil {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name.Relname)
	}
	if err := c.checkOwner(relation); err != nil {
		return err
	}
	column := parts[len(parts)-1].GetString_().GetSval()
	i := relation.ColumnIndex(column)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, relation.Name)
	}
	changed := relation.Copy()
	changed.Columns[i].Comment = text
	c.put(changed)
	return nil
}
