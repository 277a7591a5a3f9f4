package database

import (
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/sqlfront"
)

// Policy is the present roles and privileges.
func (db *Database) Policy() *access.Policy { return db.Catalog().Policy() }

func (c *change) policy() *access.Policy { return c.catalog.Policy() }

// classifyAccess is classify for the statements about roles, owners and privileges.
func classifyAccess(statement sqlfront.Statement) (tag string, apply func(*change) error) {
	switch st := statement.(type) {
	case *sqlfront.AlterOwner:
		return "ALTER " + string(st.Kind), editing((*change).alterOwner, st)
	case *sqlfront.GrantOnStreams:
		return grantTag(st.Stmt.IsGrant), granting(st.Stmt, st.Kind)
	case *sqlfront.Plain:
		return classifyPlainAccess(st.Node)
	}
	return "", nil
}

func classifyPlainAccess(node *pg.Node) (tag string, apply func(*change) error) {
	switch node := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return "CREATE ROLE", editing((*change).createRole, node.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return "ALTER ROLE", editing((*change).alterRole, node.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return "ALTER ROLE", editing(func(c *change, d *access.Draft, st *pg.AlterRoleSetStmt) error {
			return c.setForRole(d, st.Role, st.Database, st.Setstmt)
		}, node.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return "ALTER DATABASE", editing(func(c *change, d *access.Draft, st *pg.AlterDatabaseSetStmt) error {
			return c.setForRole(d, nil, st.Dbname, st.Setstmt)
		}, node.AlterDatabaseSetStmt)
	case *pg.Node_RenameStmt:
		if node.RenameStmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			return "ALTER ROLE", editing((*change).renameRole, node.RenameStmt)
		}
	case *pg.Node_AlterOwnerStmt:
		if kind := objectKinds[node.AlterOwnerStmt.ObjectType]; kind != "" {
			return "ALTER " + string(kind), func(c *change) error { return c.alterRoutineOwner(node.AlterOwnerStmt) }
		}
	case *pg.Node_DropRoleStmt:
		return "DROP ROLE", editing((*change).dropRoles, node.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return grantTag(node.GrantRoleStmt.IsGrant) + " ROLE", editing((*change).grantRole, node.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return grantTag(node.GrantStmt.IsGrant), granting(node.GrantStmt, sqlfront.Table)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return "ALTER DEFAULT PRIVILEGES", editing((*change).alterDefaultPrivileges, node.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return "REASSIGN OWNED", editing((*change).reassignOwned, node.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return "DROP OWNED", editing((*change).dropOwned, node.DropOwnedStmt)
	}
	return "", nil
}

func grantTag(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

func granting(st *pg.GrantStmt, kind sqlfront.ObjectKind) func(*change) error {
	return editing(func(c *change, d *access.Draft, st *pg.GrantStmt) error { return c.grant(d, st, kind) }, st)
}

// editing makes a change of an edit to the policy.
func editing[S any](edit func(*change, *access.Draft, S) error, statement S) func(*change) error {
	return func(c *change) error {
		err := edit(c, c.editPolicy(), statement)
		c.put()
		return err
	}
}

// editPolicy gives the policy that the next put will stage.
func (c *change) editPolicy() *access.Draft {
	if c.draft == nil {
		c.draft = c.policy().Edit(c.caller.Identity, c.notice)
	}
	return c.draft
}

// SetPassword gives the first superuser a password, unless it has just that one.
func (db *Database) SetPassword(password string) error {
	if old := db.Policy().Role(access.Founder).Password; old != nil && old.Matches(password) {
		return nil
	}
	return db.ownChange().run(editing(func(_ *change, d *access.Draft, password string) error {
		return d.AlterRole(access.Founder, access.Attributes{Password: &password})
	}, password))
}

// watchers are those who wait with privileges that they may lose.
type watchers struct{ sync.Map }

// Watch calls a function, which must not block, after each statement of DDL.
func (db *Database) Watch(changed func()) (cancel func()) {
	db.watchers.Store(&changed, nil)
	return func() { db.watchers.Delete(&changed) }
}

func (w *watchers) notify() {
	for changed := range w.Range {
		(*changed.(*func()))()
	}
}
