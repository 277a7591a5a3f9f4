package pgcatalog

import "aurora-sql/catalog"

// dependency is a row of pg_depend.
type dependency struct {
	catalog   string
	oid       uint32
	onCatalog string
	on        uint32
	onColumn  int
	kind      string
}

// The values of deptype.
const normal, automatic, internal, extensionMember = "n", "a", "i", "e"

func dependencyFields() fields[columnDependency] {
	return fields[columnDependency]{
		"classid":     func(_ *Catalog, d columnDependency) any { return classOID(d.catalog) },
		"objid":       func(_ *Catalog, d columnDependency) any { return d.oid },
		"objsubid":    func(_ *Catalog, d columnDependency) any { return d.column },
		"refclassid":  func(_ *Catalog, d columnDependency) any { return classOID(d.onCatalog) },
		"refobjid":    func(_ *Catalog, d columnDependency) any { return d.on },
		"refobjsubid": func(_ *Catalog, d columnDependency) any { return d.onColumn },
		"deptype":     func(_ *Catalog, d columnDependency) any { return d.kind },
	}
}

func dependenciesOf(c *Catalog, r *class) []dependency {
	if r.relation == nil {
		return nil
	}
	oid := catalog.OID(r.relation.ID)
	switch {
	case r.kind == indexKind:
		return c.partDependencies(r.relation)
	case !r.isOwn():
		return []dependency{{"pg_class", r.oid, "pg_class", oid, 0, internal}}
	}
	list := []dependency{{"pg_class", oid, "pg_namespace", c.namespaceOID(r.schema), 0, normal}}
	if owned := r.relation; owned.Kind == catalog.Sequence && owned.Of != 0 {
		kind := choose(c.Snapshot.IsIdentitySequence(owned), internal, automatic)
		list = append(list, dependency{"pg_class", oid, "pg_class", catalog.OID(owned.Of), owned.Sequence.Column, kind})
	}
	if r.relation.Query == nil {
		return list
	}
	user := dependency{"pg_class", oid, "pg_class", oid, 0, internal}
	if r.kind != tableKind { // a view depends on its inputs through its rule
		user.catalog, user.oid = "pg_rewrite", oid+ruleOffset
		list = append(list, user)
	}
	for _, key := range c.keysReliedOn(r.relation) {
		list = append(list, dependency{user.catalog, user.oid, "pg_constraint", constraintOID(key), 0, normal})
	}
	return append(list, c.textDependencies(user.catalog, user.oid, r.relation.Query)...)
}
