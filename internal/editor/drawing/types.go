package drawing

import (
	"cmp"
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// source is what is plugged into an input: an output port, or the stream that stores it.
type source struct {
	*result
	node *node // nil for a placeholder of a row type
	port int
}

// relation gives the name by which SQL reads the source, if it is not a WITH query.
func (s source) relation() string {
	if s.node == nil || s.node.Kind != Input && s.node.Kind != Output {
		return ""
	}
	schema := s.node.Modifier.Schema
	if schema == "" && slices.ContainsFunc(s.node.sheet.inlets, func(inlet *node) bool { return inlet.label(0) == s.node.Name }) {
		schema = catalog.PublicSchema
	}
	if schema == "" {
		return quote(s.node.Name)
	}
	return quote(schema) + "." + quote(s.node.Name)
}

// operand is the source as a FROM clause reads it, under a name if it is not a relation.
func (s source) operand(name string) operand {
	o := operand{sql: cmp.Or(s.relation(), quote(name)), label: "input", columns: s.visible()}
	if s.node != nil {
		o.label = s.node.label(s.port)
	}
	if s.relation() != "" {
		o.origin = s.node
	}
	return o
}

// resolveInputs finds the sources of a box's inputs, and reports whether all have types.
func (c *checker) resolveInputs(n *node, count int) (typed bool) {
	for _, k := range n.inputs[min(count, len(n.inputs)):] {
		if k != nil && n.blocker == nil {
			c.failArc(k, errNoPort)
		}
	}
	n.report.Inputs, typed = make([][]Attribute, count), true
	for i := range count {
		k, rowType := at(n.inputs, i), at(n.PortTypes, i)
		var s source
		switch {
		case k != nil:
			s = c.follow(k)
		case n.Kind == Union && rowType == "" && (len(n.sources) > 0 || i < count-1):
			continue // a union merges whichever inputs are plugged in
		default:
			s.result = c.rowTypePlaceholder(n, item("port_types", i), rowType)
			n.blocker = cmp.Or(n.blocker, n.problem("", sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `nothing is plugged into an input of %s "%s"`, n.Kind, n.label(0))))
		}
		if n.sources, typed = append(n.sources, s), typed && s.result != nil; s.result != nil && c.chargeBox(n, len(s.Columns)*columnSize) {
			n.report.Inputs[i] = s.attributes()
		}
	}
	return typed
}

// follow types what is at the start of an arc.
func (c *checker) follow(k *link) source {
	n := k.to
	if c.visit(k.from); k.from.visited == visiting {
		c.failArc(k, errCycle) // a cycle through a relation's name
		return source{}
	}
	if k.From.Port >= len(k.from.report.Outputs) && k.from.blocker == nil {
		c.failArc(k, errNoPort)
	}
	if k.point != nil && c.require(n, "", k.point.Name) {
		return source{result: k.point.results[0], node: k.point}
	}
	n.blocker = cmp.Or(n.blocker, k.from.blocker)
	return source{at(k.from.results, k.From.Port), k.from, k.From.Port}
}

// rowTypePlaceholder returns a placeholder of a named row type, or nil if there is no such type.
func (c *checker) rowTypePlaceholder(n *node, field, rowType string) *result {
	if rowType == "" {
		return nil
	}
	found := c.lookup(rowType)
	if found == nil || !found.IsComposite() {
		c.stop(n, n.problem(field, sqlerr.New(sqlerr.UndefinedObject, `row type "%s" does not exist`, rowType)))
		return nil
	}
	if !c.chargeBox(n, len(found.Columns)*columnSize) {
		return nil
	}
	return c.placeholder(found.Columns, "")
}

// typeBox gives a box its results, and reports whether it is ready.
func (c *checker) typeBox(n *node, inputsTyped bool) bool {
	switch n.Kind {
	case Input:
		c.defineInput(n)
	case Inlet:
		c.typeInlet(n)
	case Output:
		return n.blocker == nil && c.defineOutput(n)
	case Sink:
		return n.blocker == nil && c.defineSink(n)
	case Outlet:
		return inputsTyped
	case Superbox:
		c.typeSuperbox(n, inputsTyped)
	default:
		if r := c.typeSelect(n, 0, inputsTyped); r != nil {
			n.results = slices.Repeat([]*result{r}, len(n.report.Outputs)) // both ports of a filter are alike
		}
	}
	for i, r := range n.results {
		if r != nil && c.chargeBox(n, len(r.Columns)*columnSize) {
			n.report.Outputs[i] = r.attributes()
			n.report.Endless, n.report.Retracts = n.report.Endless || r.Endless, n.report.Retracts || r.Retracts
		}
	}
	return len(n.results) > 0 && !slices.Contains(n.results, nil)
}

// typeSelect types one output of a box that is a SELECT. Until its inputs have types, only its syntax is checked.
func (c *checker) typeSelect(n *node, port int, inputsTyped bool) *result {
	t, bound := c.newText(n), map[string]*result{}
	s := selectWriter{sqlText: t, Modifier: &n.Modifier, port: port, keepsTime: inputsTyped && n.canKeepTime()}
	for i, source := range n.sources {
		name := fmt.Sprint(" input ", i+1)
		if source.result == nil {
			s.inputs = append(s.inputs, operand{sql: quote(name), label: "input"})
			continue
		}
		in := source.operand(name)
		if in.origin == nil {
			bound[name] = source.result
		}
		in.origin = nil // the input box has already checked its own name
		s.inputs = append(s.inputs, in)
	}
	if n.inText = c.referencesIn(n); !c.requireAll(n) {
		return nil
	}
	if s.body(); c.stop(n, t.problems...) || !inputsTyped {
		return nil
	}
	r := c.step(n, t, bound)
	if r != nil && n.Kind == Expire && r.Endless && !r.Retracts {
		c.stop(n, n.problem("predicate", sqlerr.New(sqlerr.InvalidObjectDefinition, "this predicate is not a moving window").
			WithHint("Compare a time with now(), as in ts > now() - interval '1 hour'.")))
	}
	return r
}

// canKeepTime reports whether a box has hidden time to pass on, and passes rows on one by one.
func (n *node) canKeepTime() bool {
	has := func(s source) bool { return s.hidesTime() || s.hasHidden() && n.sheet.mentionsCommitTime }
	switch n.Kind {
	case Filter, Map, Restream, Drop, Expire, Over, WSort, TopN, Join, Resample:
		return slices.ContainsFunc(n.sources, has)
	case Distinct:
		return len(n.Modifier.Keys) > 0 && has(n.sources[0])
	case Union:
		hidden := func(s source) int { return len(s.Columns) - s.Width }
		return !slices.ContainsFunc(n.sources, func(s source) bool { return !has(s) || hidden(s) != hidden(n.sources[0]) })
	default:
		return n.Kind == Superbox
	}
}

// referencesIn finds the relations that the fields of a box name. Their locations are of use for a SQL box.
func (c *checker) referencesIn(n *node) *references {
	all := &references{defined: nameSet{}}
	for _, text := range n.Modifier.expressions() {
		if n.Kind != SQL {
			text = "SELECT ORDER BY " + text
		}
		if !n.mentions.hasQuery() && n.Kind != SQL {
			break
		}
		if query, err := sqlfront.ParseQuery(text); err == nil {
			found := referencesOf(query.Select, c.isSuperbox)
			all.list = append(all.list, found.list...)
			for name := range found.defined {
				all.defined[name] = true
			}
		}
	}
	return all
}

// requireAll calls require for each relation that a box's fields name, and reports whether all succeed.
func (c *checker) requireAll(n *node) bool {
	for _, ref := range n.inText.list {
		switch {
		case !ref.qualified && !ref.isCall && n.isInputName(ref.name):
		case !ref.qualified && slices.ContainsFunc(n.sheet.inlets, func(inlet *node) bool { return inlet.label(0) == ref.name }):
			return !c.stop(n, n.problem("", sqlerr.New(sqlerr.InvalidObjectDefinition, `a subquery names inlet "%s"`, ref.name).
				WithHint("Use a SQL box, and lead an arc to it from the inlet.")))
		case !c.require(n, "", ref.name):
			return false
		}
	}
	return true
}

// typeRelation gives an input or a connection point the type of the relation that it names.
func (c *checker) typeRelation(n *node) {
	t := c.newText(n)
	t.write("SELECT *, ", translate.KeepTime, "() FROM ")
	if err := checkName(n.Name); err != nil {
		c.stop(n, n.problem("name", err))
		return
	}
	t.within(n, "name", func() { t.write(source{node: n}.relation()) })
	if r := c.step(n, t, nil); r != nil {
		n.results = []*result{r}
	}
}
