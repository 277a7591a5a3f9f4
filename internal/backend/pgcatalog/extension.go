package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// The schemas history and aurora, and all that is in them, belong to a built-in extension, as plpgsql's objects do in
// PostgreSQL. That is how pg_dump and other tools tell that no user has made them.

const (
	extensionOID    = 14002
	streamMethodOID = 14003
)

func extensionSources() map[string]source {
	return map[string]source{
		"pg_extension": fixedRows(constants{
			"oid": extensionOID, "extname": catalog.AuroraSchema, "extowner": access.BootstrapSuperuser, "extnamespace": systemOID, "extversion": "1.0",
		}),
		"pg_init_privs": list((*Catalog).initialACLs, fields[initialACL]{
			"objoid":    func(_ *Catalog, a initialACL) any { return a.oid },
			"classoid":  func(_ *Catalog, a initialACL) any { return classOID(a.catalog) },
			"initprivs": func(c *Catalog, a initialACL) any { return c.acl(a.permissions) },
		}.with(constants{"privtype": "i"})),
	}
}

func isExtensionSchema(name string) bool {
	return name == catalog.HistorySchema || name == catalog.AuroraSchema
}

func (c *Catalog) extensionMembers() (list []dependency) {
	for _, n := range builtInNamespaces {
		if isExtensionSchema(n.name) {
			list = append(list, dependency{"pg_namespace", n.oid, "pg_extension", extensionOID, 0, "e"})
		}
	}
	for _, r := range c.classes() {
		if isExtensionSchema(r.schema) {
			list = append(list, dependency{"pg_class", r.oid, "pg_extension", extensionOID, 0, "e"})
		}
	}
	return list
}

var classNouns = map[string]string{
	tableKind: "table", viewKind: "view", materializedKind: "materialized view", indexKind: "index", sequenceKind: "sequence", compositeKind: "composite type",
}

// Describe implements builtin.Catalog. It is how psql lists the members of an extension.
func (c *Catalog) Describe(of, oid uint32, column int) (string, bool, error) {
	if of == classOID("pg_namespace") {
		n, ok := c.namespace(oid)
		return "schema " + n.name, ok, nil
	} else if of != classOID("pg_class") {
		return "", false, sqlerr.Unsupported("pg_describe_object of anything but a schema, a relation or a column")
	}
	r := c.class(oid)
	if r == nil || column != 0 && r.numbered(column) == nil {
		return "", false, nil
	}
	name, _ := c.Name(types.RegClass, oid)
	if name = classNouns[r.kind] + " " + name; column != 0 {
		name = "column " + r.numbered(column).Name + " of " + name
	}
	return name, true, nil
}

// initialACL is a row of pg_init_privs: privileges that no GRANT has given, and so that a dump leaves out.
type initialACL struct {
	catalog     string
	oid         uint32
	permissions *access.Permissions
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
