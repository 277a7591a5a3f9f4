// Package roles stages the statements about roles, ownership and privileges. The rules that they follow are in package access.
package roles

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/sqlfront"
)

// editor applies one statement to a draft of the policy.
type editor struct {
	change *staging.Change
	draft  *access.Draft
}

// edit returns the step that stages a statement.
func edit[S any](apply func(editor, S) error, statement S) staging.Step {
	return func(c *staging.Change) error {
		before := c.Catalog()
		err := apply(editor{c, c.EditPolicy()}, statement)
		if c.Put(); err != nil {
			return err
		}
		return rebuild.FollowOwners(c, before)
	}
}

// Classify is ddl.Classify for the statements of this package.
func Classify(statement sqlfront.Statement) (tag string, step staging.Step) {
	switch st := statement.(type) {
	case *sqlfront.AlterOwner:
		return "ALTER " + string(st.Kind), edit(editor.alterOwner, st)
	case *sqlfront.GrantOnStreams:
		return grantTag(st.Stmt.IsGrant), grantOn(st.Kind, st.Stmt)
	case *sqlfront.Plain:
		return classifyPlain(st.Node)
	}
	return "", nil
}

func classifyPlain(node *pg.Node) (tag string, step staging.Step) {
	switch node := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return "CREATE ROLE", edit(editor.createRole, node.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return "ALTER ROLE", edit(editor.alterRole, node.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return "ALTER ROLE", edit(func(e editor, st *pg.AlterRoleSetStmt) error {
			return e.setForRole(st.Role, st.Database, st.Setstmt)
		}, node.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return "ALTER DATABASE", edit(func(e editor, st *pg.AlterDatabaseSetStmt) error {
			return e.setForRole(nil, st.Dbname, st.Setstmt)
		}, node.AlterDatabaseSetStmt)
	case *pg.Node_RenameStmt:
		if node.RenameStmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			return "ALTER ROLE", edit(editor.renameRole, node.RenameStmt)
		}
	case *pg.Node_AlterOwnerStmt:
		if kind := staging.ObjectKinds[node.AlterOwnerStmt.ObjectType]; kind != "" {
			return "ALTER " + string(kind), edit(editor.alterRoutineOwner, node.AlterOwnerStmt)
		}
	case *pg.Node_DropRoleStmt:
		return "DROP ROLE", edit(editor.dropRoles, node.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return grantTag(node.GrantRoleStmt.IsGrant) + " ROLE", edit(editor.grantRole, node.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return grantTag(node.GrantStmt.IsGrant), grantOn(sqlfront.Table, node.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return "ALTER DEFAULT PRIVILEGES", edit(editor.alterDefaultPrivileges, node.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return "REASSIGN OWNED", edit(editor.reassignOwned, node.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return "DROP OWNED", edit(editor.dropOwned, node.DropOwnedStmt)
	}
	return "", nil
}

func grantOn(kind sqlfront.ObjectKind, st *pg.GrantStmt) staging.Step {
	return edit(func(e editor, st *pg.GrantStmt) error { return e.grant(st, kind) }, st)
}

func grantTag(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

// SetPassword returns the step that gives a role a password.
func SetPassword(role access.RoleID, password string) staging.Step {
	return edit(func(e editor, attributes access.Attributes) error { return e.draft.AlterRole(role, attributes) }, access.Attributes{Password: &password})
}
