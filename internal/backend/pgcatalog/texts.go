package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate"
)

// reader writes stored texts for the session. A dump may be restored in another time zone than it was made in.
func (c *Catalog) reader() translate.Reader {
	return translate.Reader{Catalog: c.Snapshot, SystemView: c.server.SystemView, Path: c.Path, Zone: c.Zone, AnyZone: true}
}

// expression writes one of the expressions of a table or of its parts as pg_get_expr does. It gives "" for none.
func (c *Catalog) expression(text *catalog.Query, table *catalog.Relation, pretty bool) string {
	return c.reader().Canonical(text, table, pretty)
}

// nodeTree gives the value of type pg_node_tree that stands for an expression.
func (c *Catalog) nodeTree(text *catalog.Query, table *catalog.Relation) string {
	return builtin.NodeTree(c.expression(text, table, false), c.expression(text, table, true))
}

// shown gives a user's routine with its texts under present names. It is empty for a built-in one.
func (c *Catalog) shown(f *function) *catalog.Routine {
	if f.defined == nil {
		return f.routine()
	}
	return c.reader().Restated(f.defined).Routine
}
