package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// hypotheticals are the window functions that, with WITHIN GROUP, rank a row that is not in the group.
var hypotheticals = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// hypothetical reads such a call as arithmetic on counts of the rows that would come before that one.
func (b binder) hypothetical(name string, node *pg.FuncCall) *expr.Expr {
	row, order := mapped(node.Args, b.bind), b.sortTerms(node.AggOrder, b.bindTyped)
	if len(row) != len(order) {
		return b.invalid(sqlerr.New(sqlerr.UndefinedFunction, "%s needs one argument for each term of WITHIN GROUP", name).At(node.Location))
	}
	b.refuse(name == "dense_rank" && len(order) > 1, "dense_rank with several terms in WITHIN GROUP", node.Location)
	var direct, filters []*expr.Expr
	var cases []*expr.Expr // the first term in which the rows differ says which comes first
	for i, term := range order {
		pair, _ := b.unify("WITHIN GROUP", []operand{unwritten(term.value), row[i]})
		b.refuse(slices.ContainsFunc(pair, isVolatile), "a volatile argument of "+name, node.Location)
		op, isFirst := "<", isNull(pair[1])
		if term.descending {
			op = ">"
		}
		if term.nullsFirst {
			isFirst = isNull(pair[0])
		}
		direct, cases = append(direct, pair[1]), append(cases, expr.NewTest(expr.IsDistinct, pair...), expr.NewCoalesce(b.apply(op, pair...), isFirst))
	}
	if node.AggFilter != nil {
		filters = append(filters, b.demand(b.in("FILTER", b.allows&^aggregates).bind(node.AggFilter), types.Bool, "FILTER"))
	}
	count := func(of []*expr.Expr, conditions ...*expr.Expr) *expr.Expr {
		filter := expr.Conjoin(mapped(slices.Concat(filters, conditions), b.reuse))
		return b.noteCall(&call{name: "count", args: of, distinct: of != nil, filter: filter, direct: direct, location: node.Location}, types.Int8.Type())
	}
	precedes := &expr.Expr{Op: expr.Case, Type: types.Bool.Type(), Args: append(cases, boolean(name == "cume_dist"))}
	ratio := func(part, whole *expr.Expr) *expr.Expr {
		return b.apply("/", b.coerce(unwritten(part), types.Float8.Type()), whole)
	}
	switch one := bigint(1); name {
	case "rank":
		return b.apply("+", count(nil, precedes), one)
	case "dense_rank":
		nulls := expr.NewCase(b.apply(">", count(nil, precedes, isNull(order[0].value)), bigint(0)), bigint(2), one)
		return b.apply("+", count(sortExprs(order), precedes), nulls)
	case "percent_rank":
		return ratio(count(nil, precedes), b.function("greatest", nowhere, unwritten(count(nil)), unwritten(one)))
	default:
		return ratio(b.apply("+", count(nil, precedes), one), b.apply("+", count(nil), one))
	}
}
