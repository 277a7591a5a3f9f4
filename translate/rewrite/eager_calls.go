package rewrite

import (
	"reflect"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// call is an aggregate call whose inputs are expressions.
type call struct {
	graph.AggregateCall              // its column numbers are not used
	args, order         []*expr.Expr // order has the value of each sort key
	filter              *expr.Expr   // or nil
}

func newCall(name string, result types.Type, filter *expr.Expr, args ...*expr.Expr) call {
	return call{AggregateCall: graph.AggregateCall{Name: name, Type: result}, args: args, filter: filter}
}

func (s *eagerPlan) callOf(spec graph.AggregateCall) call {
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

// mapInputs returns a copy of the call with a function applied to each input.
func (c call) mapInputs(with func(*expr.Expr) *expr.Expr) call {
	if c.args, c.order = lists.Map(c.args, with), lists.Map(c.order, with); c.filter != nil {
		c.filter = with(c.filter)
	}
	return c
}

// aggregateBuilder collects the calls of an aggregate, and the expressions of the Map that computes their inputs.
type aggregateBuilder struct {
	inputs []*expr.Expr
	calls  []graph.AggregateCall
}

func (g *aggregateBuilder) column(e *expr.Expr) int {
	if !slices.ContainsFunc(g.inputs, e.Equal) {
		g.inputs = append(g.inputs, e)
	}
	return slices.IndexFunc(g.inputs, e.Equal)
}

// add adds a call, unless an equal one is there already, and returns its index.
func (g *aggregateBuilder) add(c call) int {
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

// addPartial adds a call over the stream to the partial aggregate, and returns an expression for its result.
func (s *eagerPlan) addPartial(c call) *expr.Expr {
	at := s.partial.add(c.mapInputs(s.nullOnError))
	if at == len(s.callVars) {
		s.callVars = append(s.callVars, s.newVariable(graph.Column{Name: c.Name, Type: c.Type}))
	}
	inputs := slices.Concat(c.args, c.order)
	if c.filter != nil {
		inputs = append(inputs, c.filter)
	}
	return s.checked(s.ref(s.callVars[at]), inputs)
}

// addFinal adds a call over the joined partial groups to the final aggregate, and returns an expression for its result.
func (s *eagerPlan) addFinal(c call) *expr.Expr {
	if s.hasFill {
		c.filter = expr.Conjoin(append(c.filter.Conjuncts(), isPositive(s.groupSize())))
	}
	return expr.NewColumn(len(s.finalKeys)+s.final.add(c), c.Type)
}

// groupSize is the number of stream rows that a joined partial group stands for. A row that an outer join has padded
// with NULLs counts as one.
func (s *eagerPlan) groupSize() *expr.Expr {
	count := s.addPartial(newCall("count", bigint, nil))
	if s.pads {
		return expr.NewCoalesce(count, scalar.Bigint(1))
	}
	return count
}

// combineCalls gives the result of each call, over the columns of the final aggregate.
func (s *eagerPlan) combineCalls(specs []graph.AggregateCall) (results []*expr.Expr) {
	s.expands = !all(specs, func(spec graph.AggregateCall) bool { return s.combinerOf(s.callOf(spec)) != nil })
	if s.expands {
		s.groupSize() // adds the count that expandGroups will need
	}
	for _, spec := range specs {
		c, combine := s.callOf(spec), s.evaluateLate
		if !s.expands {
			combine = s.combinerOf(c)
		}
		results = append(results, combine(c))
	}
	return results
}

// combinerOf returns the method that computes a call from partial groups, or nil if the call needs every row.
func (s *eagerPlan) combinerOf(c call) func(call) *expr.Expr {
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
			return s.combineByReapplying
		}
		return s.evaluateLate
	case "approx_count_distinct":
		return s.evaluateLate
	case "bit_xor":
		if isEarly {
			return s.combineByReapplying
		}
	case "variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop":
		if isEarly {
			return s.combineVariance
		}
	}
	return nil
}

func (s *eagerPlan) areEarly(variables []*expr.Expr) bool {
	return all(variables, func(e *expr.Expr) bool { return s.early[e.Index] != nil })
}

func (s *eagerPlan) hoistAtEnd(e *expr.Expr) *expr.Expr { return s.hoist(e, s.pads) }

func (s *eagerPlan) lateAtEnd(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return s.late(e, s.pads)
}

// splitFilter assigns a call's FILTER to the partial call if it can be evaluated early, and else to the final call.
func (s *eagerPlan) splitFilter(c call) (early, late *expr.Expr) {
	if c.filter != nil && s.early[c.filter.Index] != nil {
		return s.early[c.filter.Index], nil
	}
	return nil, s.lateAtEnd(c.filter)
}

// evaluateLate leaves a call to the final aggregate, and makes its early inputs keys of the partial one. That is right
// only if the call ignores duplicates, or if the groups are expanded to rows again.
func (s *eagerPlan) evaluateLate(c call) *expr.Expr { return s.addFinal(c.mapInputs(s.lateAtEnd)) }

// combineByReapplying applies a call to its own partial results, as in the min of the mins.
func (s *eagerPlan) combineByReapplying(c call) *expr.Expr {
	first, second := c, c
	first.args, first.order = lists.Map(c.args, s.hoistAtEnd), lists.Map(c.order, s.hoistAtEnd)
	first.filter, second.filter = s.splitFilter(c)
	second.args = []*expr.Expr{s.addPartial(first)}
	if c.Name != "first" && c.Name != "last" {
		second.order, second.Order = nil, nil
		return s.addFinal(second)
	}
	// The final call needs the sort keys of the row that the partial call picked. first and last skip NULLs, so a
	// second partial call picks whether the key is NULL.
	first.filter = expr.Conjoin(append(first.filter.Conjuncts(), isNotNull(first.args[0])))
	second.order = lists.Map(first.order, func(value *expr.Expr) *expr.Expr {
		picked := func(e *expr.Expr) *expr.Expr {
			pick := first
			pick.args, pick.Type = []*expr.Expr{e}, e.Type
			return s.addPartial(pick)
		}
		return expr.NewCase(picked(scalar.IsNull(value)), scalar.Null(value.Type), picked(value))
	})
	return s.addFinal(second)
}

func (s *eagerPlan) combineCount(c call) *expr.Expr {
	early, late := s.splitFilter(c)
	var count *expr.Expr
	switch {
	case len(c.args) == 0 && early == nil:
		count = s.groupSize()
	case s.areEarly(c.args):
		count = s.addPartial(newCall(c.Name, bigint, early, lists.Map(c.args, s.hoistAtEnd)...))
	default:
		late = s.lateAtEnd(c.filter)
		count = expr.NewCase(expr.Conjoin(lists.Map(lists.Map(c.args, s.lateAtEnd), isNotNull)), s.groupSize(), scalar.Null(bigint))
	}
	return expr.NewCoalesce(cast(s.total(count, late), bigint), scalar.Bigint(0))
}

// total is the sum of a value of the joined partial groups.
func (s *eagerPlan) total(value, filter *expr.Expr) *expr.Expr {
	return s.addFinal(newCall("sum", sumType(value.Type), filter, value))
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

// subtotal is the sum and the count of a joined partial group's values. count is a function, so that its partial call
// is added only for avg.
type subtotal struct {
	sum    *expr.Expr
	count  func() *expr.Expr
	filter *expr.Expr // the FILTER of the final call
}

func (s *eagerPlan) combineSum(c call) *expr.Expr {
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

func (s *eagerPlan) subtotalOf(c call, value *expr.Expr) subtotal {
	earlyFilter, lateFilter := s.splitFilter(c)
	if early := s.hoistAtEnd(value); early != nil {
		count := func() *expr.Expr { return s.addPartial(newCall("count", bigint, earlyFilter, early)) }
		return subtotal{s.partialSum(early, earlyFilter), count, lateFilter}
	}
	if early, late := s.factors(value); early != nil {
		count := func() *expr.Expr {
			return expr.NewCase(isNotNull(late), s.addPartial(newCall("count", bigint, earlyFilter, early)), scalar.Null(bigint))
		}
		return subtotal{s.partialProduct(early, late, earlyFilter), count, lateFilter}
	}
	if value = s.lateAtEnd(value); value.Type.IsInteger() {
		value = cast(value, numeric)
	}
	t := value.Type.Type()
	count := func() *expr.Expr { return expr.NewCase(isNotNull(value), s.groupSize(), scalar.Null(bigint)) }
	return subtotal{expr.NewCall("*", t, value, cast(s.groupSize(), factorType(t))), count, s.lateAtEnd(c.filter)}
}

// overflows has, for each kind, an expression that raises the error of a sum that has overflowed.
var overflows = map[types.Kind]*expr.Expr{
	types.Float4:   twice(literal("3e38", types.Float4)),
	types.Float8:   twice(literal("1e308", types.Float8)),
	types.Interval: twice(literal("2147483647 days", types.Interval)),
	types.Numeric:  literal("1e131072", types.Numeric),
}

func twice(e *expr.Expr) *expr.Expr { return expr.NewCall("+", e.Type, e, e) }

// partialSum sums an early value. An overflow raises its error only if the group gets through the joins.
func (s *eagerPlan) partialSum(value, filter *expr.Expr) *expr.Expr {
	c, overflow := newCall("sum", sumType(value.Type), filter, value), overflows[value.Type.Kind]
	if c.NullOnOverflow = overflow != nil; overflow == nil {
		return s.addPartial(c)
	}
	return s.unlessOverflowed(s.addPartial(c), s.addPartial(newCall("count", bigint, filter, value)))
}

func (s *eagerPlan) unlessOverflowed(result, count *expr.Expr) *expr.Expr {
	return expr.NewCoalesce(result, expr.NewCase(isPositive(count), overflows[result.Type.Kind], scalar.Null(result.Type)))
}

// factors splits a product into early and late factors, as in sum(amount * rate): the early ones can be summed before
// the late ones are known. It returns nil for integers, since each row's product has to be checked for overflow.
func (s *eagerPlan) factors(value *expr.Expr) (early, late *expr.Expr) {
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
	if len(earlyCalls) == 0 || len(lates) == 0 || !s.MayEvaluateEarly(multiply(earlyCalls), s.box.Barrier) {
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
func (s *eagerPlan) partialProduct(early, late, filter *expr.Expr) *expr.Expr {
	t := early.Type.Type()
	times := func(e *expr.Expr) *expr.Expr { return expr.NewCall("*", t, e, late) }
	extreme := func(name string) *expr.Expr { return times(s.addPartial(newCall(name, t, filter, early))) }
	isFinite := expr.NewCall("=", types.Bool.Type(), expr.NewCall("-", t, late, late), literal("0", t.Kind))
	return expr.NewCase(isFinite, times(s.partialSum(early, filter)), expr.NewCall("+", t, extreme("min"), extreme("max")))
}

// combineVariance merges the variances of the partial groups.
func (s *eagerPlan) combineVariance(c call) *expr.Expr {
	early, late := s.splitFilter(c)
	value := cast(s.hoistAtEnd(c.args[0]), c.Type)
	count := s.addPartial(newCall("count", bigint, early, value))
	var squares *expr.Expr
	if c.Type.Kind == types.Numeric {
		squares = s.partialSum(expr.NewCall("*", numeric, value, value), early)
	} else {
		variance := newCall("var_pop", float8, early, value)
		variance.NullOnOverflow = true
		squares = s.unlessOverflowed(s.addPartial(variance), count)
	}
	merged := newCall(c.Name, c.Type, late, count, s.partialSum(value, early), squares)
	merged.Merges = true
	return s.addFinal(merged)
}

// expandGroups repeats each joined partial group once for each row that it stands for.
func (s *eagerPlan) expandGroups(rows varPort) varPort {
	rows, args := s.compute(s.box, rows, []*expr.Expr{scalar.Bigint(1), s.groupSize()})
	series := &graph.Series{
		Calls: []graph.SeriesCall{{Function: builtin.GenerateSeries, Args: args, Columns: []string{""}}},
		Keep:  lists.Range(0, len(rows.vars)), KeepsAll: s.hasFill,
	}
	return s.emit(s.box, series, slices.Concat(rows.vars, s.newVariables(graph.Column{Type: bigint})), rows.Port)
}
