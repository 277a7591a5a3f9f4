package drawing

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// superboxState is what the checker finds out about a sheet other than the root.
type superboxState struct {
	visited    visitState
	parameters []catalog.Parameter
	plugged    []source // what is plugged into its inlets at its first use
	blocker    *Problem
}

// signature is the interface of a superbox: its parameters and ports.
type signature struct {
	sheet   *linkedSheet // nil for one that is only in the catalog
	formals []formal
	outputs []outlet
}

// formal is a formal parameter of a superbox: an input port or a scalar.
type formal struct {
	Parameter
	isPort bool
}

// outlet is an output port, and the superbox of the catalog that gives its rows.
type outlet struct{ name, superbox string }

// soleOutlet is the default name of a superbox's only output.
const soleOutlet = "out"

func (s signature) ports() []formal {
	return slices.DeleteFunc(slices.Clone(s.formals), func(s formal) bool { return !s.isPort })
}

func (l *linkedSheet) signature() signature {
	s := signature{sheet: l}
	if l.isRoot {
		return s
	}
	for _, inlet := range l.inlets {
		s.formals = append(s.formals, formal{Parameter{Name: inlet.label(0)}, true})
	}
	for _, p := range l.Parameters {
		s.formals = append(s.formals, formal{Parameter: p})
	}
	for _, n := range l.outlets {
		s.outputs = append(s.outputs, outlet{n.label(0), suffixed(l.Name, n.label(0))})
	}
	if len(s.outputs) == 1 {
		s.outputs[0].superbox = l.Name
	}
	return s
}

// signatureOf reads the signature of a stored superbox.
func signatureOf(block *sqlfront.CreateBlock) signature {
	s := signature{outputs: []outlet{{soleOutlet, block.Name.Relname}}}
	for _, p := range block.Parameters {
		s.formals = append(s.formals, formal{Parameter{Name: p.Name, Default: p.DefaultText}, p.IsPort})
		if p.IsPort {
			continue
		}
		s.formals[len(s.formals)-1].Type = typeText(p.Type)
	}
	return s
}

func storedBlock(superbox *catalog.Relation) (*sqlfront.CreateBlock, error) {
	statements, err := sqlfront.Parse(superbox.Query.SQL)
	if err != nil {
		return nil, err
	}
	return statements[0].(*sqlfront.CreateBlock), nil
}

// findSuperbox sets the signature of a box that uses a superbox.
func (c *checker) findSuperbox(n *node) {
	m := &n.Modifier
	switch l := c.byID[m.Sheet]; {
	case m.Sheet != "" && m.Superbox != "":
		c.stop(n, n.problem("superbox", sqlerr.New(sqlerr.InvalidObjectDefinition, "a superbox cannot be both a sheet and one that is deployed")))
	case m.Sheet != "" && l != nil && !l.isRoot:
		n.signature = l.signature()
	case m.Superbox == "":
		c.stop(n, n.problem("sheet", sqlerr.New(sqlerr.UndefinedObject, "the inside of this superbox is missing")))
	case c.require(n, "superbox", m.Superbox):
		if err := c.findStored(n); err != nil {
			c.stop(n, n.problem("superbox", sqlerr.From(err)))
		}
	}
	for _, s := range n.signature.formals {
		if s.isPort {
			n.report.InputNames = append(n.report.InputNames, s.Name)
		} else {
			n.report.Parameters = append(n.report.Parameters, s.Parameter)
		}
	}
	n.report.OutputNames = mapped(n.signature.outputs, func(o outlet) string { return o.name })
}

func (c *checker) findStored(n *node) error {
	stored := c.lookup(n.Modifier.Superbox)
	if !isSuperbox(stored) {
		return sqlerr.New(sqlerr.UndefinedObject, `superbox "%s" does not exist`, n.Modifier.Superbox)
	}
	if err := c.forecast.CheckRead([]uint64{stored.ID}); err != nil {
		return err
	}
	block, err := storedBlock(c.forecast.Reader().Restated(stored))
	if err == nil {
		n.signature = signatureOf(block)
	}
	return err
}

// typeSuperbox defines the inside of a superbox at its first use, and types each use by its expansion.
func (c *checker) typeSuperbox(n *node, inputsTyped bool) {
	if l := n.signature.sheet; l != nil {
		if l.visited == unseen && (inputsTyped || l.plugged == nil) {
			l.plugged = n.sources
		}
		if !inputsTyped {
			return // a later use may tell more
		}
		if c.defineSheet(l); l.visited == visiting {
			c.stop(n, n.problem("sheet", sqlerr.New(sqlerr.InvalidRecursion, `superbox "%s" would contain itself`, l.Name)))
			return
		}
		n.blocker = cmp.Or(n.blocker, l.blocker)
		if l.blocker != nil && slices.ContainsFunc(l.nodes, func(inner *node) bool { return inner.report.State == Wrong }) {
			// The cause itself is in the report's list of errors. Not everyone who sees this box may read it.
			inside := n.problem("", sqlerr.New(sqlerr.InvalidObjectDefinition, "a box inside this superbox is wrong"))
			n.report.State, n.report.Errors = Wrong, []Problem{*inside}
		}
	}
	n.results = make([]*result, len(n.signature.outputs))
	for port := range n.results {
		if l := n.signature.sheet; (l == nil || l.outlets[port].blocker == nil) && c.chargeBox(n, n.signature.size()) {
			n.results[port] = c.typeSelect(n, port, inputsTyped)
		}
	}
}

// superbox writes a call of a superbox. The leading ports are passed by position, and all other arguments by name.
func (s selectWriter) superbox() {
	sign := s.node.signature
	s.write("SELECT")
	s.selectList(true, nil)
	s.line("FROM ", quote(sign.outputs[s.port].superbox), "(")
	ports, given := 0, 0
	for i, param := range sign.formals {
		value := s.Arguments[param.Name]
		field := "arguments." + param.Name
		if !param.isPort && isBlank(value) {
			if isBlank(param.Default) {
				s.fail(field, sqlerr.New(sqlerr.UndefinedParameter, `parameter "%s" needs a value`, param.Name))
			}
			continue
		}
		if s.separate(given); !param.isPort || ports < i {
			s.write(quote(param.Name), " => ")
		}
		if given++; param.isPort {
			s.operandName(ports)
			ports++
		} else {
			s.argument(field, value)
		}
	}
	s.write(")")
	for _, name := range slices.Sorted(maps.Keys(s.Arguments)) {
		if !isBlank(s.Arguments[name]) && !slices.ContainsFunc(sign.formals, func(s formal) bool { return !s.isPort && s.Name == name }) {
			s.fail("arguments."+name, sqlerr.New(sqlerr.UndefinedParameter, `the superbox has no parameter "%s"`, name))
		}
	}
}

// defineSheet types the boxes of a superbox, and defines a superbox of the catalog for each outlet.
func (c *checker) defineSheet(l *linkedSheet) {
	if l.isRoot || l.visited != unseen {
		return
	}
	l.visited = visiting
	defer func() { l.visited = finished }()
	c.typeParameters(l)
	for _, n := range l.nodes {
		c.visit(n)
	}
	for _, inlet := range l.inlets {
		l.blocker = cmp.Or(l.blocker, inlet.blocker)
	}
	shared := l.blocker
	for i, port := range l.signature().outputs {
		n := l.outlets[i]
		if n.blocker = cmp.Or(n.blocker, shared); n.blocker == nil {
			c.defineOutlet(n, port)
		}
		l.blocker = cmp.Or(l.blocker, n.blocker)
	}
}

func (c *checker) typeParameters(l *linkedSheet) {
	if err := checkName(l.Name); err != nil {
		l.blocker = c.fail(l.problem("name", err))
	}
	for i, p := range l.Parameters {
		column, err := c.columnOf(Field{Name: p.Name, Type: p.Type})
		if err != nil {
			l.blocker = c.fail(l.problem(item("parameters", i), sqlerr.From(err)))
			continue
		}
		l.parameters = append(l.parameters, catalog.Parameter{Name: p.Name, Type: column.Type})
	}
}

func (c *checker) columnOf(field Field) (column catalog.Column, err error) {
	if err := checkName(field.Name); err != nil {
		return column, err
	}
	typ, err := sqlfront.ParseFragment(sqlfront.TypeForm, field.Type)
	if err != nil {
		return column, err
	}
	cast, err := sqlfront.ParseExpression("CAST(NULL AS " + typ.Text + ")")
	if err != nil {
		return column, err
	}
	column.Name = field.Name
	column.Type, err = translate.Type(cast.GetTypeCast().TypeName, c.forecast.Environment())
	return column, err
}

// typeInlet gives an inlet its declared type, or else the type of what is plugged in. What is plugged in also decides
// which columns carry time.
func (c *checker) typeInlet(n *node) {
	outside, m := at(n.sheet.plugged, slices.Index(n.sheet.inlets, n)), &n.Modifier
	var columns []catalog.Column
	switch {
	case m.RowType != "":
		if c.rowTypePlaceholder(n, "row_type", m.RowType) == nil {
			return
		}
		columns = slices.Clone(c.lookup(m.RowType).Columns)
	case len(m.Fields) > 0:
		for i, field := range m.Fields {
			column, err := c.columnOf(field)
			if err != nil {
				c.stop(n, n.problem(item("fields", i)+".type", sqlerr.From(err)))
				return
			}
			columns = append(columns, column)
		}
	case outside.result != nil:
		columns = mapped(outside.visible(), func(c translate.Column) catalog.Column { return catalog.Column{Name: c.Name, Type: c.Type} })
	default:
		n.blocker = n.problem("", sqlerr.New(sqlerr.IndeterminateDatatype, `inlet "%s" has no type`, n.label(0)).
			WithHint("Give it a row type, or plug something into the superbox."))
		return
	}
	time := ""
	if outside.result != nil {
		for i, column := range columns {
			columns[i].IsTime = slices.ContainsFunc(outside.Columns, func(c translate.Column) bool { return c.IsTime && c.Name == column.Name })
		}
		if time = at(outside.Columns, outside.Time).Name; outside.Time >= 0 && !slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == time }) {
			time = commitTime // it is hidden, whatever its name
		}
	}
	n.results = []*result{c.placeholder(columns, time)}
}

func (c *checker) defineOutlet(n *node, port outlet) {
	l := n.sheet
	t := c.create(n, "SUPERBOX", "name", port.superbox)
	t.write(" (")
	for i, inlet := range l.inlets {
		t.write(separator(i), "\n  ")
		t.within(inlet, "", func() {
			t.name("name", inlet.label(0))
			if t.write(" STREAM"); inlet.Modifier.RowType != "" || len(inlet.Modifier.Fields) > 0 {
				t.rowType()
				return
			}
			t.write(" ")
			t.fields(mapped(inlet.results[0].visible(), func(c translate.Column) Field { return Field{Name: c.Name, Type: c.Type.String()} }))
		})
	}
	for i, p := range l.Parameters {
		t.write(separator(len(l.inlets)+i), "\n  ", quote(p.Name), " ", l.parameters[i].Type.String())
		if !isBlank(p.Default) {
			t.write(" DEFAULT ")
			t.argument(item("parameters", i)+".default", p.Default)
		}
	}
	t.write("\n) AS\n")
	// The alias tells Open the outlet's name, and so which superboxes are of one sheet.
	if c.writeQuery(t, n.sources[0]); len(l.outlets) > 1 || port.name != soleOutlet {
		t.write(" AS ", quote(port.name))
	}
	c.define(port.superbox, t)
}
