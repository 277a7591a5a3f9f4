package pgcatalog

import "aurora-sql/catalog"

// To list all classes costs as much as the catalog is large, and has to be done again after any DDL. So a cast to regclass, or
// from it, finds the usual kinds of relation in the snapshot itself.

// class gives nil if there is none.
func (c *Catalog) class(oid uint32) *class {
	if r := c.ownClass(c.Snapshot.ByOID(oid)); r != nil {
		return r
	}
	return c.objects().byOID[oid]
}

// classNamed gives nil if there is none.
func (c *Catalog) classNamed(schema, name string) *class {
	if schema == catalog.SystemSchema {
		return systemClasses()[schema+"."+name]
	}
	relation := c.Snapshot.Lookup(schema, name)
	if r := c.ownClass(relation); r != nil || relation == nil && !catalog.IsBuiltInSchema(schema) {
		return r
	}
	return c.objects().byName[qualifiedName{schema, name}]
}

// ownClass describes a table, a stream or a view of either kind, and gives nil for anything else.
func (c *Catalog) ownClass(r *catalog.Relation) *class {
	if r == nil || !r.IsStored() && r.Kind != catalog.View {
		return nil
	}
	return classesOf(r, c.Snapshot)[0]
}
