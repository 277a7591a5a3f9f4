package pgcatalog

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// The rows of pg_depend that come of what stored texts name, and of the types that columns and routines have.

// columnDependency is a dependency of an object or, unless column is 0, of one of its columns.
type columnDependency struct {
	dependency
	column int
}

func (c *Catalog) dependencies() (all []columnDependency) {
	add := func(column int, list ...dependency) {
		for _, d := range list {
			all = append(all, columnDependency{d, column})
		}
	}
	for _, r := range c.classes() {
		if add(0, dependenciesOf(c, r)...); r.relation == nil || !r.isOwn() {
			continue
		}
		for _, part := range c.Snapshot.Parts(r.relation) {
			if part.IsConstraint() {
				add(0, c.partDependencies(part)...)
			}
		}
		for _, a := range attributesOf(c, r) {
			add(a.number, onType("pg_class", r.oid, a.Type)...)
			add(0, c.defaultDependencies(a)...)
		}
	}
	add(0, c.extensionMembers()...)
	for _, owner := range c.typeOwners() {
		add(0, c.typeDependencies(owner)...)
	}
	for _, routine := range c.Snapshot.AllRoutines() {
		add(0, c.routineDependencies(routine)...)
	}
	return all
}

func onType(of string, oid uint32, t types.Type) []dependency {
	if !t.IsNamed() {
		return nil
	}
	return []dependency{{of, oid, "pg_type", t.OID(), 0, normal}}
}

// textDependencies lists what an object of some catalog depends on through a stored text. It depends on a relation as a whole
// only if it reads no column of it.
func (c *Catalog) textDependencies(of string, oid uint32, text *catalog.Query) (list []dependency) {
	for _, id := range text.Objects() {
		used, on := c.Snapshot.ByID(id), catalog.OID(id)
		switch {
		case used == nil:
		case used.Routine != nil:
			list = append(list, dependency{of, oid, "pg_proc", on, 0, normal})
		case used.Kind == catalog.RowType:
			list = append(list, onType(of, oid, used.Type())...)
		case used.Kind == catalog.Superbox: // the catalogs have no row for it, so the text stands in for it
			list = append(list, c.textDependencies(of, oid, used.Query)...)
		default:
			read := text.Reads(used)
			for _, column := range read {
				list = append(list, dependency{of, oid, "pg_class", on, used.Number(column), normal})
			}
			if len(read) == 0 {
				list = append(list, dependency{of, oid, "pg_class", on, 0, normal})
			}
		}
	}
	return list
}

func (c *Catalog) defaultDependencies(a attribute) []dependency {
	text, table := a.expression(), a.of.relation
	if text == nil {
		return nil
	}
	list := []dependency{{"pg_attrdef", a.defaultOID(), "pg_class", a.of.oid, a.number, choose(a.IsGenerated(), internal, automatic)}}
	for _, column := range text.RowReads(table) {
		list = append(list, dependency{"pg_attrdef", a.defaultOID(), "pg_class", a.of.oid, table.Number(column), normal})
	}
	return append(list, c.textDependencies("pg_attrdef", a.defaultOID(), text)...)
}

func (c *Catalog) routineDependencies(r *catalog.Relation) []dependency {
	oid := catalog.OID(r.ID)
	list := append(c.textDependencies("pg_proc", oid, r.Query), dependency{"pg_proc", oid, "pg_namespace", c.namespaceOID(r.Schema), 0, normal})
	taken := []types.Type{r.Routine.Result}
	for _, p := range r.Routine.Parameters {
		taken = append(taken, p.Type)
	}
	for _, t := range taken {
		if on := onType("pg_proc", oid, t); len(on) > 0 && !slices.Contains(list, on[0]) {
			list = append(list, on...)
		}
	}
	return list
}

// keysReliedOn lists the primary keys without which a view's GROUP BY or window would be invalid. pg_dump creates the view after them.
func (c *Catalog) keysReliedOn(view *catalog.Relation) (keys []*catalog.Relation) {
	if view.IsStream() { // which pg_dump takes for a table
		return nil
	}
	tokens := sqlfront.Tokens(view.Query.SQL)
	has := func(word string) bool {
		return slices.ContainsFunc(tokens, func(t sqlfront.Token) bool { return t.Key == word })
	}
	groups := has("group") || has("window")
	for _, id := range view.Query.Uses {
		table := c.Snapshot.ByID(id)
		if table == nil || table.Kind != catalog.Table || len(table.Key) == 0 {
			continue
		}
		if key := c.Snapshot.PrimaryKey(table); key != nil && groups && c.needsKey(view, table) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (c *Catalog) needsKey(view, table *catalog.Relation) bool {
	if len(lists.Without(table.Key, view.Query.Reads(table))) > 0 {
		return false
	}
	keyless := table.Copy()
	keyless.Key = nil
	translates := func(among *catalog.Snapshot) bool {
		_, err := translate.Stored(view, &translate.Env{Catalog: among, SystemView: c.server.SystemView, Eval: &eval.Env{Zone: c.Zone, Now: view.Query.Time}})
		return err == nil
	}
	return !translates(c.Snapshot.With(keyless)) && translates(c.Snapshot)
}
