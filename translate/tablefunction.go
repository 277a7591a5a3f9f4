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

const seriesName = "generate_series"

var seriesForms = [][]types.Kind{
	{types.Int4, types.Int4}, {types.Int8, types.Int8}, {types.Numeric, types.Numeric},
	{types.Int4, types.Int4, types.Int4}, {types.Int8, types.Int8, types.Int8}, {types.Numeric, types.Numeric, types.Numeric},
	{types.Timestamp, types.Timestamp, types.Interval}, {types.Timestamptz, types.Timestamptz, types.Interval},
}

// expansion adds the column id to each row: the values of generate_series for three arguments, or
// the one value of one.
type expansion struct {
	id   int
	args []*expr.Expr
}

func (t *translator) expand(in relation, e *expansion) relation {
	if len(e.args) == 1 {
		return t.extend(t.provide(in, e.args...), []int{e.id}, e.args)
	}
	c := t.compute(in, e.args)
	spec := &graph.Series{Start: c.at(e.args[0]), Stop: c.at(e.args[1]), Step: c.at(e.args[2])}
	return t.emit(spec, append(slices.Clip(c.ids), e.id), c.times(), c.relation)
}

func (b binder) seriesArguments(call *pg.FuncCall) []*expr.Expr {
	args := mapped(call.Args, b.bind)
	forms, _ := split(seriesForms, func(form []types.Kind) bool { return len(form) == len(args) })
	chosen, err := builtin.Choose(seriesName, forms, typesOf(args))
	if !b.check(err, call.Location) {
		return []*expr.Expr{bigint(0)}
	}
	values := b.coerceEach(args, mapped(forms[chosen], types.Kind.Type))
	if len(values) == 2 {
		values = append(values, b.coerce(unwritten(expr.NewConst(train.Int(types.Int4, 1))), forms[chosen][0].Type()))
	}
	return values
}

// setCall notes a call of generate_series in a select list.
func (b binder) setCall(call *pg.FuncCall) *expr.Expr {
	if b.allows&setFunctions == 0 {
		return b.invalid(sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.clause).At(call.Location))
	}
	args := b.in("the arguments of "+seriesName, b.allows&^setFunctions).seriesArguments(call)
	if b.block.series == nil {
		b.block.series = &expansion{b.newColumn(seriesName, args[0].Type.WithMod(-1)), args}
	}
	b.refuse(!slices.EqualFunc(args, b.block.series.args, (*expr.Expr).Equal), "a second set-returning function in a select list", call.Location)
	return b.ref(b.block.series.id)
}

func (t *translator) calledInFrom(function *pg.RangeFunction) *pg.Node {
	call := function.Functions[0].GetList().Items[0]
	t.refuse(len(function.Functions) > 1, "ROWS FROM", locationOf(call))
	t.refuse(function.Ordinality, "WITH ORDINALITY", locationOf(call))
	t.refuse(len(function.Coldeflist) > 0, "a column definition list", locationOf(call))
	return call
}

// tableFunction reads a function in FROM.
func (b binder) tableFunction(function *pg.RangeFunction) (*expansion, names) {
	node := b.calledInFrom(function)
	b = b.in("functions in FROM", subqueries)
	name, _ := b.outputName(node)
	e := &expansion{}
	if call := node.GetFuncCall(); call != nil && name == seriesName {
		b.checkPlain(b.builtinName(call.Funcname, call.Location), call)
		e.args = b.seriesArguments(call)
	} else {
		e.args = []*expr.Expr{b.bindTyped(node)}
	}
	if function.Alias != nil {
		name = function.Alias.Aliasname
	}
	e.id = b.newColumn(name, e.args[0].Type.WithMod(-1))
	return e, b.alias(item{name: name, fields: b.fieldsOf([]int{e.id})}, function.Alias)
}
