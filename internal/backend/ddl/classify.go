// Package ddl checks the statements that create, alter and drop things, and stages their effects.
//
// A statement only edits a staging.Change. It takes no lock and changes nothing in the engine; package
// database commits the change. Each statement is a function here and a line in classify.
//
// The packages below are staging (the change), table (tables and input streams), option (WITH options), rebuild (what a new definition
// means for running queries), rename (RENAME and SET SCHEMA), constraint (indexes and constraints), roles (roles and privileges) and deparse (definitions as SQL).
package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/rename"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/sqlfront"
)

// Implied is DDL that a session carries out without being sent it, such as the drop of a table ON COMMIT.
type Implied struct {
	sqlfront.Source
	Step staging.Step
}

// Classify returns the command tag of a statement of DDL and the step that stages it, or "" and nil for any other statement.
func Classify(statement sqlfront.Statement) (tag string, step staging.Step) {
	tag, stage := classify(statement)
	if stage == nil {
		return "", nil
	}
	return tag, func(c *staging.Change) error {
		before := c.Catalog()
		if err := stage(c); err != nil {
			return err
		}
		return rebuild.FollowTypes(c, before)
	}
}

func classify(statement sqlfront.Statement) (tag string, step staging.Step) {
	switch st := statement.(type) {
	case *Implied:
		return "DDL", st.Step
	case *sqlfront.CreateSchema:
		return "CREATE SCHEMA", func(c *staging.Change) error { return createSchema(c, st) }
	case *sqlfront.CreateStream:
		return "CREATE STREAM", func(c *staging.Change) error { return createStream(c, st) }
	case *sqlfront.CreateView:
		if tag = "CREATE VIEW"; st.Materialized {
			tag = "CREATE MATERIALIZED VIEW"
		}
		return tag, func(c *staging.Change) error { return createView(c, st) }
	case *sqlfront.CreateTable:
		return "CREATE TABLE", func(c *staging.Change) error { return table.Create(c, st) }
	case *table.ForQuery:
		return "CREATE TABLE AS", st.Stage
	case *sqlfront.CreateBlock:
		return "CREATE " + string(st.Kind), func(c *staging.Change) error { return createBlock(c, st) }
	case *sqlfront.Alter:
		return "ALTER " + string(st.Kind), func(c *staging.Change) error { return alter(c, st) }
	case *sqlfront.Rename:
		return "ALTER " + string(st.Kind), func(c *staging.Change) error { return rename.Stage(c, st) }
	case *sqlfront.CreateConnector:
		return "CREATE " + string(st.Kind), func(c *staging.Change) error { return createConnector(c, st) }
	case *sqlfront.SetSecret:
		if tag = "ALTER SECRET"; st.Create {
			tag = "CREATE SECRET"
		}
		return tag, func(c *staging.Change) error { return setSecret(c, st) }
	case *sqlfront.Drop:
		return "DROP " + string(st.Kind), func(c *staging.Change) error { return drop(c, st.Kind, st.Names, st.IfExists, st.Cascade) }
	case *sqlfront.Comment:
		return "COMMENT", func(c *staging.Change) error { return comment(c, st.Kind, st.Name, st.Comment) }
	case *sqlfront.Plain:
		if node := st.Node.GetRefreshMatViewStmt(); node != nil {
			return "REFRESH MATERIALIZED VIEW", func(c *staging.Change) error { return refresh(c, node) }
		}
		if tag, step = sequence.Classify(st.Node); step != nil {
			return tag, step
		}
		if tag, step = classifySchema(st.Node); step != nil {
			return tag, step
		}
		if labels := st.Node.GetAlterEnumStmt(); labels != nil {
			return "ALTER TYPE", func(c *staging.Change) error { return alterEnum(c, labels, sqlfront.EnumActionOf(st.SQL())) }
		}
		if drop := st.Node.GetDropStmt(); staging.ObjectKinds[drop.GetRemoveType()] != "" {
			return "DROP " + string(staging.ObjectKinds[drop.RemoveType]), func(c *staging.Change) error { return dropPlain(c, drop) }
		}
		if comment := st.Node.GetCommentStmt(); staging.ObjectKinds[comment.GetObjtype()] != "" || comment.GetObjtype() == pg.ObjectType_OBJECT_COLUMN {
			return "COMMENT", func(c *staging.Change) error { return commentPlain(c, comment) }
		}
	}
	if tag, step = constraint.Classify(statement); step != nil {
		return tag, step
	}
	return roles.Classify(statement)
}

// Tag gives the command tag of a statement of DDL, or "" for any other statement.
func Tag(statement sqlfront.Statement) string {
	tag, _ := Classify(statement)
	return tag
}
