package translate

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// A superbox is expanded like a view. Its ports are common table expressions around its query, and its
// other parameters are the outermost names.

// socket is a parameter of a superbox, with its types resolved.
type socket struct {
	sqlfront.Parameter
	typ     types.Type
	columns []catalog.Column
}

func (b binder) sockets(block *sqlfront.CreateBlock) []socket {
	return mapped(block.Parameters, func(p sqlfront.Parameter) socket {
		s := socket{Parameter: p}
		var err error
		switch {
		case !p.IsPort:
			s.typ, err = Type(p.Type)
		case p.Type == nil:
			s.columns, err = RowColumns(p.Columns)
		default:
			var rowType *catalog.Relation
			if rowType, err = RowType(p.Type, b.env.Catalog); err == nil {
				b.use(rowType)
				s.columns = rowType.Columns
			}
		}
		b.check(err, p.Location)
		return s
	})
}

// RowType finds a named row type.
func RowType(name *pg.TypeName, among *catalog.Snapshot) (*catalog.Relation, error) {
	words := stringsOf(name.Names)
	found := among.Lookup(lastOf(words))
	inPublic := len(words) == 1 || len(words) == 2 && words[0] == catalog.PublicSchema
	if found != nil && found.Kind == catalog.RowType && inPublic && len(name.ArrayBounds)+len(name.Typmods) == 0 && !name.Setof {
		return found, nil
	}
	if _, err := Type(name); err != nil && found == nil {
		return nil, err
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "type %s is not a composite type", lastOf(words)).At(name.Location).
		WithHint("Make one with CREATE TYPE name AS (columns).")
}

// RowColumns reads the columns of a row type.
func RowColumns(definitions []sqlfront.Column) (columns []catalog.Column, err error) {
	if len(definitions) > maxOutputs {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "a row type can have at most %d columns", maxOutputs)
	}
	for _, d := range definitions {
		column := catalog.Column{Name: d.Name}
		if column.Type, err = Type(d.Type); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == d.Name }) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, d.Name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// checkSuperbox translates a superbox over made-up streams. Which columns carry time is known only at
// each use, so it passes if it does with timestamps, with integers, or with the time of the commit.
func checkSuperbox(block *sqlfront.CreateBlock, open func() binder) (_ *Plan, first error) {
	if block.Query.HasClosingClause() {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, "a superbox cannot have EMIT CHANGES, SINCE or FOR").
			WithHint("Those clauses cover a whole statement. Write them in the query that uses the superbox.")
	}
	for _, ordersStream := range []func(types.Kind) bool{types.Kind.IsTimestamp, types.Kind.IsInteger, func(types.Kind) bool { return false }} {
		b := open()
		around := newSuperboxScope()
		for _, s := range b.sockets(block) {
			if s.IsPort {
				rows := b.scan(madeUpStream(s.columns, ordersStream), true)
				around.plug(s, rows)
				continue
			}
			if s.Default != nil && !b.failed() {
				b.parameterDefault(s.Parameter, s.typ)
			}
			around.fields = append(around.fields, field{name: s.Name, value: &expr.Expr{Op: expr.Param, Type: s.typ, Index: len(around.fields)}})
		}
		out, width := b.superboxBody(block, around)
		if first = cmp.Or(first, b.err); !b.failed() {
			plan := b.blockPlan()
			plan.Columns = mapped(out.own()[:width], func(id int) Column { return Column{Name: b.columns[id].name, Type: b.columns[id].typ} })
			return plan, nil
		}
	}
	return nil, first
}

func madeUpStream(columns []catalog.Column, ordersStream func(types.Kind) bool) *catalog.Relation {
	stream := &catalog.Relation{Kind: catalog.Stream, Columns: slices.Clone(columns), Time: catalog.ByCommitTime}
	for i, c := range slices.Backward(columns) {
		if stream.Columns[i].IsTime = isTimeKind(c.Type.Kind); ordersStream(c.Type.Kind) {
			stream.Time = i
		}
	}
	return stream
}

func newSuperboxScope() *scope {
	return &scope{ctes: map[string]relation{}, widths: map[string]int{}}
}

// plug connects rows to a port. Their columns beyond the port's own are hidden.
func (s *scope) plug(port socket, rows relation) {
	s.ctes[port.Name], s.widths[port.Name] = rows, len(port.columns)
}

// superboxBody also gives the number of columns that show.
func (b binder) superboxBody(block *sqlfront.CreateBlock, around *scope) (relation, int) {
	around.items = []item{{name: block.Name.Relname, fields: around.fields}}
	r, width := b.queryKeepingTime(block.Query.Select, around)
	return b.materializeView(r), width
}

// superboxNamed gives the superbox that a function in FROM means, or nil.
func (b binder) superboxNamed(function *pg.RangeFunction) *catalog.Relation {
	words := stringsOf(firstCall(function).GetFuncname())
	if len(words) == 0 {
		return nil
	}
	if found := b.env.Catalog.Lookup(lastOf(words)); found != nil && found.Kind == catalog.Superbox && b.canSee(words, found) {
		return found
	}
	return nil
}

func firstCall(function *pg.RangeFunction) *pg.FuncCall {
	return function.Functions[0].GetList().Items[0].GetFuncCall()
}

// takesRelations is true of the functions in FROM that are not computed for each row.
func (b binder) takesRelations(function *pg.RangeFunction) bool {
	return isLabelling(function) || b.superboxNamed(function) != nil
}

// superbox expands a use of one. Its arguments are the caller's text, and are read with the caller's rights.
func (b binder) superbox(stored *catalog.Relation, function *pg.RangeFunction) source {
	call := firstCall(function)
	b.refuse(function.IsRowsfrom || function.Ordinality || len(function.Coldeflist) > 0 || call.FuncVariadic,
		"ROWS FROM, WITH ORDINALITY, VARIADIC or a column definition list with a superbox", call.Location)
	b.checkPlain(stored.Name, call)
	var sockets []socket
	b.inBlock(stored, call.Location, func(inside binder, block *sqlfront.CreateBlock) { sockets = inside.sockets(block) })
	given, nodes := b.argumentNames(call.Args)
	places, ok := placeArguments(mapped(sockets, func(s socket) catalog.Parameter { return catalog.Parameter{Name: s.Name, Default: s.DefaultText} }), given)
	if !ok {
		b.fail(sqlerr.New(sqlerr.UndefinedFunction, "wrong arguments for superbox %s", stored.Name).At(call.Location).
			WithHint("Its parameters are %q.", mapped(sockets, func(s socket) string { return s.Name })))
	}
	around := newSuperboxScope()
	for i, at := range places {
		if s := sockets[at]; s.IsPort {
			around.plug(s, b.portArgument(s, nodes[i], stored.Name))
		} else {
			value := b.scalarArgument(s, nodes[i])
			b.checkArgument(stored, value)
			around.fields = append(around.fields, field{name: s.Name, value: value})
		}
	}
	rows, width := b.oneRow(), 0
	b.inBlock(stored, call.Location, func(inside binder, block *sqlfront.CreateBlock) {
		for _, at := range without(upTo(len(sockets)), places) {
			around.fields = append(around.fields, field{name: sockets[at].Name, value: inside.scalarArgument(sockets[at], sockets[at].Default)})
		}
		rows = b.behindBarrier(stored, func() (body relation) {
			body, width = inside.superboxBody(block, around)
			return body
		})
	})
	it := item{name: stored.Name, fields: b.asDefined(stored, hideFrom(b.fieldsOf(rows.own()), width))}
	if !b.inView {
		b.seen[stored.ID] = mapped(visible(it.fields), func(f field) string { return f.name })
	}
	return source{joinSet: setOf(rows), names: b.alias(it, function.Alias)}
}

func (b binder) scalarArgument(s socket, node *pg.Node) *expr.Expr {
	value := b.coerce(unwritten(b.demand(b.in("the arguments of a superbox", 0).bind(node), s.typ.Kind, "parameter "+s.Name)), s.typ)
	if !namesNoColumn(value) || isVolatile(value) {
		b.fail(sqlerr.New(sqlerr.InvalidColumnReference, "argument of parameter %s must be the same for all rows", s.Name).At(locationOf(node)))
	}
	return value
}

// fromItemFor restates the argument for a port as it would stand in FROM, or gives nil.
func fromItemFor(node *pg.Node) *pg.Node {
	switch name, link := relationNamed(node), node.GetSubLink(); {
	case name != nil:
		return &pg.Node{Node: &pg.Node_RangeVar{RangeVar: name}}
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		return &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: link.Subselect}}}
	case node.GetFuncCall() != nil:
		return pg.MakeSimpleRangeFunctionNode([]*pg.Node{pg.MakeListNode([]*pg.Node{node, {}})})
	}
	return nil
}

// portArgument picks a port's columns by name. After them come the rows' time, and that of their commit.
func (b binder) portArgument(port socket, node *pg.Node, superbox string) relation {
	misfit := func(code sqlerr.Code, format string, args ...any) relation {
		b.fail(sqlerr.New(code, "the argument for port %q of superbox %q "+format, append([]any{port.Name, superbox}, args...)...).At(locationOf(node)))
		return b.oneRow()
	}
	fromItem := fromItemFor(node)
	if fromItem == nil {
		return misfit(sqlerr.DatatypeMismatch, "must be a relation, a subquery or a superbox")
	}
	from := b.fromItem(fromItem, names{})
	in := b.close(from.joinSet)
	var ids []int
	var values []*expr.Expr
	pass := func(name string, value *expr.Expr) {
		ids, values = append(ids, b.newColumnFor(name, value)), append(values, value)
	}
	for _, c := range port.columns {
		switch matches := called(from.fields, c.Name); {
		case len(matches) == 0:
			return misfit(sqlerr.UndefinedColumn, "has no column %q", c.Name)
		case len(matches) > 1:
			return misfit(sqlerr.AmbiguousColumn, "has more than one column %q", c.Name)
		case !canCast(matches[0].value.Type, c.Type, builtin.Implicit):
			return misfit(sqlerr.DatatypeMismatch, "has column %q of type %s, not %s", c.Name, matches[0].value.Type, c.Type)
		default:
			pass(c.Name, b.coerce(unwritten(matches[0].value), c.Type))
		}
	}
	if committed := called(from.fields, catalog.CommitTimeName); len(committed) == 1 {
		pass(catalog.CommitTimeName, committed[0].value)
	}
	if time := b.defaultTime(in); time != graph.None && !slices.ContainsFunc(values, b.ref(time).Equal) {
		pass("", b.ref(time))
	}
	return b.mapTo(in, slices.Concat(ids, in.outer), slices.Concat(values, b.refs(in.outer)))
}
