package pgcatalog

import (
	"strings"

	"aurora-sql/catalog/access"
)

// grant is one privilege that one role has given another, on a relation or one of its columns.
type grant struct {
	on     *class
	column string
	access.Grant
}

// grantsOn lists the grants on a relation that the role has made or received, and those to PUBLIC.
func grantsOn(c *Catalog, r *class) (list []grant) {
	permissions := c.policy.Permissions(r.object())
	for _, g := range permissions.Grants {
		if g.Grantee != access.Public && !c.concerns(g) {
			continue
		}
		if g.Grantee != access.Public && c.policy.HasRightsOf(g.Grantee, permissions.Owner) {
			g.Options = g.Privileges
		}
		for rest := choose(r.isOwn(), g.Privileges, g.Privileges&access.Select); rest != 0; rest &= rest - 1 {
			g.Privileges = rest & -rest
			list = append(list, grant{on: r, Grant: g})
		}
	}
	return list
}

func (c *Catalog) concerns(g access.Grant) bool {
	return c.policy.HasRightsOf(c.Role, g.Grantor) || c.policy.HasRightsOf(c.Role, g.Grantee)
}

func forEachColumn(_ *Catalog, g grant) (list []grant) {
	for _, column := range g.on.columns {
		if g.column = column.Name; g.Privileges&columnPrivileges != 0 {
			list = append(list, g)
		}
	}
	return list
}

func grantSources() map[string]source {
	all := within(classesOfKind(tableKind, viewKind, materializedKind), grantsOn)
	ofRole := where(all, func(c *Catalog, g grant) bool { return c.concerns(g.Grant) })
	common := naming("table", func(g grant) *class { return g.on }).plus(fields[grant]{
		"grantor": func(c *Catalog, g grant) any { return c.policy.Name(g.Grantor) },
		"grantee": func(c *Catalog, g grant) any {
			return choose(g.Grantee == access.Public, "PUBLIC", c.policy.Name(g.Grantee))
		},
		"privilege_type": func(_ *Catalog, g grant) any { return strings.ToUpper(g.Privileges.Name()) },
		"is_grantable":   func(_ *Catalog, g grant) any { return yesOrNo(g.Options&g.Privileges != 0) },
	})
	onTable := common.plus(fields[grant]{"with_hierarchy": func(_ *Catalog, g grant) any { return yesOrNo(g.Privileges == access.Select) }})
	onColumn := common.plus(fields[grant]{"column_name": func(_ *Catalog, g grant) any { return g.column }})
	enabled := where((*Catalog).roles, func(c *Catalog, r *access.Role) bool { return c.policy.HasRightsOf(c.Role, r.ID) })
	return map[string]source{
		"table_privileges":   list(all, onTable),
		"role_table_grants":  list(ofRole, onTable),
		"column_privileges":  list(within(all, forEachColumn), onColumn),
		"role_column_grants": list(within(ofRole, forEachColumn), onColumn),
		"enabled_roles":      list(enabled, fields[*access.Role]{"role_name": roleName}),
		"applicable_roles": list(within(enabled, membershipsOf), fields[membership]{
			"grantee":      func(_ *Catalog, m membership) any { return m.member.Name },
			"role_name":    func(c *Catalog, m membership) any { return c.policy.Name(m.Group) },
			"is_grantable": func(_ *Catalog, m membership) any { return yesOrNo(m.Admin) },
		}),
	}
}
