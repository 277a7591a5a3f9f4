package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
)

// constraint is a row of pg_constraint: a key, a check or a foreign key.
type constraint struct {
	table *class
	*catalog.Relation
}

func constraintOID(part *catalog.Relation) uint32 { return catalog.OID(part.ID) + constraintOffset }

func isShownAsConstraint(part *catalog.Relation) bool { return part.IsConstraint() || part.IsKey() }

func constraintsOf(c *Catalog, r *class) []constraint {
	if !r.isOwn() {
		return nil
	}
	return lists.Map(lists.Filter(c.Snapshot.Parts(r.relation), isShownAsConstraint), func(part *catalog.Relation) constraint { return constraint{r, part} })
}

// constraint gives the part that has an OID in pg_constraint, or nil.
func (c *Catalog) constraint(oid uint32) *catalog.Relation {
	if part := c.Snapshot.ByOID(oid - constraintOffset); part != nil && isShownAsConstraint(part) {
		return part
	}
	return nil
}

// columns lists the numbers of the columns that it constrains.
func (k constraint) columns() []int {
	switch k.Kind {
	case catalog.Index:
		return k.Index.KeyColumns()
	case catalog.ForeignKey:
		return k.ForeignKey.Columns
	default:
		row, table := k.Check.Condition.Row, k.table.relation
		if row == nil {
			return nil
		}
		// As in PostgreSQL, they are in the order in which the condition first reads them.
		return lists.Map(row.Columns, func(c catalog.BoundColumn) int { return table.Number(table.ColumnWithID(c.ID)) })
	}
}

// typeNames gives its type, as the letter of pg_constraint and the words of information_schema.
func (k constraint) typeNames() (letter, words string) {
	switch {
	case k.Kind == catalog.Check:
		return "c", "CHECK"
	case k.Kind == catalog.ForeignKey:
		return "f", "FOREIGN KEY"
	case k.Index.Constraint == catalog.PrimaryKey:
		return "p", "PRIMARY KEY"
	}
	return "u", "UNIQUE"
}

// classHasTriggers is true of both tables of a foreign key, which PostgreSQL enforces by triggers. psql looks for
// foreign keys only if it is.
func classHasTriggers(c *Catalog, r *class) any {
	return c.countParts(r, catalog.ForeignKey) > 0 || r.isOwn() && len(c.Snapshot.References(r.relation)) > 0
}

func constraintFields() fields[constraint] {
	ofKey := func(otherwise any, field func(*catalog.ForeignKeyDefinition) any) func(*Catalog, constraint) any {
		return func(_ *Catalog, k constraint) any {
			if k.ForeignKey == nil {
				return otherwise
			}
			return field(k.ForeignKey)
		}
	}
	return fields[constraint]{
		"oid":           func(_ *Catalog, k constraint) any { return constraintOID(k.Relation) },
		"conname":       func(_ *Catalog, k constraint) any { return k.Name },
		"connamespace":  func(c *Catalog, k constraint) any { return c.namespaceOID(k.Schema) },
		"contype":       func(_ *Catalog, k constraint) any { letter, _ := k.typeNames(); return letter },
		"condeferrable": func(_ *Catalog, k constraint) any { return k.Timing() != catalog.NotDeferrable },
		"condeferred":   func(_ *Catalog, k constraint) any { return k.Timing() == catalog.InitiallyDeferred },
		"convalidated":  func(_ *Catalog, k constraint) any { return k.IsValid() },
		"conrelid":      func(_ *Catalog, k constraint) any { return k.table.oid },
		"connoinherit":  func(_ *Catalog, k constraint) any { return k.Check == nil || k.Check.NoInherit },
		"conkey":        func(_ *Catalog, k constraint) any { return nonEmpty(k.columns()) },
		"conislocal":    always[constraint](true),
		"conindid": func(_ *Catalog, k constraint) any {
			if k.ForeignKey != nil {
				return catalog.OID(k.ForeignKey.Index)
			}
			return choose(k.IsKey(), catalog.OID(k.ID), 0)
		},
		"conbin": func(c *Catalog, k constraint) any {
			if k.Check == nil {
				return nil
			}
			return c.nodeTree(k.Check.Condition, k.table.relation)
		},
		"confrelid":      ofKey(0, func(key *catalog.ForeignKeyDefinition) any { return catalog.OID(key.Parent) }),
		"confkey":        ofKey(nil, func(key *catalog.ForeignKeyDefinition) any { return key.ParentColumns }),
		"confupdtype":    ofKey(" ", func(key *catalog.ForeignKeyDefinition) any { return string(key.OnUpdate) }),
		"confdeltype":    ofKey(" ", func(key *catalog.ForeignKeyDefinition) any { return string(key.OnDelete) }),
		"confmatchtype":  ofKey(" ", func(key *catalog.ForeignKeyDefinition) any { return choose(key.MatchFull, "f", "s") }),
		"confdelsetcols": ofKey(nil, func(key *catalog.ForeignKeyDefinition) any { return nonEmpty(key.SetOnDelete) }),
	}
}

func keySources() map[string]source {
	sources := indexSources()
	sources["pg_constraint"] = list(within((*Catalog).classes, constraintsOf), constraintFields())
	return sources
}

// ConstraintDefinition implements builtin.Catalog.
func (c *Catalog) ConstraintDefinition(oid uint32, pretty bool) (string, bool) {
	part := c.constraint(oid)
	if part == nil {
		return "", false
	}
	return c.partWriter(pretty).Constraint(part), true
}

// constraintDescriptions gives the rows of pg_description for the constraints of a class.
func constraintDescriptions(c *Catalog, r *class) (list []description) {
	for _, k := range constraintsOf(c, r) {
		if text := k.ConstraintComment(); text != "" {
			list = append(list, description{"pg_constraint", constraintOID(k.Relation), 0, text})
		}
	}
	return list
}

// partDependencies gives the rows of pg_depend for an index or a constraint.
func (c *Catalog) partDependencies(part *catalog.Relation) (list []dependency) {
	of, oid := "pg_class", catalog.OID(part.ID)
	if part.IsKey() {
		list = append(list, dependency{of, oid, "pg_constraint", constraintOID(part), 0, internal})
	}
	if isShownAsConstraint(part) {
		of, oid = "pg_constraint", constraintOID(part)
	}
	on := func(id uint64, numbers []int, kind string) {
		for _, number := range choose(len(numbers) > 0, numbers, []int{0}) {
			list = append(list, dependency{of, oid, "pg_class", catalog.OID(id), number, kind})
		}
	}
	if on(part.Of, part.ColumnsInvolved(c.tableOf(part)), automatic); part.Kind == catalog.ForeignKey {
		on(part.ForeignKey.Parent, part.ForeignKey.ParentColumns, normal)
		on(part.ForeignKey.Index, nil, normal)
	}
	for _, text := range part.Texts() {
		list = append(list, c.textDependencies(of, oid, text)...)
	}
	return list
}
