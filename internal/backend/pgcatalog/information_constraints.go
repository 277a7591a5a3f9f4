package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
)

// rule is a constraint as information_schema counts them, for which the NOT NULL of a column is a CHECK.
type rule struct {
	constraint
	notNull *attribute // if this is set, the constraint has only a name and a kind
}

func rulesOf(c *Catalog, r *class) []rule {
	list := lists.Map(constraintsOf(c, r), func(k constraint) rule { return rule{constraint: k} })
	for _, a := range attributesOf(c, r) {
		if a.NotNull {
			name := fmt.Sprintf("%d_%d_%d_not_null", c.namespaceOID(r.schema), r.oid, a.number)
			list = append(list, rule{constraint{r, &catalog.Relation{Name: name, Kind: catalog.Check}}, &a})
		}
	}
	return list
}

// keyUsage is a table that a constraint uses, and perhaps the column at one place in its list.
type keyUsage struct {
	constraint
	used          *class
	place, number int
}

// subject gives what a constraint is about: a foreign key's parent, or else its own table.
func subject(c *Catalog, k constraint) []keyUsage {
	if k.ForeignKey != nil {
		return []keyUsage{{constraint: k, used: c.class(catalog.OID(k.ForeignKey.Parent))}}
	}
	return []keyUsage{{constraint: k, used: k.table}}
}

func subjectColumns(_ *Catalog, u keyUsage) []keyUsage {
	if u.ForeignKey != nil {
		return u.eachOf(u.ForeignKey.ParentColumns)
	}
	return u.eachOf(u.columns())
}

func (u keyUsage) eachOf(numbers []int) []keyUsage {
	list := make([]keyUsage, len(numbers))
	for i, number := range numbers {
		list[i] = keyUsage{u.constraint, u.used, i, number}
	}
	return list
}

func constraintNaming[T any](of func(T) constraint) fields[T] {
	return naming("constraint", func(thing T) *class { return of(thing).table }).
		plus(fields[T]{"constraint_name": func(_ *Catalog, thing T) any { return of(thing).Name }})
}

func constraintSources() map[string]source {
	tables := where(classesOfKind(tableKind), func(c *Catalog, r *class) bool { return r.isOwn() && isNotOthers(c, r) })
	isOwned := func(c *Catalog, r *class) bool { return c.policy.Owns(c.Role, r.object()) }
	holding := func(privileges access.Privileges) func(*Catalog) []*class {
		return where(tables, func(c *Catalog, r *class) bool {
			held, _ := c.policy.Held(c.Role, r.object())
			return held&privileges != 0 || isOwned(c, r)
		})
	}
	beyondReading := holding(^access.Select)
	subjects := where(within(within(tables, constraintsOf), subject), func(c *Catalog, u keyUsage) bool { return isOwned(c, u.used) })
	keyColumns := within(within(holding(columnPrivileges), constraintsOf), func(_ *Catalog, k constraint) []keyUsage {
		return keyUsage{constraint: k, used: k.table}.eachOf(choose(k.Kind == catalog.Check, nil, k.columns()))
	})
	ofRule := constraintNaming(func(r rule) constraint { return r.constraint })
	ofTable := constraintNaming(func(u keyUsage) constraint { return u.constraint }).plus(naming("table", func(u keyUsage) *class { return u.used }))
	ofColumn := ofTable.plus(fields[keyUsage]{
		"column_name": func(_ *Catalog, u keyUsage) any {
			return u.used.relation.Columns[u.used.relation.Numbered(u.number)].Name
		},
	})
	return map[string]source{
		"table_constraints": list(within(beyondReading, rulesOf), ofRule.plus(naming("table", func(r rule) *class { return r.table })).plus(ruleFields())),
		"check_constraints": list(where(within(where(tables, isOwned), rulesOf), func(_ *Catalog, r rule) bool { return r.Kind == catalog.Check }),
			ofRule.plus(fields[rule]{"check_clause": checkClause})),
		"constraint_table_usage":  list(where(subjects, func(_ *Catalog, u keyUsage) bool { return u.Kind != catalog.Check }), ofTable),
		"constraint_column_usage": list(within(subjects, subjectColumns), ofColumn),
		"key_column_usage": list(keyColumns, ofColumn.plus(fields[keyUsage]{
			"ordinal_position":              func(_ *Catalog, u keyUsage) any { return u.place + 1 },
			"position_in_unique_constraint": positionInParentKey,
		})),
		"referential_constraints": list(where(within(beyondReading, constraintsOf), func(_ *Catalog, k constraint) bool { return k.ForeignKey != nil }),
			referenceFields()),
	}
}

func ruleFields() fields[rule] {
	return fields[rule]{
		"constraint_type":    func(_ *Catalog, r rule) any { _, words := r.typeNames(); return words },
		"is_deferrable":      func(_ *Catalog, r rule) any { return yesOrNo(r.Timing() != catalog.NotDeferrable) },
		"initially_deferred": func(_ *Catalog, r rule) any { return yesOrNo(r.Timing() == catalog.InitiallyDeferred) },
		"enforced":           always[rule]("YES"),
		"nulls_distinct": func(_ *Catalog, r rule) any {
			if r.Index == nil || r.Index.Constraint != catalog.UniqueConstraint {
				return nil
			}
			return yesOrNo(!r.Index.NullsNotDistinct)
		},
	}
}

func checkClause(c *Catalog, r rule) any {
	if r.notNull != nil {
		return r.notNull.Name + " IS NOT NULL"
	}
	return strings.TrimPrefix(c.partWriter(false).Constraint(r.Relation), "CHECK ")
}

func positionInParentKey(c *Catalog, u keyUsage) any {
	if u.ForeignKey == nil {
		return nil
	}
	return slices.Index(c.Snapshot.ByID(u.ForeignKey.Index).Index.KeyColumns(), u.ForeignKey.ParentColumns[u.place]) + 1
}

func referenceFields() fields[constraint] {
	ofParentKey := func(field func(index *catalog.Relation) string) func(*Catalog, constraint) any {
		return func(c *Catalog, k constraint) any {
			index := c.Snapshot.ByID(k.ForeignKey.Index)
			return when(field(index), index.IsKey())
		}
	}
	return constraintNaming(func(k constraint) constraint { return k }).plus(fields[constraint]{
		"unique_constraint_catalog": ofParentKey(func(*catalog.Relation) string { return access.Database.Name }),
		"unique_constraint_schema":  ofParentKey(func(index *catalog.Relation) string { return index.Schema }),
		"unique_constraint_name":    ofParentKey(func(index *catalog.Relation) string { return index.Name }),
		"match_option":              func(_ *Catalog, k constraint) any { return choose(k.ForeignKey.MatchFull, "FULL", "NONE") },
		"update_rule":               func(_ *Catalog, k constraint) any { return k.ForeignKey.OnUpdate.Keyword() },
		"delete_rule":               func(_ *Catalog, k constraint) any { return k.ForeignKey.OnDelete.Keyword() },
	})
}
