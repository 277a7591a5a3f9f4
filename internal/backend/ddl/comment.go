package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func comment(c *staging.Change, kind sqlfront.ObjectKind, name *pg.RangeVar, text string) error {
	relation, err := c.FindOwned(kind, name)
	if err != nil {
		return err
	}
	changed := relation.Copy()
	changed.Comment = text
	putComment(c, changed)
	return nil
}

func commentPlain(c *staging.Change, st *pg.CommentStmt) error {
	if st.Objtype == pg.ObjectType_OBJECT_COLUMN {
		return commentOnColumn(c, st.Object.GetList().GetItems(), st.Comment)
	}
	name, err := c.ObjectName(st.Object)
	if err != nil {
		return err
	}
	return comment(c, staging.ObjectKinds[st.Objtype], name, st.Comment)
}

func commentOnColumn(c *staging.Change, parts []*pg.Node, text string) error {
	name, err := sqlfront.QualifiedName(parts[:len(parts)-1])
	if err != nil {
		return err
	}
	relation, err := c.FindAny(sqlfront.Table, name)
	if err != nil {
		return err
	}
	if err := c.CheckOwner(relation); err != nil {
		return err
	}
	if relation.Kind == catalog.Index {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot set comment on relation "%s"`, relation.Name).WithDetail("This operation is not supported for indexes.")
	}
	column := parts[len(parts)-1].GetString_().GetSval()
	i := relation.ColumnIndex(column)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, relation.Name)
	}
	changed := relation.Copy()
	changed.Columns[i].Comment = text
	putComment(c, changed)
	return nil
}

// putComment stages a relation in which only a comment has changed, which need not hold up its writers.
func putComment(c *staging.Change, changed *catalog.Relation) {
	if changed.Kind == catalog.Table {
		c.Lock(changed, lock.ShareUpdateExclusive)
	}
	c.Put(changed)
}
