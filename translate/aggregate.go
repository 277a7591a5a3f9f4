package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// aggregateCall notes a call for its SELECT to compute, and gives the column that will hold it.
func (b binder) aggregateCall(name string, node *pg.FuncCall) *expr.Expr {
	if b.allows&aggregates == 0 {
		return b.invalid(sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in %s", b.clause).At(node.Location))
	}
	inside := b.within(b.block.rowScope).in("the arguments of an aggregate", subqueries|aggregates|resampledColumns)
	if windowArities[name] != nil {
		return inside.hypothetical(name, node)
	}
	c, result := inside.resolveAggregate(name, node)
	value := b.noteCall(c, result)
	if len(c.direct) == 0 || c.direct[0].Type.Kind != types.Float8 {
		return value
	}
	// A percentile that has no rows has never seen its fraction, which must be valid all the same.
	return expr.NewCoalesce(value, expr.NewCase(expr.NewCall(builtin.ValidFraction, types.Bool.Type(), b.reuse(c.direct[0])), null(result), null(result)))
}

func (b binder) noteCall(c *call, result types.Type) *expr.Expr {
	var reads []int
	for _, e := range c.inputs() {
		reads = merged(reads, b.dependencies(e))
	}
	if at := slices.IndexFunc(b.block.calls, func(nested *call) bool { return slices.Contains(reads, nested.id) }); at >= 0 {
		b.fail(sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot be nested").At(b.block.calls[at].location))
	}
	calls := &b.block.calls
	if join := b.resamplingOf(c, reads); join != nil {
		calls = &join.calls
	} else if len(reads) > 0 && !slices.ContainsFunc(reads, b.block.owns) {
		b.fail(sqlerr.Unsupported("an aggregate that reads only columns of an enclosing query").At(c.location))
	}
	b.spend(len(*calls))
	if at := slices.IndexFunc(*calls, c.equal); at >= 0 && !slices.ContainsFunc(c.inputs(), isVolatile) {
		return b.ref((*calls)[at].id)
	}
	c.id, *calls = b.newColumn(c.name, result), append(*calls, c)
	return b.ref(c.id)
}

// resolveAggregate reads a call, with or without OVER. It has no id yet.
func (b binder) resolveAggregate(name string, node *pg.FuncCall) (*call, types.Type) {
	c := &call{name: name, distinct: node.AggDistinct, location: node.Location}
	args := mapped(node.Args, b.argumentBinder(name))
	for _, arg := range args {
		b.refuse(c.distinct && isJSONRow(arg.Expr), "DISTINCT on whole rows in an aggregate", arg.location)
		if c.distinct {
			b.needEquality(arg.Type, "equality", arg.location)
		}
	}
	c.order = b.sortTerms(node.AggOrder, b.bindTyped)
	if node.AggWithinGroup {
		args = append(args, mapped(sortExprs(c.order), unwritten)...)
	}
	if node.AggFilter != nil {
		c.filter = b.demand(b.in("FILTER", b.allows&^aggregates).bind(node.AggFilter), types.Bool, "FILTER")
	}
	signature, err := b.aggregateSignature(c, node, typesOf(args))
	switch {
	case !b.check(err, node.Location):
		return c, types.Text.Type()
	case aggregate.IsOrderedSet(name) && !node.AggWithinGroup:
		b.fail(sqlerr.New(sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name).At(node.Location))
	case node.AggWithinGroup && !aggregate.IsOrderedSet(name):
		b.fail(sqlerr.New(sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name).At(node.Location))
	case name == "approx_percentile" && c.fold == nil && (!namesNoColumn(args[1].Expr) || isVolatile(args[1].Expr)):
		b.fail(sqlerr.New(sqlerr.InvalidColumnReference, "the fraction of approx_percentile must be the same for all rows").At(args[1].location))
	case len(args) == 0 && !node.AggStar:
		b.fail(sqlerr.New(sqlerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name).At(node.Location))
	}
	if c.args = b.coerceEach(args, signature.Args); node.AggWithinGroup {
		b.orderedSet(c, node)
	}
	for i, term := range c.order {
		isArgument := func(arg *expr.Expr) bool { return arg.Uncast().Equal(term.value.Uncast()) }
		if c.distinct && !slices.ContainsFunc(c.args, isArgument) {
			b.fail(sqlerr.New(sqlerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").
				At(locationOf(node.AggOrder[i].GetSortBy().Node)))
		}
	}
	if c.fold != nil && len(c.args) == 0 {
		c.args = []*expr.Expr{boolean(true)} // a fold counts its rows by their arguments
	}
	b.adaptJSONAggregate(c)
	return c, signature.Result
}

// orderedSet finishes a call with WITHIN GROUP, whose last argument is what that sorts.
func (t *translator) orderedSet(c *call, node *pg.FuncCall) {
	if len(c.order) != 1 {
		t.fail(sqlerr.New(sqlerr.UndefinedFunction, "%s takes one expression in WITHIN GROUP", c.name).At(node.Location))
		return
	}
	c.order[0].value, c.direct = c.args[len(c.args)-1], c.args[:len(c.args)-1]
	t.refuse(slices.ContainsFunc(c.direct, isVolatile), "a volatile direct argument of an ordered-set aggregate", node.Location)
}
