package collect

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// Aggregate implements bind.Collector.
func (k *Collector) Aggregate(b bind.Binder, name string, node *pg.FuncCall) *expr.Expr {
	// A nested aggregate is let through here, and refused by add with PostgreSQL's message.
	b = b.Within(k.input.Scope).In("the arguments of an aggregate", bind.AllowSubqueries|bind.AllowAggregates|bind.InAggregate)
	if bind.WindowFunctions[name] != nil {
		return k.hypothetical(b, name, node)
	}
	c, result := k.readAggregate(b, name, node)
	value := k.add(c, result)
	if len(c.Direct) == 0 || c.Direct[0].Type.Kind != types.Float8 {
		return value
	}
	// A percentile over no rows has never seen its fraction, which must be valid all the same.
	isValid := expr.NewCall(builtin.ValidFraction, types.Bool.Type(), k.report.Reuse(c.Direct[0]))
	return expr.NewCoalesce(value, expr.NewCase(isValid, scalar.Null(result), scalar.Null(result)))
}

// add gives an aggregate to the SELECT or the RESAMPLE JOIN that computes it, and gives the column of its result.
func (k *Collector) add(c *rel.Call, result types.Type) *expr.Expr {
	var reads []int
	for _, e := range c.Inputs() {
		reads = lists.Union(reads, k.columns.Dependencies(e))
	}
	calls := &k.Calls.Aggregates
	if at := slices.IndexFunc(*calls, func(nested *rel.Call) bool { return slices.Contains(reads, nested.ID) }); at >= 0 {
		k.report.Fail(sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot be nested").At((*calls)[at].Location))
	}
	if join := k.resampleOf(c, reads); join != nil {
		calls = &join.Calls
	} else if len(reads) > 0 && !slices.ContainsFunc(reads, k.input.Owns) {
		k.report.Fail(sqlerr.Unsupported("an aggregate that reads only columns of an enclosing query").At(c.Location))
	}
	k.report.Charge(len(*calls))
	if at := slices.IndexFunc(*calls, c.Equal); at >= 0 && !slices.ContainsFunc(c.Inputs(), scalar.IsVolatile) {
		return k.resultOf(c, (*calls)[at].ID)
	}
	c.ID, *calls = k.columns.New(c.Name, result), append(*calls, c)
	return k.resultOf(c, c.ID)
}

// resultOf reads the column that has the result of a call. Calls that differ only in collation share one.
func (k *Collector) resultOf(c *rel.Call, id int) *expr.Expr {
	result := k.columns.Ref(id)
	return scalar.KeepingCollation(expr.NewCall(c.Name, result.Type, c.Args...), result)
}

// resampleOf finds the RESAMPLE JOIN that an aggregate belongs to, given the columns that it reads, or gives nil.
func (k *Collector) resampleOf(c *rel.Call, reads []int) *grouping.ResampleJoin {
	resamples := k.input.Resamples
	for _, join := range resamples {
		if slices.ContainsFunc(reads, join.Right.Has) {
			k.report.Refuse(slices.ContainsFunc(reads, func(id int) bool { return k.columns.At(id).IsResampled && !join.Right.Has(id) }),
				"an aggregate over the right sides of two RESAMPLE JOINs", c.Location)
			return join
		}
	}
	if len(reads) > 0 || len(resamples) == 0 || k.input.IsGrouped {
		return nil
	}
	if len(resamples) > 1 {
		k.report.Fail(sqlerr.New(sqlerr.GroupingError, "it is not clear which RESAMPLE JOIN %s belongs to", c.Name).
			At(c.Location).WithHint("Give it a column of that join's right side."))
	}
	return resamples[0]
}

// readAggregate reads a call, with or without OVER, and gives the type of its result. The call has no id yet.
func (k *Collector) readAggregate(b bind.Binder, name string, node *pg.FuncCall) (*rel.Call, types.Type) {
	c := &rel.Call{Name: name, Distinct: node.AggDistinct, Location: node.Location}
	args := b.Arguments(name, node.Args)
	if c.Distinct {
		for _, arg := range args {
			k.typer.NeedEquality(arg.Type, arg.Location)
		}
	}
	if c.Order = b.Order(node.AggOrder, b.BindTyped); node.AggWithinGroup {
		args = append(args, lists.Map(c.Order.Values(), scalar.Synthetic)...)
	}
	if node.AggFilter != nil {
		c.Filter = b.Filter(node.AggFilter)
	}
	chosen, ok := k.routines.ResolveAggregate(b, node, scalar.TypesOf(args))
	if !ok {
		return c, types.Text.Type()
	}
	c.Routine, c.Fold = chosen.Routine, chosen.Fold
	if k.checkForm(c, node, args); c.Routine != nil {
		c.Name = c.Routine.Routine.Name // and not the one by which a stored text knows it
	}
	if c.Args = k.typer.CoerceEach(args, chosen.Args); node.AggWithinGroup {
		k.splitDirectArguments(c)
	}
	for i, term := range c.Order {
		isArgument := func(arg *expr.Expr) bool { return arg.Uncast().Equal(term.Value.Uncast()) }
		if c.Distinct && !slices.ContainsFunc(c.Args, isArgument) {
			k.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").
				At(syntax.Location(node.AggOrder[i].GetSortBy().Node)))
		}
	}
	if c.Fold != nil && len(c.Args) == 0 {
		c.Args = []*expr.Expr{scalar.Bool(true)} // a fold counts its rows by their arguments
	}
	if c.Fold == nil && strings.HasPrefix(name, "json") {
		k.adaptToJSON(c)
	}
	return c, chosen.Result
}

// checkForm checks that a call is written as its aggregate has to be.
func (k *Collector) checkForm(c *rel.Call, node *pg.FuncCall, args []scalar.Operand) {
	switch name := c.Name; {
	case aggregate.IsOrderedSet(name) && !node.AggWithinGroup:
		k.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name).At(node.Location))
	case node.AggWithinGroup && !aggregate.IsOrderedSet(name):
		k.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name).At(node.Location))
	case name == "approx_percentile" && c.Fold == nil && (!scalar.ReadsNoColumn(args[1].Expr) || scalar.IsVolatile(args[1].Expr)):
		k.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "the fraction of approx_percentile must be the same for all rows").At(args[1].Location))
	case len(args) == 0 && !node.AggStar:
		k.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name).At(node.Location))
	}
}

// splitDirectArguments finishes a call with WITHIN GROUP. Its last argument is what that sorts, and the others are direct.
func (k *Collector) splitDirectArguments(c *rel.Call) {
	if len(c.Order) != 1 {
		k.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "%s takes one expression in WITHIN GROUP", c.Name).At(c.Location))
		return
	}
	c.Order[0].Value, c.Direct = c.Args[len(c.Args)-1], c.Args[:len(c.Args)-1]
	k.report.Refuse(slices.ContainsFunc(c.Direct, scalar.IsVolatile), "a volatile direct argument of an ordered-set aggregate", c.Location)
}

// adaptToJSON does for json_agg and its like what the aggregate cannot do itself. It has no session whose
// settings say how to show a value, and the typer has to know where labels and the names of fields are shown.
func (k *Collector) adaptToJSON(c *rel.Call) {
	needsSession := func(arg *expr.Expr) bool {
		return builtin.IsZoned(arg.Type) || arg.Type.Element().Kind == types.Record || arg.Type.IsNamed() || k.typer.Env().Style.Affects(arg.Type)
	}
	if c.Name == "json_agg" && c.Args[0].Type.HasMembers() && needsSession(c.Args[0]) {
		c.Name = aggregate.JSONRowsName // which gives each element a line
	}
	if slices.ContainsFunc(c.Args, needsSession) && c.Distinct { // DISTINCT sorts by the values, not by their JSON
		c.Order = append(c.Order, lists.Map(c.Args, func(arg *expr.Expr) scalar.SortTerm { return scalar.SortTerm{Value: k.report.Reuse(arg)} })...)
	}
	for i, arg := range c.Args {
		if !needsSession(arg) {
			continue
		}
		if c.Args[i] = k.typer.Call("to_json", arg); i < len(c.Args)-1 && !arg.Type.HasMembers() { // the key of an object is text
			c.Args[i] = k.typer.Apply("#>>", c.Args[i], expr.NewConst(train.Value{Type: types.Text.Array().Type()}))
		}
	}
}
