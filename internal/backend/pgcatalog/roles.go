package pgcatalog

import (
	"regexp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// HiddenPassword stands for every role's password, whether it has one or not.
const HiddenPassword = "********"

func (c *Catalog) roles() []*access.Role { return c.policy.Roles() }

type membership struct {
	member *access.Role
	access.Membership
}

func membershipsOf(_ *Catalog, role *access.Role) []membership {
	return lists.Map(role.MemberOf, func(m access.Membership) membership { return membership{role, m} })
}

func roleOID(_ *Catalog, r *access.Role) any  { return r.ID }
func roleName(_ *Catalog, r *access.Role) any { return r.Name }

func (c *Catalog) settingsOf(role access.RoleID) any {
	return nonEmpty(lists.Map(c.policy.Settings(role), func(s access.Setting) string { return s.Name + "=" + s.Value }))
}

func roleSources() map[string]source {
	super := func(_ *Catalog, r *access.Role) any { return r.Superuser }
	settings := func(c *Catalog, r *access.Role) any { return c.settingsOf(r.ID) }
	validUntil := func(_ *Catalog, r *access.Role) any {
		if r.ValidUntil == nil {
			return nil
		}
		return *r.ValidUntil
	}
	roles := fields[*access.Role]{
		"oid": roleOID, "rolname": roleName, "rolsuper": super, "rolvaliduntil": validUntil,
		"rolinherit":    func(_ *Catalog, r *access.Role) any { return r.Inherit },
		"rolcreaterole": func(_ *Catalog, r *access.Role) any { return r.CreateRole },
		"rolcanlogin":   func(_ *Catalog, r *access.Role) any { return r.Login },
		"rolconnlimit":  func(_ *Catalog, r *access.Role) any { return r.ConnectionLimit },
	}.with(constants{"rolpassword": HiddenPassword, "rolcreatedb": false, "rolreplication": false, "rolbypassrls": false})
	users := list(where((*Catalog).roles, func(_ *Catalog, r *access.Role) bool { return r.Login }), fields[*access.Role]{
		"usename": roleName, "usesysid": roleOID, "usesuper": super, "valuntil": validUntil, "useconfig": settings,
	}.with(constants{"passwd": HiddenPassword, "usecreatedb": false, "userepl": false, "usebypassrls": false}))
	return map[string]source{
		"pg_authid": list((*Catalog).roles, roles),
		"pg_roles":  list((*Catalog).roles, roles.plus(fields[*access.Role]{"rolconfig": settings})),
		"pg_user":   users,
		"pg_shadow": users,
		"pg_group": list(where((*Catalog).roles, func(_ *Catalog, r *access.Role) bool { return !r.Login }), fields[*access.Role]{
			"groname": roleName, "grosysid": roleOID, "grolist": membersOf,
		}),
		"pg_auth_members": list(within((*Catalog).roles, membershipsOf), fields[membership]{
			"roleid":       func(_ *Catalog, m membership) any { return m.Group },
			"member":       func(_ *Catalog, m membership) any { return m.member.ID },
			"grantor":      func(_ *Catalog, m membership) any { return m.Grantor },
			"admin_option": func(_ *Catalog, m membership) any { return m.Admin },
		}),
		"pg_db_role_setting": list((*Catalog).rolesWithSettings, fields[access.RoleID]{
			"setrole":   func(_ *Catalog, role access.RoleID) any { return role },
			"setconfig": (*Catalog).settingsOf,
		}),
		"pg_default_acl": list((*Catalog).defaultPrivileges, fields[*access.Permissions]{
			"oid": func(c *Catalog, p *access.Permissions) any {
				return historyOffset - 1 - uint32(slices.Index(c.defaultPrivileges(), p))
			},
			"defaclrole": func(_ *Catalog, p *access.Permissions) any { return p.Owner },
			"defaclnamespace": func(_ *Catalog, p *access.Permissions) any {
				return choose(p.Object.Schema == 0, 0, catalog.OID(p.Object.Schema))
			},
			"defaclacl": func(c *Catalog, p *access.Permissions) any { return c.acl(p) },
			"defaclobjtype": func(_ *Catalog, p *access.Permissions) any {
				return choose(p.Object.Class.IsOfSequences(), sequenceKind, tableKind)
			},
		}),
	}
}

func membersOf(c *Catalog, group *access.Role) any {
	var members []access.RoleID
	for _, role := range c.roles() {
		if slices.ContainsFunc(role.MemberOf, func(m access.Membership) bool { return m.Group == group.ID }) {
			members = append(members, role.ID)
		}
	}
	return members
}

func (c *Catalog) rolesWithSettings() []access.RoleID {
	all := append(lists.Map(c.roles(), func(r *access.Role) access.RoleID { return r.ID }), access.Public)
	return slices.DeleteFunc(all, func(role access.RoleID) bool { return len(c.policy.Settings(role)) == 0 })
}

func (c *Catalog) defaultPrivileges() []*access.Permissions { return c.policy.Defaults() }

// privilegeLetters has a letter for each bit of access.Privileges.
const privilegeLetters = "arwdDxtXUCTc"

// acl writes each grant as an aclitem: grantee=privileges/grantor.
func (c *Catalog) acl(p *access.Permissions) []string {
	return lists.Map(p.Grants, func(grant access.Grant) string {
		var letters []byte
		for bit := range len(privilegeLetters) {
			if grant.Privileges>>bit&1 != 0 {
				letters = append(letters, privilegeLetters[bit])
			}
			if grant.Options>>bit&1 != 0 {
				letters = append(letters, '*')
			}
		}
		return c.aclName(grant.Grantee) + "=" + string(letters) + "/" + c.aclName(grant.Grantor)
	})
}

func (c *Catalog) aclName(role access.RoleID) string {
	name := c.policy.Name(role)
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

var aclItem = regexp.MustCompile(`^((?:"[^"]*")*|\w*)=([a-zA-Z*]*)/(.*)$`)

// ExplodeGrant implements builtin.Catalog.
func (c *Catalog) ExplodeGrant(item string) (rows [][]train.Value) {
	parts := aclItem.FindStringSubmatch(item)
	if parts == nil {
		return nil
	}
	role := func(written string) train.Value {
		roles := c.roles()
		if at := slices.IndexFunc(roles, func(r *access.Role) bool { return c.aclName(r.ID) == written }); at >= 0 {
			return train.Int(types.OID, int64(roles[at].ID))
		}
		return train.Int(types.OID, int64(access.Public))
	}
	grantor, grantee := role(parts[3]), role(parts[1])
	for bit, letter := range strings.Split(privilegeLetters, "") {
		if strings.Contains(parts[2], letter) {
			name := strings.ToUpper(access.Privileges(1 << bit).Name())
			rows = append(rows, []train.Value{grantor, grantee, train.Text(name), train.Bool(strings.Contains(parts[2], letter+"*"))})
		}
	}
	return rows
}
