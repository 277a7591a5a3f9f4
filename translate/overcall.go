package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// overCall is a call with OVER.
type overCall struct {
	*call
	partition []*expr.Expr
	ordering  []sortTerm
	frame     graph.Frame
	offset    int64  // as in graph.OverCall
	standsFor string // the clause that it was made for, if it was not written
}

// windowArities has the forms of the functions that are not aggregates.
var windowArities = map[string][][]types.Kind{
	"row_number": {{}}, "rank": {{}}, "dense_rank": {{}}, "percent_rank": {{}}, "cume_dist": {{}},
	"ntile":       {{types.Int4}},
	"first_value": {{builtin.AnyKind}}, "last_value": {{builtin.AnyKind}},
	"nth_value": {{builtin.AnyKind, types.Int4}},
	"lag":       neighbourForms, "lead": neighbourForms,
}

var neighbourForms = [][]types.Kind{{builtin.AnyKind}, {builtin.AnyKind, types.Int4}, {builtin.AnyKind, types.Int4, builtin.AnyKind}}

// windowCall notes a call for its SELECT to compute, and gives the column that will hold it.
func (b binder) windowCall(name string, node *pg.FuncCall) *expr.Expr {
	if b.allows&windowFunctions == 0 {
		code := sqlerr.WindowingError
		if b.allows&resampledColumns != 0 {
			code = sqlerr.GroupingError
		}
		return b.invalid(sqlerr.New(code, "window functions are not allowed in %s", b.clause).At(node.Location))
	}
	b.refuse(node.AggWithinGroup, "OVER with WITHIN GROUP", node.Location)
	b.refuse(node.AggDistinct, "DISTINCT in a window function", node.Location)
	b.refuse(len(node.AggOrder) > 0, "ORDER BY in the arguments of a window function", node.Location)
	b = b.in("the arguments of a window function", subqueries|aggregates)
	c := b.windowOf(node.Over)
	var result types.Type
	if windowArities[name] == nil {
		c.call, result = b.resolveAggregate(name, node)
	} else if result = b.resolveWindowFunction(c, name, node); c.call == nil {
		return null(result)
	}
	b.spend(len(b.block.overs))
	if at := slices.IndexFunc(b.block.overs, c.equal); at >= 0 {
		return b.ref(b.block.overs[at].id)
	}
	c.id, b.block.overs = b.newColumn(name, result), append(b.block.overs, c)
	return b.ref(c.id)
}

// resolveWindowFunction fills in the call, unless its result is NULL for every row.
func (b binder) resolveWindowFunction(c *overCall, name string, node *pg.FuncCall) types.Type {
	b.refuse(node.AggFilter != nil, "FILTER on a window function that is not an aggregate", node.Location)
	args := mapped(node.Args, b.bind)
	forms, _ := lists.Partition(windowArities[name], func(form []types.Kind) bool { return len(form) == len(args) })
	if _, err := builtin.Choose(name, forms, typesOf(args)); !b.check(err, node.Location) {
		return types.Text.Type()
	}
	offset, isNull := slices.Index(forms[0], types.Int4), false
	if c.offset = 1; offset >= 0 {
		e := b.coerce(args[offset], types.Int4.Type())
		b.refuse(!namesNoColumn(e), "an offset of "+name+" that is not constant", args[offset].location)
		value := b.constantOf(e, node.Args[offset], "offset")
		c.offset, isNull, args = value.Int, value.Null, slices.Delete(args, offset, offset+1)
	}
	var values []*expr.Expr
	result := types.Int8.Type()
	switch {
	case len(args) > 0:
		values, result = b.unify(name, args)
	case name == "ntile":
		result = types.Int4.Type()
	case name == "percent_rank" || name == "cume_dist":
		result = types.Float8.Type()
	}
	if !isNull {
		c.call = &call{name: name, args: values, location: node.Location}
	}
	return result.WithMod(-1)
}

func (c *overCall) sameWindow(other *overCall) bool {
	return slices.EqualFunc(c.partition, other.partition, (*expr.Expr).Equal) && slices.EqualFunc(c.ordering, other.ordering, sortTerm.equal)
}

func (c *overCall) equal(other *overCall) bool {
	same := func(a, b graph.FrameBound) bool { return a.Kind == b.Kind && a.Offset.Identical(b.Offset) }
	return c.call.equal(other.call) && c.sameWindow(other) && c.offset == other.offset &&
		c.frame.Unit == other.frame.Unit && same(c.frame.Start, other.frame.Start) && same(c.frame.End, other.frame.End)
}

// restate replaces each expression that the call reads.
func (c *overCall) restate(with func(*expr.Expr) *expr.Expr) {
	c.args, c.partition = mapped(c.args, with), mapped(c.partition, with)
	c.ordering = restated(c.ordering, with)
	if c.filter != nil {
		c.filter = with(c.filter)
	}
}

func restated(terms []sortTerm, with func(*expr.Expr) *expr.Expr) []sortTerm {
	return mapped(terms, func(term sortTerm) sortTerm {
		term.value = with(term.value)
		return term
	})
}
