package drawing

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// Defined gives the IDs of the relations that exist under the names which a drawing defines.
func Defined(d *Drawing, among *catalog.Snapshot) (ids []uint64) {
	add := func(names ...string) {
		for _, name := range names {
			if relation := among.Lookup(catalog.PublicSchema, name); relation != nil {
				ids = append(ids, relation.ID)
			}
		}
	}
	for i := range d.Sheets {
		l := &linkedSheet{Sheet: &d.Sheets[i], isRoot: d.Sheets[i].ID == d.Root}
		for j := range l.Boxes {
			n := &node{Box: &l.Boxes[j]}
			if add(n.defines()...); n.Kind == Sink {
				add(sinkRows(n.Name))
			} else if n.Kind == Outlet {
				l.outlets = append(l.outlets, n)
			}
		}
		for _, arc := range l.Arcs {
			add(arc.Name)
		}
		add(mapped(l.signature().outputs, func(o outlet) string { return o.superbox })...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// orphans deals with the relations that an earlier version of the drawing defined, and that this one neither defines
// nor reads. A source or a sink is dropped: it stores no rows, and would go on writing beside its replacement. Any
// other relation may have rows or readers that matter, so it stays, with a warning.
func (c *checker) orphans(earlier []uint64) (drops []Statement, warnings []*sqlerr.Error) {
	before, role := c.forecast.Before, c.env.Caller.Current
	wanted := map[uint64]bool{}
	for _, d := range c.definitions {
		if wanted[d.relation.ID] = true; d.relation.Query != nil {
			for _, id := range d.relation.Query.Uses {
				wanted[id] = true
			}
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(append(c.defaultGenerators(), earlier...)))) {
		old := before.ByID(id)
		if old == nil || wanted[id] || old.IsConnector() && old.Connector.ReachesOut() { // no drawing has defined the last
			continue
		}
		if c.definers[old.Name] != nil || c.superboxes[old.Name] != nil || !before.MayInspect(role, old) {
			continue
		}
		drop := Statement{SQL: "DROP " + old.Keyword() + " " + quote(old.Name), Action: "drop", Kind: strings.ToLower(old.Keyword()), Name: old.Name, Sheet: c.rootID}
		if old.IsConnector() && before.Policy().Owns(role, old.Object()) {
			drops = append(drops, drop)
			continue
		}
		fate := "stays as it is"
		if old.IsPersistent() || old.IsConnector() {
			fate = "keeps running"
		}
		warnings = append(warnings, sqlerr.New(sqlerr.Warning, `%s "%s" is no longer in the drawing, and %s`, drop.Kind, old.Name, fate).
			WithHint("To remove it, run: %s", drop.SQL))
	}
	return drops, warnings
}

// defaultGenerators lists the existing sources that have the default generator's name for a stream that the drawing
// defines.
func (c *checker) defaultGenerators() (ids []uint64) {
	for _, d := range c.definitions {
		source := c.forecast.Before.Lookup(catalog.PublicSchema, defaultGenerator(d.relation.Name))
		if source != nil && source.Kind == catalog.Source && source.Connector.Into == d.relation.ID {
			ids = append(ids, source.ID)
		}
	}
	return ids
}
