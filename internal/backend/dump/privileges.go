package dump

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
)

// grantOnServer restores the owners and the privileges of the database, the system views and the schemas.
func (d *dump) grantOnServer() {
	if owner := d.policy.Permissions(access.Database.Object).Owner; owner != access.BootstrapSuperuser {
		d.statement("ALTER DATABASE %s OWNER TO %s", access.Database.Name, d.roleName(owner))
	}
	d.grant("", "DATABASE "+access.Database.Name, access.Database.Object)
	views := lists.Filter(slices.Collect(maps.Keys(d.policy.ChangedObjects(access.Initial))),
		func(o access.Object) bool { return o.Class == access.SystemViewClass })
	slices.SortFunc(views, func(a, b access.Object) int { return cmp.Compare(a.Name, b.Name) })
	for _, view := range views {
		d.grant("", "TABLE "+view.Name, view)
	}
	for _, schema := range d.schemas() {
		d.assign(schema)
	}
}

// assign gives an object its owner and its privileges.
func (d *dump) assign(r *catalog.Relation) {
	if r.Of == 0 && r.Mirror == nil { // the others have the owner of their table or their source
		d.statement("ALTER %s %s OWNER TO %s", r.Keyword(), qualified(r), d.roleName(d.Catalog.Owner(r)))
	}
	if r.Routine != nil || r.Kind == catalog.RowType { // every role may use those
		return
	}
	keyword := "TABLE"
	if r.Object().Class != access.RelationClass {
		keyword = r.Keyword()
	}
	d.grant("", keyword+" "+qualified(r), r.Object())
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
		d.grant(prefix(p), on, p.Object)
	}
}

// grant takes an object's privileges from those that it starts with to those that it has.
func (d *dump) grant(prefix, on string, object access.Object) {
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
		if g.Grantor != wanted.Owner {
			d.statement("SET ROLE %s", d.roleName(g.Grantor))
		}
		if plain := g.Privileges &^ g.Options; plain != 0 {
			d.statement("%sGRANT %s ON %s TO %s", prefix, privilegeList(plain), on, d.roleName(g.Grantee))
		}
		if g.Options != 0 {
			d.statement("%sGRANT %s ON %s TO %s WITH GRANT OPTION", prefix, privilegeList(g.Options), on, d.roleName(g.Grantee))
		}
		if g.Grantor != wanted.Owner {
			d.statement("RESET ROLE")
		}
	}
}

func privilegeList(set access.Privileges) string {
	var names []string
	for rest := set; rest != 0; rest &= rest - 1 {
		names = append(names, strings.ToUpper(rest.Name()))
	}
	return strings.Join(names, ", ")
}
