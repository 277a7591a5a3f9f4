package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// description is a row of pg_description.
type description struct {
	catalog string
	oid     uint32
	column  int
	text    string
}

func (c *Catalog) descriptions() (list []description) {
	for _, n := range c.namespaces() {
		if n.comment != "" {
			list = append(list, description{"pg_namespace", n.oid, 0, n.comment})
		}
	}
	for _, r := range c.classes() {
		list = append(list, constraintDescriptions(c, r)...)
		for column := range len(r.columns) + len(r.dropped()) + 1 {
			if text := r.comment(column); text != "" {
				list = append(list, description{"pg_class", r.oid, column, text})
			}
		}
	}
	for _, r := range c.Snapshot.Objects() {
		if r.Comment != "" && (r.Routine != nil || r.Kind == catalog.RowType) {
			list = append(list, description{choose(r.Routine != nil, "pg_proc", "pg_type"), catalog.OID(r.ID), 0, r.Comment})
		}
	}
	return list
}

func (r *class) comment(column int) string {
	switch {
	case r.relation == nil || column != 0 && r.numbered(column) == nil:
		return ""
	case column == 0:
		return choose(r.kind == compositeKind, "", r.relation.Comment)
	}
	return r.numbered(column).Comment
}

func descriptionFields() fields[description] {
	return fields[description]{
		"objoid":      func(_ *Catalog, d description) any { return d.oid },
		"classoid":    func(_ *Catalog, d description) any { return classOID(d.catalog) },
		"objsubid":    func(_ *Catalog, d description) any { return d.column },
		"description": func(_ *Catalog, d description) any { return d.text },
	}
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
