package pgcatalog

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
)

// namespace is a row of pg_namespace.
type namespace struct {
	oid           uint32
	name, comment string
	defined       *catalog.Relation // nil if it is built in
}

var builtInNamespaces = []namespace{
	{oid: systemOID, name: catalog.SystemSchema, comment: "system catalog schema"},
	{oid: 13207, name: catalog.InformationSchema},
	{oid: 14000, name: catalog.HistorySchema, comment: "the rows that each stream retains"},
	{oid: 14001, name: catalog.AuroraSchema, comment: "views of streams and running queries"},
}

func namespaceOf(schema *catalog.Relation) namespace {
	return namespace{catalog.OID(schema.ID), schema.Name, schema.Comment, schema}
}

func (c *Catalog) namespaces() []namespace {
	all := slices.Concat(builtInNamespaces, lists.Map(c.Snapshot.Schemas(), namespaceOf))
	slices.SortFunc(all, func(a, b namespace) int { return cmp.Compare(a.oid, b.oid) })
	return all
}

// namespace finds a schema by its OID.
func (c *Catalog) namespace(oid uint32) (_ namespace, ok bool) {
	if r := c.Snapshot.ByOID(oid); r != nil && r.Kind == catalog.Schema {
		return namespaceOf(r), true
	}
	if at := slices.IndexFunc(builtInNamespaces, func(n namespace) bool { return n.oid == oid }); at >= 0 {
		return builtInNamespaces[at], true
	}
	return namespace{}, false
}

// namespaceOID gives 0 if there is no such schema.
func (c *Catalog) namespaceOID(name string) uint32 {
	if schema := c.Snapshot.Schema(name); schema != nil {
		return catalog.OID(schema.ID)
	}
	if at := slices.IndexFunc(builtInNamespaces, func(n namespace) bool { return n.name == name }); at >= 0 {
		return builtInNamespaces[at].oid
	}
	return 0
}

func (c *Catalog) findNamespace(name string) (uint32, error) {
	if oid := c.namespaceOID(name); oid != 0 {
		return oid, nil
	}
	return 0, catalog.ErrNoSchema(name)
}

// object holds the privileges of a schema.
func (n namespace) object() access.Object {
	if n.defined == nil {
		return access.BuiltInSchemas
	}
	return n.defined.Object()
}

// TempSchema implements builtin.Catalog.
func (c *Catalog) TempSchema() uint32 { return c.namespaceOID(c.Path.Temp()) }

// IsOtherTempSchema implements builtin.Catalog.
func (c *Catalog) IsOtherTempSchema(oid uint32) bool {
	n, _ := c.namespace(oid)
	return c.Path.IsOthers(n.name)
}

// isNotOthers leaves out the temporary relations of other sessions, as information_schema does.
func isNotOthers(c *Catalog, r *class) bool { return !c.Path.IsOthers(r.schema) }

// checkSchema makes sure that the role may look up names in a schema. A superuser may do so in other sessions' temporary schemas,
// as to ask for the size of every table.
func (c *Catalog) checkSchema(written string) error {
	switch {
	case !c.Path.IsOthers(written) || c.Snapshot.Schema(written) == nil:
		return c.Snapshot.CheckSchema(c.Path, written)
	case c.policy.IsSuperuser(c.Role):
		return nil
	}
	return c.Snapshot.Schema(written).Target().Denied()
}

// persistence is the value of relpersistence. An index has that of its table.
func (c *Catalog) persistence(r *class) any {
	switch {
	case r.relation == nil:
		return "p"
	case r.relation.IsTemporary():
		return "t"
	}
	return choose(cmp.Or(c.Snapshot.ByID(r.relation.Of), r.relation).Unlogged, "u", "p")
}
