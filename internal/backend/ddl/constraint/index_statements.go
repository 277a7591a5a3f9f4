package constraint

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// findOwned finds a relation of any kind that the caller is to change.
func findOwned(c *staging.Change, name *pg.RangeVar) (*catalog.Relation, error) {
	relation, err := c.FindAny(sqlfront.Table, name)
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition()
	}
	return relation, c.CheckOwner(relation)
}

func findIndex(c *staging.Change, name *pg.RangeVar) (*catalog.Relation, error) {
	index, err := findOwned(c, name)
	if index != nil && index.Kind != catalog.Index {
		return nil, errNotIndex(index.Name)
	}
	return index, err
}

func errNotIndex(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not an index`, name)
}

// skips reports whether IF EXISTS lets a statement pass over an error, and tells the client if so.
func skips(c *staging.Change, ifExists bool, err error) bool {
	if !ifExists || !sqlerr.Is(err, sqlerr.UndefinedTable) && !sqlerr.Is(err, sqlerr.UndefinedObject) && !sqlerr.Is(err, sqlerr.InvalidSchemaName) {
		return false
	}
	c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
	return true
}

func dropIndexes(c *staging.Change, st *pg.DropStmt) error {
	cascade := st.Behavior == pg.DropBehavior_DROP_CASCADE
	switch {
	case st.Concurrent && len(st.Objects) > 1:
		return sqlerr.New(sqlerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	case st.Concurrent && cascade:
		return sqlerr.New(sqlerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	var doomed []*catalog.Relation
	for _, object := range st.Objects {
		switch index, err := findDroppable(c, object); {
		case skips(c, st.MissingOk, err):
		case err != nil:
			return err
		case !slices.Contains(doomed, index):
			doomed = append(doomed, index)
		}
	}
	return dropParts(c, doomed, cascade)
}

func findDroppable(c *staging.Change, object *pg.Node) (*catalog.Relation, error) {
	name, err := c.ObjectName(object)
	if err != nil {
		return nil, err
	}
	index, err := findIndex(c, name)
	if sqlerr.Is(err, sqlerr.UndefinedTable) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, name.Relname)
	} else if err != nil || !index.IsKey() {
		return index, err
	}
	own, table := sqlfront.QuoteIdentifier(index.Name), deparse.Name(c.Catalog().ByID(index.Of))
	return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop index %s because constraint %s on table %s requires it", deparse.Name(index), own, table).
		WithHint("You can drop constraint %s on table %s instead.", own, table)
}

func alterIndex(c *staging.Change, st *pg.AlterTableStmt) error {
	old, err := findIndex(c, st.Relation)
	if skips(c, st.MissingOk, err) {
		return nil
	} else if err != nil {
		return err
	}
	index := copyPart(old)
	for _, node := range st.Cmds {
		switch action := node.GetAlterTableCmd(); action.Subtype {
		case pg.AlterTableType_AT_SetRelOptions:
			if err := setOptions(index.Index, action.Def.GetList().GetItems()); err != nil {
				return err
			}
		case pg.AlterTableType_AT_ResetRelOptions:
			for _, option := range action.Def.GetList().GetItems() {
				index.Index.Options = withoutOption(index.Index.Options, option.GetDefElem().Defname)
			}
		default:
			return sqlerr.Unsupported("this form of ALTER INDEX").WithHint("ALTER INDEX takes RENAME TO, SET (…) and RESET (…).")
		}
	}
	c.Put(index)
	return nil
}

// reindex only checks what it names. An index is not stored, so it can be neither bloated nor damaged.
func reindex(c *staging.Change, st *pg.ReindexStmt) error {
	for _, node := range st.Params {
		if option := node.GetDefElem(); option.Defname == "tablespace" {
			return sqlerr.Unsupported("REINDEX with TABLESPACE").At(option.Location)
		} else if option.Defname != "concurrently" && option.Defname != "verbose" {
			return sqlerr.New(sqlerr.SyntaxError, `unrecognized REINDEX option "%s"`, option.Defname).At(option.Location)
		}
	}
	switch st.Kind {
	case pg.ReindexObjectType_REINDEX_OBJECT_INDEX:
		_, err := findIndex(c, st.Relation)
		return err
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		table, err := findOwned(c, st.Relation)
		if err == nil && !table.IsStored() {
			return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table or materialized view`, table.Name)
		}
		return err
	case pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		schema := c.Catalog().Schema(st.Name)
		if schema == nil {
			return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, st.Name)
		}
		return c.Policy().CheckOwner(c.Caller().Current, schema.Target())
	default:
		if st.Name != "" && st.Name != access.Database.Label {
			return sqlerr.New(sqlerr.FeatureNotSupported, "can only reindex the currently open database")
		}
		return c.Policy().CheckOwner(c.Caller().Current, access.Database)
	}
}

// comment stages COMMENT ON INDEX or ON CONSTRAINT. A key has a comment as each.
func comment(c *staging.Change, st *pg.CommentStmt) error {
	names := st.Object.GetList().GetItems()
	isIndex := st.Objtype == pg.ObjectType_OBJECT_INDEX
	find := findIndex
	if !isIndex {
		names, find = names[:len(names)-1], findOwned
	}
	name, err := sqlfront.QualifiedName(names)
	if err != nil {
		return err
	}
	part, err := find(c, name)
	if err != nil {
		return err
	}
	if !isIndex {
		own := st.Object.GetList().Items[len(names)].GetString_().GetSval()
		if part = c.Catalog().Constraint(part, own); part == nil {
			return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, own, name.Relname)
		}
	}
	if part = copyPart(part); !isIndex && part.IsKey() {
		part.Index.ConstraintComment = st.Comment
	} else {
		part.Comment = st.Comment
	}
	c.Put(part)
	return nil
}
