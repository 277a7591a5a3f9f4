package pgcatalog

import (
	"fmt"
	"strings"

	"aurora-sql/catalog/access"
)

// constraint is a primary key or, if it has a column, that column's NOT NULL.
type constraint struct {
	table  *class
	column *attribute
	key    string
}

func (k constraint) inClass() *class { return k.table }

func (k constraint) name(c *Catalog) string {
	if k.column == nil {
		return k.key
	}
	return fmt.Sprintf("%d_%d_%d_not_null", c.namespaceOID(k.table.schema), k.table.oid, k.column.number)
}

func constraintsOf(c *Catalog, r *class) (list []constraint) {
	if r.hasKey() {
		list = append(list, constraint{table: r, key: c.Snapshot.PrimaryKey(r.relation).Name})
	}
	for _, a := range attributesOf(c, r) {
		if a.NotNull {
			list = append(list, constraint{table: r, column: &a})
		}
	}
	return list
}

// keyColumn is a column of a primary key.
type keyColumn struct {
	constraint
	index int
}

func keyColumnsOf(c *Catalog, r *class) (list []keyColumn) {
	for i := range r.relation.Key {
		list = append(list, keyColumn{constraint{table: r, key: c.Snapshot.PrimaryKey(r.relation).Name}, i})
	}
	return list
}

func constraintNaming[T interface {
	inClass() *class
	name(c *Catalog) string
}]() fields[T] {
	return naming("constraint", T.inClass).plus(fields[T]{"constraint_name": func(c *Catalog, k T) any { return k.name(c) }})
}

func constraintSources() map[string]source {
	tables := where(accessible, func(_ *Catalog, r *class) bool { return r.isOwn() && r.kind == tableKind })
	isOwned := func(c *Catalog, r *class) bool { return c.policy.Owns(c.Role, r.object()) }
	hasKey := func(_ *Catalog, r *class) bool { return r.hasKey() }
	beyondReading := where(tables, func(c *Catalog, r *class) bool {
		held, _ := c.policy.Held(c.Role, r.object())
		return held&^access.Select != 0 || isOwned(c, r)
	})
	owned := within(where(tables, isOwned), constraintsOf)
	ofTable := constraintNaming[constraint]().plus(naming("table", constraint.inClass))
	ofColumn := constraintNaming[keyColumn]().plus(naming("table", keyColumn.inClass)).plus(fields[keyColumn]{
		"column_name": func(_ *Catalog, k keyColumn) any { return k.table.columns[k.table.relation.Key[k.index]].Name },
	})
	return map[string]source{
		"table_constraints": list(within(beyondReading, constraintsOf), ofTable.plus(fields[constraint]{
			"constraint_type": func(_ *Catalog, k constraint) any { return choose(k.column == nil, "PRIMARY KEY", "CHECK") },
		}).with(constants{"is_deferrable": "NO", "initially_deferred": "NO", "enforced": "YES"})),
		"check_constraints": list(where(owned, func(_ *Catalog, k constraint) bool { return k.column != nil }),
			constraintNaming[constraint]().plus(fields[constraint]{
				"check_clause": func(_ *Catalog, k constraint) any { return k.column.Name + " IS NOT NULL" },
			})),
		"constraint_table_usage":  list(where(owned, func(_ *Catalog, k constraint) bool { return k.column == nil }), ofTable),
		"constraint_column_usage": list(within(where(where(tables, hasKey), isOwned), keyColumnsOf), ofColumn),
		"key_column_usage": list(within(where(tables, hasKey), keyColumnsOf), ofColumn.plus(fields[keyColumn]{
			"ordinal_position": func(_ *Catalog, k keyColumn) any { return k.index + 1 },
		})),
	}
}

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
