package collect

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// hypothetical reads a call such as rank(x) WITHIN GROUP (ORDER BY y), as arithmetic on counts of the rows that would come before x.
func (k *Collector) hypothetical(b bind.Binder, name string, node *pg.FuncCall) *expr.Expr {
	row, order := lists.Map(node.Args, b.Bind), b.Order(node.AggOrder, b.BindTyped)
	if len(row) != len(order) {
		return k.report.Invalid(sqlerr.New(sqlerr.UndefinedFunction, "%s needs one argument for each term of WITHIN GROUP", name).At(node.Location))
	}
	k.report.Refuse(name == "dense_rank" && len(order) > 1, "dense_rank with several terms in WITHIN GROUP", node.Location)
	apply := k.typer.Apply
	var direct, filters []*expr.Expr
	var cases []*expr.Expr // the first term in which the rows differ says which comes first
	for i, term := range order {
		pair, _ := k.typer.Unify("WITHIN GROUP", scalar.Synthetic(term.Value), row[i])
		k.report.Refuse(slices.ContainsFunc(pair, scalar.IsVolatile), "a volatile argument of "+name, node.Location)
		op, ifNull := "<", scalar.IsNull(pair[1])
		if term.Descending {
			op = ">"
		}
		if term.NullsFirst {
			ifNull = scalar.IsNull(pair[0])
		}
		direct, cases = append(direct, pair[1]), append(cases, expr.NewTest(expr.IsDistinct, pair...), expr.NewCoalesce(apply(op, pair...), ifNull))
	}
	if node.AggFilter != nil {
		filters = append(filters, b.Filter(node.AggFilter))
	}
	count := func(distinct []*expr.Expr, conditions ...*expr.Expr) *expr.Expr {
		filter := expr.Conjoin(lists.Map(slices.Concat(filters, conditions), k.report.Reuse))
		return k.add(&rel.Call{Name: "count", Args: distinct, Distinct: distinct != nil, Filter: filter, Direct: direct, Location: node.Location}, types.Int8.Type())
	}
	precedes := &expr.Expr{Op: expr.Case, Type: types.Bool.Type(), Args: append(cases, scalar.Bool(name == "cume_dist"))}
	ratio := func(part, whole *expr.Expr) *expr.Expr {
		return apply("/", k.typer.Coerce(scalar.Synthetic(part), types.Float8.Type()), whole)
	}
	switch one := scalar.Bigint(1); name {
	case "rank":
		return apply("+", count(nil, precedes), one)
	case "dense_rank": // count(DISTINCT …) leaves out NULL, which is one more value
		nulls := expr.NewCase(apply(">", count(nil, precedes, scalar.IsNull(order[0].Value)), scalar.Bigint(0)), scalar.Bigint(2), one)
		return apply("+", count(order.Values(), precedes), nulls)
	case "percent_rank":
		return ratio(count(nil, precedes), k.typer.Call("greatest", count(nil), one))
	default:
		return ratio(apply("+", count(nil, precedes), one), apply("+", count(nil), one))
	}
}
