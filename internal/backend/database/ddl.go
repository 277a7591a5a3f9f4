package database

import (
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// Caller is the session for which DDL runs.
type Caller struct {
	access.Identity
	Path        catalog.Path
	Zone        *datetime.Zone
	Style       codec.Style
	LockTimeout time.Duration       // 0 for none
	Notify      func(*sqlerr.Error) // takes notices and warnings
	// Setting checks the SET or RESET of an ALTER ROLE, and gives what to store, if anything.
	Setting func(*pg.VariableSetStmt, *access.Policy) (*access.Setting, error)
}

// Tag gives the command tag of a statement of DDL, or "" for any other statement.
func Tag(statement sqlfront.Statement) string {
	tag, _ := classify(statement)
	return tag
}

// undo drops a new query that could not catch up, unless something has come to use it, and reports whether it did.
func (db *Database) undo(relation *catalog.Relation) bool {
	c := db.ownChange()
	err := c.run(func(c *change) error {
		if r := c.catalog.ByID(relation.ID); r != nil && len(c.catalog.Dependents(r)) == 0 {
			c.remove([]*catalog.Relation{r})
		}
		return nil
	})
	if err != nil {
		db.logger.Error("could not drop a query that failed to start", "query", relation.Name, "error", err)
	}
	return c.committed
}

func classify(statement sqlfront.Statement) (tag string, apply func(*change) error) {
	switch st := statement.(type) {
	case *sqlfront.CreateStream:
		return "CREATE STREAM", func(c *change) error { return c.createStream(st) }
	case *sqlfront.CreateView:
		if tag = "CREATE VIEW"; st.Materialized {
			tag = "CREATE MATERIALIZED VIEW"
		}
		return tag, func(c *change) error { return c.createView(st) }
	case *sqlfront.CreateTable:
		return "CREATE TABLE", func(c *change) error { return c.createTable(st) }
	case *sqlfront.CreateBlock:
		return "CREATE " + string(st.Kind), func(c *change) error { return c.createBlock(st) }
	case *sqlfront.Alter:
		return "ALTER " + string(st.Kind), func(c *change) error { return c.alter(st) }
	case *sqlfront.CreateConnector:
		return "CREATE " + string(st.Kind), func(c *change) error { return c.createConnector(st) }
	case *sqlfront.Drop:
		return "DROP " + string(st.Kind), func(c *change) error { return c.drop(st.Kind, st.Names, st.IfExists, st.Cascade) }
	case *sqlfront.Comment:
		return "COMMENT", func(c *change) error { return c.comment(st.Kind, st.Name, st.Comment) }
	case *sqlfront.Plain:
		if drop := st.Node.GetDropStmt(); objectKinds[drop.GetRemoveType()] != "" {
			return "DROP " + string(objectKinds[drop.RemoveType]), func(c *change) error { return c.dropPlain(drop) }
		}
		if comment := st.Node.GetCommentStmt(); objectKinds[comment.GetObjtype()] != "" || comment.GetObjtype() == pg.ObjectType_OBJECT_COLUMN {
			return "COMMENT", func(c *change) error { return c.commentPlain(comment) }
		}
	}
	return classifyAccess(statement)
}

var objectKinds = map[pg.ObjectType]sqlfront.ObjectKind{
	pg.ObjectType_OBJECT_VIEW:      sqlfront.View,
	pg.ObjectType_OBJECT_MATVIEW:   sqlfront.MaterializedView,
	pg.ObjectType_OBJECT_TABLE:     sqlfront.Table,
	pg.ObjectType_OBJECT_TYPE:      sqlfront.RowType,
	pg.ObjectType_OBJECT_FUNCTION:  sqlfront.Function,
	pg.ObjectType_OBJECT_AGGREGATE: sqlfront.Aggregate,
}

// Find looks up a relation that has to be of some kind.
func Find(among *catalog.Snapshot, kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if err := checkSchema(name); err != nil {
		return nil, err
	}
	noun := strings.ToLower(string(kind))
	relation := among.Lookup(name.Relname)
	if relation == nil {
		return nil, sqlerr.New(missingCode(kind), `%s "%s" does not exist`, noun, name.Relname).At(name.Location)
	}
	if actual := objectKind(relation); actual != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Relname, noun).At(name.Location).
			WithHint("It is a %s: write %s in place of %s.", relation.Kind, actual, kind)
	}
	return relation, nil
}

func objectKind(relation *catalog.Relation) sqlfront.ObjectKind {
	return sqlfront.ObjectKind(relation.Keyword())
}

// checkSchema makes sure that a name is in public, the only schema that holds users' objects.
func checkSchema(name *pg.RangeVar) error {
	switch {
	case name.Catalogname != "" && name.Catalogname != "aurora":
		return sqlerr.Unsupported("a reference to another database").At(name.Location)
	case name.Relpersistence == "t" || name.Relpersistence == "u":
		return sqlerr.Unsupported("a temporary or unlogged relation").At(name.Location)
	case name.Schemaname == "" || name.Schemaname == "public":
		return nil
	case len(catalog.NewPath([]string{name.Schemaname})) > 0:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", name.Schemaname).At(name.Location).
			WithHint("Users' objects live in schema public.")
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname).At(name.Location)
}
