package rewrite

import (
	"reflect"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// call is an aggregate call whose inputs are expressions.
type call struct {
	graph.AggregateCall              // but for its columns
	args, order         []*expr.Expr // order has the value of each sort key
	filter              *expr.Expr   // or nil
}

func newCall(name string, result types.Type, filter *expr.Expr, args ...*expr.Expr) call {
	return call{AggregateCall: graph.AggregateCall{Name: name, Type: result}, args: args, filter: filter}
}

func (s *split) callOf(spec graph.AggregateCall) call {
	c := call{AggregateCall: spec, args: s.refs(lists.Pick(s.out, spec.Args))}
	for _, key := range spec.Order {
		c.order = append(c.order, s.input(key.Column))
	}
	if spec.Filter != graph.None {
		c.filter = s.input(spec.Filter)
	}
	return c
}

func (c call) inputs() []*expr.Expr { return slices.Concat(c.args, c.order, c.filter.Conjuncts()) }

// restated is a copy whose inputs are replaced.
func (c call) restated(with func(*expr.Expr) *expr.Expr) call {
	if c.args, c.order = lists.Map(c.args, with), lists.Map(c.order, with); c.filter != nil {
		c.filter = with(c.filter)
	}
	return c
}

// stage is the calls of an aggregate, and the Map before it.
type stage struct {
	inputs []*expr.Expr
	calls  []graph.AggregateCall
}

func (g *stage) column(e *expr.Expr) int {
	if !slices.ContainsFunc(g.inputs, e.Equal) {
		g.inputs = append(g.inputs, e)
	}
	return slices.IndexFunc(g.inputs, e.Equal)
}

// add gives the place of a call, which may be there already.
func (g *stage) add(c call) int {
	spec := c.AggregateCall
	spec.Args, spec.Order, spec.Filter = nil, slices.Clone(c.Order), graph.None
	for _, arg := range c.args {
		spec.Args = append(spec.Args, g.column(arg))
	}
	for i, value := range c.order {
		spec.Order[i].Column = g.column(value)
	}
	if c.filter != nil {
		spec.Filter = g.column(c.filter)
	}
	if at := slices.IndexFunc(g.calls, func(other graph.AggregateCall) bool { return reflect.DeepEqual(other, spec) }); at >= 0 {
		return at
	}
	g.calls = append(g.calls, spec)
	return len(g.calls) - 1
}

// partially adds a call over the stream to the partial aggregate, and gives its result.
func (s *split) partially(c call) *expr.Expr {
	at := s.partial.add(c.restated(s.tried))
	if at == len(s.callVars) {
		s.callVars = append(s.callVars, s.newVariable(graph.Column{Name: c.Name, Type: c.Type}))
	}
	inputs := slices.Concat(c.args, c.order)
	if c.filter != nil {
		inputs = append(inputs, c.filter)
	}
	return s.checked(s.ref(s.callVars[at]), inputs)
}

// finally adds a call over the joined partial groups to the final aggregate, and gives its result.
func (s *split) finally(c call) *expr.Expr {
	if s.fills {
		c.filter = expr.Conjoin(append(c.filter.Conjuncts(), isPositive(s.weight())))
	}
	return expr.NewColumn(len(s.finalKeys)+s.final.add(c), c.Type)
}

// weight is the number of rows for which a joined partial group stands.
func (s *split) weight() *expr.Expr {
	count := s.partially(newCall("count", bigint, nil))
	if s.pads {
		return expr.NewCoalesce(count, integer(1))
	}
	return count
}

// combineCalls gives the result of each call, over the columns of the final aggregate.
func (s *split) combineCalls(specs []graph.AggregateCall) (results []*expr.Expr) {
	s.repeats = !all(specs, func(spec graph.AggregateCall) bool { return s.combinerOf(s.callOf(spec)) != nil })
	if s.repeats {
		s.weight() // which repeat will need
	}
	for _, spec := range specs {
		c, combine := s.callOf(spec), s.evaluateLate
		if !s.repeats {
			combine = s.combinerOf(c)
		}
		results = append(results, combine(c))
	}
	return results
}

// combinerOf says how a call is computed from partial groups, or gives nil if it needs each row.
func (s *split) combinerOf(c call) func(call) *expr.Expr {
	isEarly := s.areEarly(c.args) && s.areEarly(c.order)
	switch {
	case c.Distinct:
		return s.evaluateLate
	case c.Fold != nil:
		return nil
	}
	switch c.Name {
	case "count", "regr_count":
		return s.combineCount
	case "sum", "avg":
		return s.combineSum
	case "min", "max", "bool_and", "bool_or", "every", "bit_and", "bit_or", "first", "last":
		if isEarly {
			return s.combineAlike
		}
		return s.evaluateLate
	case "approx_count_distinct":
		return s.evaluateLate
	case "bit_xor":
		if isEarly {
			return s.combineAlike
		}
	case "variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop":
		if isEarly {
			return s.combineSpread
		}
	}
	return nil
}

func (s *split) areEarly(variables []*expr.Expr) bool {
	return all(variables, func(e *expr.Expr) bool { return s.early[e.Index] != nil })
}

func (s *split) hoistAtEnd(e *expr.Expr) *expr.Expr { return s.hoist(e, s.pads) }

func (s *split) lateAtEnd(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return s.late(e, s.pads)
}

// splitFilter gives a call's FILTER as either that of the partial call or that of the final one.
func (s *split) splitFilter(c call) (early, late *expr.Expr) {
	if c.filter != nil && s.early[c.filter.Index] != nil {
		return s.early[c.filter.Index], nil
	}
	return nil, s.lateAtEnd(c.filter)
}

// evaluateLate leaves a call to the final aggregate, and so groups the stream by what it reads. That suits
// a call which ignores repeated rows.
func (s *split) evaluateLate(c call) *expr.Expr { return s.finally(c.restated(s.lateAtEnd)) }

// combineAlike applies a call to its own partial results, as in the least of the least.
func (s *split) combineAlike(c call) *expr.Expr {
	first, second := c, c
	first.args, first.order = lists.Map(c.args, s.hoistAtEnd), lists.Map(c.order, s.hoistAtEnd)
	first.filter, second.filter = s.splitFilter(c)
	second.args = []*expr.Expr{s.partially(first)}
	if c.Name != "first" && c.Name != "last" {
		second.order, second.Order = nil, nil
		return s.finally(second)
	}
	// The sort keys of the row that was picked. A NULL key is found as such by picking whether it is one.
	first.filter = expr.Conjoin(append(first.filter.Conjuncts(), isNotNull(first.args[0])))
	second.order = lists.Map(first.order, func(value *expr.Expr) *expr.Expr {
		picked := func(e *expr.Expr) *expr.Expr {
			pick := first
			pick.args, pick.Type = []*expr.Expr{e}, e.Type
			return s.partially(pick)
		}
		return expr.NewCase(picked(isNull(value)), null(value.Type), picked(value))
	})
	return s.finally(second)
}

func (s *split) combineCount(c call) *expr.Expr {
	early, late := s.splitFilter(c)
	var count *expr.Expr
	switch {
	case len(c.args) == 0 && early == nil:
		count = s.weight()
	case s.areEarly(c.args):
		count = s.partially(newCall(c.Name, bigint, early, lists.Map(c.args, s.hoistAtEnd)...))
	default:
		late = s.lateAtEnd(c.filter)
		count = expr.NewCase(expr.Conjoin(lists.Map(lists.Map(c.args, s.lateAtEnd), isNotNull)), s.weight(), null(bigint))
	}
	return expr.NewCoalesce(cast(s.total(count, late), bigint), integer(0))
}

// total is the sum of a value of the joined partial groups.
func (s *split) total(value, filter *expr.Expr) *expr.Expr {
	return s.finally(newCall("sum", sumType(value.Type), filter, value))
}

func sumType(t types.Type) types.Type {
	switch t.Kind {
	case types.Int2, types.Int4:
		return bigint
	case types.Int8:
		return numeric
	}
	return t.Type()
}

// subtotal is the sum of a joined partial group's values. Its count is computed only if it is wanted.
type subtotal struct {
	sum    *expr.Expr
	count  func() *expr.Expr
	filter *expr.Expr // the final call's
}

func (s *split) combineSum(c call) *expr.Expr {
	value := c.args[0]
	if c.Name == "avg" && value.Type.Kind == types.Float4 {
		value = cast(value, float8)
	}
	part := s.subtotalOf(c, value)
	sum := cast(s.total(part.sum, part.filter), c.Type)
	if c.Name == "sum" {
		return sum
	}
	// Where there are no values the sum is NULL, so nothing is divided by zero.
	return expr.NewCall("/", c.Type, sum, cast(s.total(part.count(), part.filter), factorType(c.Type)))
}

// factorType is the type of a number by which values of another type are multiplied or divided.
func factorType(t types.Type) types.Type {
	if t.Kind == types.Interval {
		return float8
	}
	return t
}

func (s *split) subtotalOf(c call, value *expr.Expr) subtotal {
	earlyFilter, lateFilter := s.splitFilter(c)
	if early := s.hoistAtEnd(value); early != nil {
		count := func() *expr.Expr { return s.partially(newCall("count", bigint, earlyFilter, early)) }
		return subtotal{s.partialSum(early, earlyFilter), count, lateFilter}
	}
	if early, late := s.factors(value); early != nil {
		count := func() *expr.Expr {
			return expr.NewCase(isNotNull(late), s.partially(newCall("count", bigint, earlyFilter, early)), null(bigint))
		}
		return subtotal{s.partialProduct(early, late, earlyFilter), count, lateFilter}
	}
	if value = s.lateAtEnd(value); value.Type.IsInteger() {
		value = cast(value, numeric)
	}
	t := value.Type.Type()
	count := func() *expr.Expr { return expr.NewCase(isNotNull(value), s.weight(), null(bigint)) }
	return subtotal{expr.NewCall("*", t, value, cast(s.weight(), factorType(t))), count, s.lateAtEnd(c.filter)}
}

// overflows has an expression of each kind that fails as a sum does when it grows too large.
var overflows = map[types.Kind]*expr.Expr{
	types.Float4:   twice(literal("3e38", types.Float4)),
	types.Float8:   twice(literal("1e308", types.Float8)),
	types.Interval: twice(literal("2147483647 days", types.Interval)),
	types.Numeric:  literal("1e131072", types.Numeric),
}

func twice(e *expr.Expr) *expr.Expr { return expr.NewCall("+", e.Type, e, e) }

// partialSum adds up an early value. If that overflows, it fails only once the group has been joined.
func (s *split) partialSum(value, filter *expr.Expr) *expr.Expr {
	c, overflow := newCall("sum", sumType(value.Type), filter, value), overflows[value.Type.Kind]
	if c.NullOnOverflow = overflow != nil; overflow == nil {
		return s.partially(c)
	}
	return s.unlessOverflowed(s.partially(c), s.partially(newCall("count", bigint, filter, value)))
}

func (s *split) unlessOverflowed(result, count *expr.Expr) *expr.Expr {
	return expr.NewCoalesce(result, expr.NewCase(isPositive(count), overflows[result.Type.Kind], null(result.Type)))
}

// factors takes a product apart, as in sum(amount * rate): the early factors can be added up before the late
// ones are known. It gives nil for integers, since each row's product would have to be checked for overflow.
func (s *split) factors(value *expr.Expr) (early, late *expr.Expr) {
	product := s.computed[value.Index]
	if value.Op != expr.Column || product == nil || s.pads || product.Type != numeric && product.Type != float8 {
		return nil, nil
	}
	var earlyCalls, lates []*expr.Expr
	for open := []*expr.Expr{product}; len(open) > 0; open = open[1:] {
		e := open[0]
		switch hoisted := s.hoistAtEnd(e); {
		case hoisted != nil && len(hoisted.Columns()) > 0:
			earlyCalls = append(earlyCalls, hoisted)
		case e.Op == expr.Call && e.Name == "*" && all(e.Args, func(arg *expr.Expr) bool { return arg.Type.Kind == e.Type.Kind }):
			open = append(open, e.Args...)
		default:
			lates = append(lates, e)
		}
	}
	if len(earlyCalls) == 0 || len(lates) == 0 || !s.Admits(multiply(earlyCalls), s.box.Barrier) {
		return nil, nil
	}
	return multiply(earlyCalls), s.lateAtEnd(multiply(lates))
}

func multiply(factors []*expr.Expr) *expr.Expr {
	product := factors[0]
	for _, factor := range factors[1:] {
		product = expr.NewCall("*", product.Type.Type(), product, factor)
	}
	return product
}

// partialProduct is the sum of early * late over a partial group. If late is infinite, that depends on the
// signs of the early values and not on their sum.
func (s *split) partialProduct(early, late, filter *expr.Expr) *expr.Expr {
	t := early.Type.Type()
	times := func(e *expr.Expr) *expr.Expr { return expr.NewCall("*", t, e, late) }
	extreme := func(name string) *expr.Expr { return times(s.partially(newCall(name, t, filter, early))) }
	isFinite := expr.NewCall("=", types.Bool.Type(), expr.NewCall("-", t, late, late), literal("0", t.Kind))
	return expr.NewCase(isFinite, times(s.partialSum(early, filter)), expr.NewCall("+", t, extreme("min"), extreme("max")))
}

// combineSpread merges the variances of the partial groups.
func (s *split) combineSpread(c call) *expr.Expr {
	early, late := s.splitFilter(c)
	value := cast(s.hoistAtEnd(c.args[0]), c.Type)
	count := s.partially(newCall("count", bigint, early, value))
	var squares *expr.Expr
	if c.Type.Kind == types.Numeric {
		squares = s.partialSum(expr.NewCall("*", numeric, value, value), early)
	} else {
		variance := newCall("var_pop", float8, early, value)
		variance.NullOnOverflow = true
		squares = s.unlessOverflowed(s.partially(variance), count)
	}
	merged := newCall(c.Name, c.Type, late, count, s.partialSum(value, early), squares)
	merged.Merges = true
	return s.finally(merged)
}

// repeat sends each joined partial group once for each of its rows.
func (s *split) repeat(rows arc) arc {
	rows, args := s.compute(s.box, rows, []*expr.Expr{integer(1), s.weight()})
	series := &graph.Series{
		Calls: []graph.SeriesCall{{Function: builtin.GenerateSeries, Args: args, Columns: []string{""}}},
		Keep:  lists.Range(0, len(rows.vars)), KeepsAll: s.fills,
	}
	return s.emit(s.box, series, slices.Concat(rows.vars, s.newVariables(graph.Column{Type: bigint})), rows.Port)
}
