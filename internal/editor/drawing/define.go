package drawing

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/qos"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// definition is a CREATE statement, and the relation that it would make.
type definition struct {
	sql      string
	relation *catalog.Relation
	node     *node
}

// define adds the CREATE statement in t to the forecast catalog, and reports whether it succeeded.
func (c *checker) define(name string, t *sqlText) bool {
	n := t.node
	if c.stop(n, t.problems...) {
		return false
	}
	relation, err := c.cache.define(name, t.String())
	if err != nil {
		return !c.stop(n, t.locate(err, n))
	}
	c.definitions = append(c.definitions, definition{t.String(), relation, n})
	return true
}

func (c *checker) create(n *node, what, field, name string) *sqlText {
	t := c.newText(n)
	t.write("CREATE ", what, " ")
	t.name(field, name)
	return t
}

func (c *checker) defineInput(n *node) {
	m := &n.Modifier
	switch {
	case n.definesStream():
		t := c.create(n, "STREAM", "name", n.Name)
		if m.RowType != "" {
			t.write(" OF")
		}
		t.rowType()
		if t.options("options", m.Options); !c.define(n.Name, t) {
			return
		}
	case len(m.Options) > 0:
		c.stop(n, n.problem("options", sqlerr.New(sqlerr.InvalidObjectDefinition, "only an input that defines its stream can have options").
			WithHint("Give it columns or a row type.")))
		return
	case !c.require(n, "name", n.Name):
		return
	}
	if c.typeRelation(n); !isBlank(m.Since) {
		t := c.newText(n)
		t.since()
		c.stop(n, t.problems...)
	}
	if m.Generator != nil && n.results != nil {
		c.defineGenerator(n, m.Generator)
	}
}

// rowType writes the name of a row type, or a list of columns.
func (t *sqlText) rowType() {
	m := &t.node.Modifier
	if t.write(" "); m.RowType != "" {
		if t.name("row_type", m.RowType); len(m.Fields) > 0 {
			t.fail("fields", sqlerr.New(sqlerr.InvalidObjectDefinition, "a box cannot have both columns and a row type"))
		}
		return
	}
	t.fields(m.Fields)
}

func (t *sqlText) fields(fields []Field) {
	t.write("(")
	for i, field := range fields {
		path := item("fields", i)
		t.separate(i)
		t.name(path+".name", field.Name)
		t.write(" ")
		if t.fragment(sqlfront.TypeForm, path+".type", field.Type); field.NotNull {
			t.write(" NOT NULL")
		}
		if !isBlank(field.Default) {
			t.write(" DEFAULT ")
			t.operand(path+".default", field.Default, 0)
		}
		if !isBlank(field.Generated) {
			t.write(" GENERATED ALWAYS AS (")
			t.fragment(sqlfront.ExpressionForm, path+".generated", field.Generated)
			t.write(") STORED")
		}
	}
	t.write(")")
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// withItem is an item of WITH (…).
type withItem struct{ field, name, value string }

// options writes WITH (…), if any have values.
func (t *sqlText) options(field string, values map[string]string, more ...withItem) {
	var list []withItem
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !isBlank(values[name]) {
			list = append(list, withItem{field + "." + name, name, strings.TrimSpace(values[name])})
		}
	}
	if list = append(list, more...); len(list) == 0 {
		return
	}
	t.write(" WITH (")
	for i, o := range list {
		if !plainNumber.MatchString(o.value) {
			o.value = sqlfront.QuoteLiteral(o.value)
		}
		if len(more) > 0 {
			t.write(separator(i), "\n  ")
		} else {
			t.separate(i)
		}
		t.within(t.node, o.field, func() { t.write(sqlfront.QuoteColumn(o.name), " = ", o.value) })
	}
	t.write(strings.Repeat("\n", min(len(more), 1)), ")")
}

func defaultGenerator(stream string) string { return suffixed(stream, "generator") }

func (c *checker) defineGenerator(n *node, g *Generator) {
	name := cmp.Or(g.Name, defaultGenerator(n.Name))
	t := c.create(n, "SOURCE", "generator.name", name)
	t.write(" INTO ", quote(n.Name), " FROM generator")
	t.options("generator.options", g.Options)
	t.write(" AS\nSELECT ")
	t.fragmentList(sqlfront.TargetForm, "generator.expressions", g.Expressions)
	c.define(name, t)
}

// microsecondsPerMillisecond converts the delays of a drawing to those of the catalog.
const microsecondsPerMillisecond = 1000

func (q *QoS) options() []withItem {
	if q == nil {
		return nil
	}
	curve := func(points []Point, scale float64) qos.Curve {
		return mapped(points, func(p Point) qos.Point { return qos.Point{X: p.X * scale, Utility: p.Utility} })
	}
	spec := qos.Spec{Latency: curve(q.Latency, microsecondsPerMillisecond), Loss: curve(q.Loss, 1), Value: curve(q.Value, 1), Column: q.Column}
	return mapped(spec.Options(), func(o [2]string) withItem { return withItem{strings.Replace(o[0], "_", ".", 1), o[0], o[1]} })
}

// storage decides what an output deploys as.
func (c *checker) storage(n *node) Storage {
	rows, old := n.sources[0], c.forecast.Before.Lookup(catalog.PublicSchema, n.Name)
	switch {
	case n.Modifier.As != "":
		return n.Modifier.As
	case n.isPoint, rows.Endless && !rows.Retracts && (old == nil || old.Kind != catalog.MaterializedView):
		return AsStream
	}
	return AsMaterializedView
}

func (c *checker) defineOutput(n *node) bool {
	m, rows := &n.Modifier, n.sources[0]
	n.report.As, n.report.Endless, n.report.Retracts = c.storage(n), rows.Endless, rows.Retracts
	n.report.Endless = n.report.Endless || n.report.As == AsMaterializedView // a materialized view goes on changing with its tables
	switch n.report.As {
	case AsQuery:
		return c.checkQuery(n)
	case AsStream, AsMaterializedView, AsView:
	default:
		return !c.stop(n, n.problem("as", sqlerr.New(sqlerr.InvalidParameterValue, `an output cannot be a "%s"`, m.As).
			WithHint("It is a stream, a materialized view, a view or a query.")))
	}
	t := c.create(n, strings.ToUpper(string(n.report.As)), "name", n.Name)
	t.options("options", m.Options, m.QoS.options()...)
	t.write(" AS\n")
	if c.writeQuery(t, rows); c.define(n.Name, t) && n.isPoint {
		c.typeRelation(n)
	}
	return n.blocker == nil
}

// checkQuery translates an output that deploys nothing.
func (c *checker) checkQuery(n *node) bool {
	t := c.newText(n)
	if len(n.Modifier.Options)+len(n.Modifier.QoS.options()) > 0 {
		t.fail("options", sqlerr.New(sqlerr.InvalidObjectDefinition, "a query has no options").WithHint("Make the output a stream or a materialized view."))
	}
	if c.writeQuery(t, n.sources[0]); c.stop(n, t.problems...) {
		return false
	}
	query, err := sqlfront.ParseQuery(t.String())
	var plan *translate.Plan
	if err == nil {
		plan, err = translate.Query(query, c.forecast.Environment())
	}
	if err != nil {
		return !c.stop(n, t.locate(err, n))
	}
	schema := plan.Graph.Output().Schema // the query's own clauses decide whether it ends
	n.report.Endless, n.report.Retracts = schema.Endless, schema.Retracts
	return true
}

// sinkRows names the derived stream that a sink reads, if what is plugged into it is not a stream already.
func sinkRows(sink string) string { return suffixed(sink, "rows") }

func (c *checker) defineSink(n *node) bool {
	from := n.sources[0]
	if stored, m := c.lookup(from.node.Name), &from.node.Modifier; from.relation() == "" || stored == nil || !stored.IsStream() ||
		from.node.Kind == Input && !isBlank(m.Schema+m.Since) {
		name := sinkRows(n.Name)
		if c.definers[name] != nil {
			return !c.stop(n, n.problem("name", errDefinedTwice(name)))
		}
		from.node = c.implied(n.inputs[0], name)
		from.node.inputs[0].point = n.inputs[0].point
	}
	if !c.require(n, "", from.node.Name) || !c.require(n, "into", n.Modifier.Into) {
		return false
	}
	t := c.create(n, "SINK", "name", n.Name)
	t.write(" FROM ", quote(from.node.Name), " INTO STREAM ")
	t.name("into", n.Modifier.Into)
	return c.define(n.Name, t)
}
