package roles

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

func (e editor) role(spec *pg.RoleSpec) (access.RoleID, error) { return Find(e.change, spec) }

// Find finds the role that a statement names. It cannot be PUBLIC.
func Find(c *staging.Change, spec *pg.RoleSpec) (access.RoleID, error) {
	name := spec.Rolename
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		return c.Caller().Current, nil
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return c.Caller().Session, nil
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		name = "public"
	}
	role, err := c.Policy().Lookup(name)
	if err != nil {
		return 0, err
	}
	return role.ID, nil
}

// eachRole calls a function for each role of a list, until it fails.
func (e editor) eachRole(specs []*pg.Node, visit func(access.RoleID) error) error {
	for _, spec := range specs {
		role, err := e.role(spec.GetRoleSpec())
		if err == nil {
			err = visit(role)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// roleOptions are the options of CREATE ROLE or ALTER ROLE.
type roleOptions struct {
	access.Attributes
	groups, members, admins []*pg.Node
}

// unsupportedAttributes are accepted only in their negative forms, which dumps spell out.
var unsupportedAttributes = map[string]string{"createdb": "CREATEDB", "isreplication": "REPLICATION", "bypassrls": "BYPASSRLS", "sysid": "SYSID"}

func (e editor) roleOptions(nodes []*pg.Node) (options roleOptions, err error) {
	flags := map[string]**bool{
		"superuser": &options.Superuser, "createrole": &options.CreateRole, "canlogin": &options.Login, "inherit": &options.Inherit,
	}
	lists := map[string]*[]*pg.Node{"addroleto": &options.groups, "rolemembers": &options.members, "adminmembers": &options.admins}
	seen := map[string]bool{}
	for _, node := range nodes {
		option := node.GetDefElem()
		switch name, value := option.Defname, option.Arg; {
		case seen[name]:
			return options, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		case flags[name] != nil:
			*flags[name] = new(value.GetBoolean().GetBoolval())
		case lists[name] != nil:
			*lists[name] = value.GetList().GetItems()
		case name == "connectionlimit":
			options.ConnectionLimit = new(int(value.GetInteger().GetIval()))
		case name == "password" && value.GetString_().GetSval() == pgcatalog.HiddenPassword: // which pg_dumpall would give to every role
			return options, sqlerr.New(sqlerr.InvalidParameterValue, "the password is just what the catalogs show in place of one").At(option.Location).
				WithHint("Run pg_dumpall with --no-role-passwords, or use aurora-sql dump.")
		case name == "password":
			options.Password = new(value.GetString_().GetSval())
		case name == "validUntil":
			until, err := codec.Parse(types.Timestamptz.Type(), value.GetString_().GetSval(), e.change.Eval().Zone)
			if err != nil {
				return options, err
			}
			options.ValidUntil = &until.Int
		case value.GetBoolean() == nil || value.GetBoolean().Boolval:
			return options, sqlerr.Unsupported("role option %s", unsupportedAttributes[name]).At(option.Location)
		}
		if seen[option.Defname] = true; option.Defname == "password" && option.Arg != nil && *options.Password == "" {
			e.change.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		}
	}
	return options, nil
}

func (e editor) createRole(st *pg.CreateRoleStmt) error {
	options, err := e.roleOptions(st.Options)
	if err != nil {
		return err
	}
	if options.Login == nil {
		options.Login = new(st.StmtType == pg.RoleStmtType_ROLESTMT_USER)
	}
	role, err := e.draft.CreateRole(st.Role, options.Attributes)
	if err == nil {
		err = e.eachRole(options.groups, func(group access.RoleID) error { return e.draft.AddMember(group, role, false) })
	}
	if err == nil {
		err = e.changeMembers(role, options.admins, true, true)
	}
	if err == nil {
		err = e.changeMembers(role, options.members, true, false)
	}
	return err
}

func (e editor) alterRole(st *pg.AlterRoleStmt) error {
	options, err := e.roleOptions(st.Options)
	if err != nil {
		return err
	}
	role, err := e.role(st.Role)
	if err != nil {
		return err
	}
	if options.members == nil || len(st.Options) > 1 {
		if err := e.draft.AlterRole(role, options.Attributes); err != nil {
			return err
		}
	}
	return e.changeMembers(role, options.members, st.Action > 0, false) // only ALTER GROUP lists members
}

func (e editor) changeMembers(group access.RoleID, members []*pg.Node, add, adminOption bool) error {
	return e.eachRole(members, func(member access.RoleID) error {
		if add {
			return e.draft.AddMember(group, member, adminOption)
		}
		return e.draft.RemoveMember(group, member, adminOption)
	})
}

func (e editor) grantRole(st *pg.GrantRoleStmt) error {
	if err := e.checkGrantor(st.Grantor); err != nil {
		return err
	}
	// The grammar is PostgreSQL 16's, which has more options.
	for _, node := range st.Opt {
		if option := node.GetDefElem(); option.Defname != "admin" || option.Arg.GetBoolean().GetBoolval() != st.IsGrant {
			return sqlerr.Unsupported("any option of a membership but ADMIN OPTION").At(option.Location)
		}
	}
	for _, node := range st.GrantedRoles {
		if node.GetAccessPriv().Cols != nil {
			return sqlerr.New(sqlerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		group, err := e.draft.Lookup(node.GetAccessPriv().PrivName)
		if err == nil {
			err = e.changeMembers(group.ID, st.GranteeRoles, st.IsGrant, len(st.Opt) > 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e editor) renameRole(st *pg.RenameStmt) error {
	role, err := e.draft.Lookup(st.Subname)
	if err != nil {
		return err
	}
	return e.draft.RenameRole(role.ID, st.Newname)
}

func (e editor) dropRoles(st *pg.DropRoleStmt) error {
	describe := func(id uint64) string {
		object := e.change.Catalog().ByID(id)
		target := object.Target()
		if schema := e.change.Catalog().Qualifier(e.change.Path(), object); schema != "" {
			target.Label = schema + "." + target.Label
		}
		return target.Noun + " " + target.Label
	}
	for _, node := range st.Roles {
		if node.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return sqlerr.New(sqlerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
		if err := e.draft.DropRole(node.GetRoleSpec().Rolename, st.MissingOk, describe, e.change.EditDocuments().Release); err != nil {
			return err
		}
	}
	return nil
}

// setForRole changes the settings that a role gets at login, or that all roles do if spec is nil. There is only one
// database, so naming it makes no difference.
func (e editor) setForRole(spec *pg.RoleSpec, database string, set *pg.VariableSetStmt) (err error) {
	role := access.Public
	if spec != nil {
		if role, err = e.role(spec); err != nil {
			return err
		}
	}
	if database != "" {
		if err := CheckDatabaseName(database); err != nil {
			return err
		}
	}
	settings, err := e.draft.EditSettings(role)
	if err != nil {
		return err
	}
	if set.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		*settings = nil
		return nil
	}
	setting, err := e.change.Caller().Setting(set, e.draft.Policy)
	*settings = slices.DeleteFunc(*settings, func(s access.Setting) bool { return strings.EqualFold(s.Name, set.Name) })
	if setting != nil {
		*settings = append(*settings, *setting)
	}
	return err
}

// CheckDatabaseName makes sure that a name is that of the database.
func CheckDatabaseName(name string) error {
	if name != access.Database.Name {
		return sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name).WithHint("The only database is %s.", access.Database.Name)
	}
	return nil
}
