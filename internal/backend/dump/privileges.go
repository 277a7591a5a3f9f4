package dump

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector"
	"aurora-sql/sqlfront"
)

// grantOnServer restores the owners and the privileges of the database, the system views and the schemas.
func (d *dump) grantOnServer() {
	if owner := d.policy.Permissions(access.Database.Object).Owner; owner != access.BootstrapSuperuser {
		d.statement("ALTER DATABASE %s OWNER TO %s", access.Database.Name, d.roleName(owner))
	}
	d.grant("", "DATABASE "+access.Database.Name, access.Database.Object, nil)
	views := lists.Filter(slices.Collect(maps.Keys(d.policy.ChangedObjects(access.Initial))),
		func(o access.Object) bool { return o.Class == access.SystemViewClass })
	slices.SortFunc(views, func(a, b access.Object) int { return cmp.Compare(a.Name, b.Name) })
	for _, view := range views {
		d.grant("", "TABLE "+view.Name, view, nil)
	}
	for _, schema := range d.schemas() {
		d.assign(schema)
	}
}

// assign gives an object its owner and its privileges.
func (d *dump) assign(r *catalog.Relation) {
	if r.Of == 0 && r.Mirror == nil { // the others have the owner of their table or their source
		d.transfer(r)
	}
	if r.Routine != nil || r.Kind == catalog.RowType { // every role may use those
		return
	}
	keyword := "TABLE"
	if r.Object().Class != access.RelationClass {
		keyword = r.Keyword()
	}
	d.grant("", keyword+" "+qualified(r), r.Object(), d.Catalog.Schema(r.Schema))
}

func (d *dump) grantDefaults() {
	var all []*access.Permissions
	for _, p := range d.policy.Defaults() {
		if schema := d.Catalog.ByID(p.Object.Schema); schema == nil || !catalog.IsTemporarySchema(schema.Name) {
			all = append(all, p)
		}
	}
	prefix := func(p *access.Permissions) string {
		sql := "ALTER DEFAULT PRIVILEGES FOR ROLE " + d.roleName(p.Owner) + " "
		if schema := d.Catalog.ByID(p.Object.Schema); schema != nil {
			sql += "IN SCHEMA " + sqlfront.QuoteIdentifier(schema.Name) + " "
		}
		return sql
	}
	slices.SortStableFunc(all, func(a, b *access.Permissions) int { return cmp.Compare(prefix(a), prefix(b)) })
	for _, p := range all {
		on := "TABLES"
		if p.Object.Class.IsOfSequences() {
			on = "SEQUENCES"
		}
		d.grant(prefix(p), on, p.Object, nil)
	}
}

// grant takes an object's privileges from those that it starts with to those that it has. schema is the one that it is in, or nil.
func (d *dump) grant(prefix, on string, object access.Object, schema *catalog.Relation) {
	wanted, initial := d.policy.Permissions(object), access.Initial.Permissions(object)
	missing := slices.Clone(wanted.Grants)
	for _, g := range initial.Grants {
		if g.Grantor = wanted.Owner; g.Grantee == initial.Owner {
			g.Grantee = wanted.Owner
		}
		if at := slices.Index(missing, g); at >= 0 {
			missing = slices.Delete(missing, at, at+1)
		} else {
			d.statement("%sREVOKE ALL ON %s FROM %s", prefix, on, d.roleName(g.Grantee))
		}
	}
	options := map[access.RoleID]access.Privileges{wanted.Owner: object.Class.All()}
	for len(missing) > 0 { // a grant has to follow those that gave its grantor the option
		at := max(slices.IndexFunc(missing, func(g access.Grant) bool { return g.Privileges&^options[g.Grantor] == 0 }), 0)
		g := missing[at]
		missing, options[g.Grantee] = slices.Delete(missing, at, at+1), options[g.Grantee]|g.Options
		var list []string
		if plain := g.Privileges &^ g.Options; plain != 0 {
			list = append(list, fmt.Sprintf("%sGRANT %s ON %s TO %s", prefix, privilegeList(plain), on, d.roleName(g.Grantee)))
		}
		if g.Options != 0 {
			list = append(list, fmt.Sprintf("%sGRANT %s ON %s TO %s WITH GRANT OPTION", prefix, privilegeList(g.Options), on, d.roleName(g.Grantee)))
		}
		if g.Grantor != wanted.Owner {
			list = d.asGrantor(g.Grantor, schema, list)
		}
		d.statements(list)
	}
}

// asGrantor has a role make some grants. Meanwhile it is as it was when it made them: able to use the schema, and no superuser,
// whose grants would count as the owner's.
func (d *dump) asGrantor(role access.RoleID, schema *catalog.Relation, grants []string) []string {
	name := d.roleName(role)
	list := between("SET ROLE "+name, grants, "RESET ROLE")
	isDemoted := d.policy.IsSuperuser(role) && role != access.BootstrapSuperuser
	if schema != nil && (isDemoted || d.Catalog.CheckUsage(role, schema.Name) != nil) {
		permissions := d.policy.Permissions(schema.Object())
		hasUsage := func(g access.Grant) bool { return g.Grantee == role && g.Privileges&access.Usage != 0 }
		if on := " USAGE ON SCHEMA " + qualified(schema); !slices.ContainsFunc(permissions.Grants, hasUsage) {
			list = between("GRANT"+on+" TO "+name, list, "REVOKE"+on+" FROM "+name)
		}
	}
	if isDemoted {
		list = between("ALTER ROLE "+name+" NOSUPERUSER", list, "ALTER ROLE "+name+" SUPERUSER")
	}
	return list
}

// transfer gives an object its owner. A connector can only be given to a role that could run it, which its owner may have ceased
// to be. That is then a superuser for the moment, in a transaction so that nobody else sees it.
func (d *dump) transfer(r *catalog.Relation) {
	owner := d.Catalog.Owner(r)
	name := d.roleName(owner)
	list := []string{"ALTER " + r.Keyword() + " " + qualified(r) + " OWNER TO " + name}
	if r.IsConnector() && r.Connector.ReachesOut() && connector.CheckPrivileges(r, owner, d.Catalog) != nil {
		list = between("BEGIN", between("ALTER ROLE "+name+" SUPERUSER", list, "ALTER ROLE "+name+" NOSUPERUSER"), "COMMIT")
	}
	d.statements(list)
}

func between(first string, list []string, last string) []string {
	return slices.Concat([]string{first}, list, []string{last})
}

func privilegeList(set access.Privileges) string {
	var names []string
	for rest := set; rest != 0; rest &= rest - 1 {
		names = append(names, strings.ToUpper(rest.Name()))
	}
	return strings.Join(names, ", ")
}
