package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// initialACL is a row of pg_init_privs: privileges that no GRANT has given, and so that a dump leaves out.
type initialACL struct {
	catalog     string
	oid         uint32
	permissions *access.Permissions
}

func initialACLFields() fields[initialACL] {
	return fields[initialACL]{
		"objoid":    func(_ *Catalog, a initialACL) any { return a.oid },
		"classoid":  func(_ *Catalog, a initialACL) any { return classOID(a.catalog) },
		"initprivs": func(c *Catalog, a initialACL) any { return c.acl(a.permissions) },
	}.with(constants{"privtype": "i"})
}

func (c *Catalog) initialACLs() (list []initialACL) {
	for _, n := range builtInNamespaces {
		list = append(list, initialACL{"pg_namespace", n.oid, access.Initial.Permissions(n.object())})
	}
	for _, r := range c.classes() {
		if r.relation == nil {
			list = append(list, initialACL{"pg_class", r.oid, access.Initial.Permissions(r.object())})
		} else if r.schema == catalog.HistorySchema { // it always has those of its stream
			list = append(list, initialACL{"pg_class", r.oid, c.policy.Permissions(r.object())})
		}
	}
	return list
}

// defaultPrivileges has, by the letters of acldefault, what the owner and PUBLIC may do with a new object.
var defaultPrivileges = map[string]struct{ owner, public access.Privileges }{
	"r": {owner: access.RelationClass.All()}, "s": {owner: access.SequenceClass.All()}, "n": {owner: access.SchemaClass.All()},
	"d": {access.DatabaseClass.All(), access.Connect | access.Temporary}, "f": {access.Execute, access.Execute},
	"l": {access.Usage, access.Usage}, "T": {access.Usage, access.Usage}, "F": {owner: access.Usage}, "S": {owner: access.Usage},
	"L": {owner: access.Select | access.Update}, "t": {owner: access.Create}, "c": {},
}

// DefaultACL implements builtin.Catalog.
func (c *Catalog) DefaultACL(sort string, owner uint32) ([]string, error) {
	privileges, ok := defaultPrivileges[sort]
	if !ok {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object type abbreviation: %s", sort)
	}
	grants := []access.Grant{
		{Grantee: access.Public, Grantor: access.RoleID(owner), Privileges: privileges.public},
		{Grantee: access.RoleID(owner), Grantor: access.RoleID(owner), Privileges: privileges.owner},
	}
	return c.acl(&access.Permissions{Grants: lists.Filter(grants, func(g access.Grant) bool { return g.Privileges != 0 })}), nil
}
