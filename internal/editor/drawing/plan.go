package drawing

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// firstBlocker is the first reason why the drawing cannot be deployed, or nil. A box that feeds nothing never blocks
// it.
func (c *checker) firstBlocker() *Problem {
	p := c.fatal
	for _, l := range c.sheets {
		for _, n := range l.nodes {
			if len(n.defines()) > 0 {
				p = cmp.Or(p, n.blocker)
			}
			for _, k := range n.readers {
				if k.point != nil {
					c.visit(k.point)
					p = cmp.Or(p, k.point.blocker)
				}
			}
		}
	}
	return p
}

// plan compares the definitions with the catalog, and returns the statements that apply the differences. Connectors
// come last, so that no row is produced before its readers exist.
func (c *checker) plan(earlier []uint64) ([]Statement, error) {
	drops, warnings := c.orphans(earlier)
	statements, connectors := append([]Statement{}, drops...), []Statement{}
	for _, d := range c.definitions {
		changes, problem := c.changes(d)
		switch {
		case !c.charge(0):
			return nil, c.fatal
		case problem != nil:
			return nil, problem
		case d.relation.IsConnector():
			connectors = append(connectors, changes...)
		default:
			statements = append(statements, changes...)
		}
	}
	for _, warning := range warnings {
		c.env.Caller.Notify(warning)
	}
	return append(statements, connectors...), nil
}

func (d definition) statement(action, sql string) Statement {
	return Statement{SQL: sql, Action: action, Kind: strings.ToLower(d.relation.Keyword()), Name: d.relation.Name, Sheet: d.node.sheet.ID, Box: d.node.ID}
}

func (d definition) alter(how string) Statement {
	return d.statement("alter", "ALTER "+d.relation.Keyword()+" "+quote(d.relation.Name)+" "+how)
}

func (c *checker) changes(d definition) (list []Statement, _ *Problem) {
	old := c.forecast.Before.Lookup(catalog.PublicSchema, d.relation.Name)
	switch {
	case old == nil:
		list = append(list, d.statement("create", d.sql))
	case d.relation.Kind != catalog.Stream && !c.isUnchanged(old, d):
		list = append(list, d.statement("replace", "CREATE OR REPLACE"+strings.TrimPrefix(d.sql, "CREATE")))
	default:
		if d.relation.Kind == catalog.Stream {
			var problem *Problem
			if list, problem = d.addedColumns(c.before().Restated(old), c.forecast.Before); problem != nil {
				return nil, problem
			}
		}
		if options := option.Changes(old, d.relation); len(options) > 0 {
			list = append(list, d.alter("SET ("+strings.Join(options, ", ")+")"))
		}
	}
	if d.relation.Kind != catalog.Source {
		return list, nil
	}
	if paused := d.node.Modifier.Generator.Paused; paused != (old != nil && old.Connector.Paused) {
		list = append(list, d.alter(map[bool]string{true: "PAUSE", false: "RESUME"}[paused]))
	}
	return list, nil
}

// isUnchanged reports whether a definition does what the stored one does, options apart.
func (c *checker) isUnchanged(old *catalog.Relation, d definition) bool {
	is, written := d.relation, c.before().Restate(old.Query, old)
	switch {
	case !c.forecast.Before.MayInspect(c.env.Caller.Current, old):
		return false // saying that it is unchanged would reveal the stored definition
	case old.IsConnector():
		return old.Connector.From == is.Connector.From && old.Connector.Into == is.Connector.Into && sameText(written, is.Query.SQL)
	}
	// A restated text has its * written out once an input has gained a column, and the drawing may still have the *.
	asWritten := !c.forecast.Before.HasRenamed(old.Query) && sameText(old.Query.SQL, is.Query.SQL)
	return sameColumns(old.Columns, is.Columns) && (asWritten || sameText(written, is.Query.SQL) || c.drawAlike(old, is)) && !c.forecast.Outgrown(old, is)
}

// before writes the texts of the definitions that are deployed.
func (c *checker) before() translate.Reader {
	reader := c.forecast.Reader()
	reader.Catalog = c.forecast.Before
	return reader
}

// drawAlike reports whether two definitions open as the same boxes, so that a query which was written
// by hand is left running until its drawing changes.
func (c *checker) drawAlike(old, is *catalog.Relation) bool {
	var subgraphs []*subgraph
	for _, relation := range []*catalog.Relation{old, is} {
		statements, err := sqlfront.Parse(deparse.DefinitionOf(relation, c.forecast.Reader()))
		if err != nil {
			return false
		}
		g, err := c.draw(statements[0], relation)
		if err != nil {
			return false
		}
		subgraphs = append(subgraphs, g)
	}
	a, b := subgraphs[0], subgraphs[1]
	return a.last.Modifier.Since == b.last.Modifier.Since && slices.Equal(a.sheet.Parameters, b.sheet.Parameters) &&
		slices.EqualFunc(a.sheet.inlets, b.sheet.inlets, func(x, y *node) bool { return reflect.DeepEqual(x.Box, y.Box) }) &&
		alike(a.last.sources[0], b.last.sources[0], map[*node]*node{})
}

// alike compares all that is upstream of two sources. A box that had no name may have got one.
func alike(old, is source, matched map[*node]*node) bool {
	if other := matched[old.node]; other != nil || old.port != is.port {
		return other == is.node && old.port == is.port
	}
	matched[old.node] = is.node
	return old.node.Kind == is.node.Kind && (old.node.Name == "" || old.node.Name == is.node.Name) && reflect.DeepEqual(old.node.Modifier, is.node.Modifier) &&
		slices.EqualFunc(old.node.sources, is.node.sources, func(a, b source) bool { return alike(a, b, matched) })
}

func sameColumns(a, b []catalog.Column) bool {
	return slices.EqualFunc(a, b, func(x, y catalog.Column) bool { return x.Name == y.Name && x.Type == y.Type })
}

func sameDefinition(a, b catalog.Column) bool {
	alike := func(x, y string) bool { return sameText(unbracketed(x), unbracketed(y)) }
	return a.Matches(b) && a.NotNull == b.NotNull && alike(a.Default.Text(), b.Default.Text()) &&
		a.IsGenerated() == b.IsGenerated() && (!a.IsGenerated() || alike(a.Generated.SQL, b.Generated.SQL))
}

// isSerial reports whether a drawn column's default is from a sequence that the forecast has made for it.
func isSerial(drawn catalog.Column, deployed *catalog.Snapshot) bool {
	return drawn.Default != nil && slices.ContainsFunc(drawn.Default.Objects(), func(id uint64) bool { return deployed.ByID(id) == nil })
}

// addedColumns returns the ALTER statements for an input stream's new columns. Adding columns at the end is the only
// change allowed.
func (d definition) addedColumns(old *catalog.Relation, deployed *catalog.Snapshot) (list []Statement, _ *Problem) {
	refuse := func(field, what string) ([]Statement, *Problem) {
		return nil, d.node.problem(field, sqlerr.New(sqlerr.InvalidTableDefinition, `stream "%s" exists, and %s`, old.Name, what).
			WithHint("Columns can be added at its end. For anything else, drop it or choose another name."))
	}
	for i, was := range old.Columns {
		drawn := at(d.relation.Columns, i)
		ownsIt := func(sequence *catalog.Relation) bool { return sequence.Sequence.Column == old.Number(i) }
		if isSerial(drawn, deployed) && slices.ContainsFunc(deployed.PartsOfKind(old, catalog.Sequence), ownsIt) {
			drawn.Default = was.Default
		}
		if !sameDefinition(drawn, was) {
			return refuse("fields", "has column "+deparse.ColumnDefinition(was, true))
		}
	}
	if old.Time != d.relation.Time {
		return refuse("options.event_time", "is ordered by "+quote(old.TimeName()))
	}
	for _, column := range d.relation.Columns[len(old.Columns):] {
		list = append(list, d.alter("ADD COLUMN "+deparse.ColumnDefinition(column, true)))
	}
	return list, nil
}
