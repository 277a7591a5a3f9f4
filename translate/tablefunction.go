package translate

import (
	"slices"

	"aurora-sql/internal/builtin"
	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// setForms has the forms of the set-returning functions.
var setForms = map[string][][]types.Kind{graph.Unnest: {{builtin.AnyArray}}, graph.GenerateSeries: seriesForms}

var seriesForms = [][]types.Kind{
	{types.Int4, types.Int4}, {types.Int8, types.Int8}, {types.Numeric, types.Numeric},
	{types.Int4, types.Int4, types.Int4}, {types.Int8, types.Int8, types.Int8}, {types.Numeric, types.Numeric, types.Numeric},
	{types.Timestamp, types.Timestamp, types.Interval}, {types.Timestamptz, types.Timestamptz, types.Interval},
}

// expansion adds the values of a set-returning function to each row or, without a function, the
// one value of its argument.
type expansion struct {
	function string
	args     []*expr.Expr
	ids      []int // of the value and, WITH ORDINALITY, of its number
}

func (e *expansion) valueType() types.Type {
	if e.function == graph.Unnest {
		return e.args[0].Type.Element().WithMod(-1)
	}
	return e.args[0].Type.WithMod(-1)
}

func (t *translator) expand(in relation, e *expansion) relation {
	if e.function == "" {
		return t.extend(t.provide(in, e.args...), e.ids, []*expr.Expr{e.args[0], bigint(1)}[:len(e.ids)])
	}
	c := t.compute(in, e.args)
	spec := &graph.Series{Function: e.function, Args: mapped(e.args, c.at), Keep: upTo(len(c.ids)), Ordinality: len(e.ids) > 1}
	return t.emit(spec, slices.Concat(c.ids, e.ids), c.times(), c.relation)
}

// setFunction reads a call of a set-returning function. It has no ids yet.
func (b binder) setFunction(name string, call *pg.FuncCall) *expansion {
	args := mapped(call.Args, b.bind)
	b.refuse(name == graph.Unnest && len(args) > 1, "unnest of several arrays", call.Location)
	if name == graph.Unnest && len(args) == 1 && args[0].Type.Kind == types.Unknown {
		b.fail(sqlerr.New(sqlerr.AmbiguousFunction, "function unnest(unknown) is not unique").At(call.Location).
			WithHint("Cast the argument to an array type, as in $1::bigint[]."))
	}
	forms, _ := split(setForms[name], func(form []types.Kind) bool { return len(form) == len(args) })
	chosen, err := builtin.Choose(name, forms, typesOf(args))
	if !b.check(err, call.Location) {
		return &expansion{args: []*expr.Expr{bigint(0)}}
	}
	wanted, _ := builtin.Instantiate(forms[chosen], types.Unknown, typesOf(args))
	values := b.coerceEach(args, wanted)
	if name == graph.GenerateSeries && len(values) == 2 {
		values = append(values, b.coerce(unwritten(expr.NewConst(train.Int(types.Int4, 1))), wanted[0]))
	}
	return &expansion{function: name, args: values}
}

// setCall notes a call of a set-returning function in a select list.
func (b binder) setCall(name string, call *pg.FuncCall) *expr.Expr {
	if b.allows&setFunctions == 0 {
		return b.invalid(sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.clause).At(call.Location))
	}
	e := b.in("the arguments of "+name, b.allows&^setFunctions).setFunction(name, call)
	if b.block.series == nil {
		e.ids, b.block.series = []int{b.newColumn(name, e.valueType())}, e
	}
	b.refuse(!slices.EqualFunc(e.args, b.block.series.args, (*expr.Expr).Equal), "a second set-returning function in a select list", call.Location)
	return b.ref(b.block.series.ids[0])
}

func (t *translator) calledInFrom(function *pg.RangeFunction) *pg.Node {
	call := function.Functions[0].GetList().Items[0]
	t.refuse(len(function.Functions) > 1, "ROWS FROM", locationOf(call))
	t.refuse(len(function.Coldeflist) > 0, "a column definition list", locationOf(call))
	return call
}

// tableFunction reads a function in FROM.
func (b binder) tableFunction(function *pg.RangeFunction) (*expansion, names) {
	node := b.calledInFrom(function)
	b = b.in("functions in FROM", subqueries)
	name, _ := b.outputName(node)
	var e *expansion
	if call := node.GetFuncCall(); call != nil && setForms[name] != nil {
		b.checkPlain(b.builtinName(call.Funcname, call.Location), call)
		e = b.setFunction(name, call)
	} else {
		e = &expansion{args: []*expr.Expr{b.bindTyped(node)}}
	}
	if function.Alias != nil {
		name = function.Alias.Aliasname
	}
	if e.ids = []int{b.newColumn(name, e.valueType())}; function.Ordinality {
		e.ids = append(e.ids, b.newColumn("ordinality", types.Int8.Type()))
	}
	return e, b.alias(item{name: name, fields: b.fieldsOf(e.ids)}, function.Alias)
}
