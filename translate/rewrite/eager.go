package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/translate/internal/scalar"
)

// Eager aggregation. An exact join of a stream would have to hold every row of the stream. If an aggregate follows the
// join, the stream is grouped first, by everything that the joins and the final grouping read from it. The joins then
// hold one row for each partial group, and a final aggregate combines the joined groups:
//
//	stream -> Join -> Aggregate    becomes    stream -> Aggregate -> Join -> Aggregate
//
// An expression is called early if it is evaluated before the partial aggregate, and late otherwise. eager_hoist.go
// decides which expressions are early, eager_calls.go splits each aggregate call in two, and eager_window.go handles the
// windows that cannot be split.

// aggregateFirst splits each Aggregate that follows exact joins, if the joins would then hold fewer rows.
func aggregateFirst(g *graph.Graph) {
	effort := 0
	for _, box := range g.Boxes {
		spec, ok := box.Spec.(*graph.Aggregate)
		if !ok || effort > maxSpine {
			continue
		}
		s := newEagerPlan(box)
		if s == nil {
			continue
		}
		effort += s.size()
		// The split saves nothing if the groups must be expanded to rows again, since a join already stores equal rows
		// once. Nor does it if the stream's time is a key, which few rows share.
		if results := s.combine(spec.Keys, nil, spec.Calls); !s.expands && !slices.ContainsFunc(s.keys, s.isTime) {
			s.finish(s.groupFirst(), results)
		}
	}
}

// WindowFirst moves a window box before the exact joins that lead to it, because a window needs final rows and those
// joins retract. The output of box then retracts. It reports false if no such plan gives the same rows.
//
// isKeyed reports whether the key of a stored relation is unique.
func WindowFirst(box *graph.Box, isKeyed func(relation uint64) bool) bool {
	spec := box.Spec.(graph.Windowed)
	if spine := FindSpine(box.Inputs[0]); spine == nil || !spine.hasStreamTime(spec.Common().Time) {
		return false
	}
	if isByClock := graph.Is[*graph.TimeWindow](box); isByClock || graph.Is[*graph.Session](box) {
		s := newEagerPlan(box)
		bounds := s.bounds(spec)
		results := s.combine(spec.Common().Keys, bounds, spec.Common().Calls)
		// Where a session ends depends on all the rows of its group, so each group must be a single partial group.
		if isByClock || s.keysFollowFrom(spec.Common().Keys) {
			s.finish(s.windowFirst(spec.Clone(), bounds), results)
			return true
		}
	}
	return newEagerPlan(box).joinWholeWindows(spec, isKeyed)
}

// eagerPlan holds the state of splitting one Aggregate or window box into a partial and a final aggregate.
type eagerPlan struct {
	*Spine
	hoisting
	box *graph.Box

	partial, final aggregateBuilder
	keys           []earlyKey
	callVars       []int        // the variable that holds the result of each partial call
	tests          []*expr.Expr // conditions that the stream's rows must meet before they are grouped
	finalKeys      []int        // the keys of the final aggregate, as indexes into final.inputs
	hasFill        bool         // the window has FILL, so a partial group may have no rows
	expands        bool         // some call cannot be split, so each joined group is expanded to its number of rows
}

// earlyKey is a key of the partial aggregate.
type earlyKey struct {
	value    *expr.Expr // over the stream
	variable int
}

func newEagerPlan(box *graph.Box) *eagerPlan {
	spine := FindSpine(box.Inputs[0])
	if spine == nil {
		return nil
	}
	s := &eagerPlan{Spine: spine, box: box}
	s.findEarly()
	return s
}

func (s *eagerPlan) isTime(key earlyKey) bool {
	return key.value.Op == expr.Column && s.vars[key.value.Index].IsTime
}

// input gives the variable for an input column of the box that is being split.
func (s *eagerPlan) input(column int) *expr.Expr { return s.ref(s.out[column]) }

// bounds allocates variables for the start and the end of the partial windows.
func (s *eagerPlan) bounds(spec graph.Windowed) []int {
	if window, ok := spec.(*graph.TimeWindow); ok {
		s.hasFill = window.Fill > 0
	}
	return s.newVariables(s.box.Schema.Columns[len(spec.Common().Keys):][:graph.WindowBounds]...)
}

// combine plans both aggregates. It returns an expression for each output of the original box, over the columns of the
// final aggregate.
func (s *eagerPlan) combine(keys, bounds []int, calls []graph.AggregateCall) (results []*expr.Expr) {
	for _, key := range keys {
		s.finalKeys = append(s.finalKeys, s.final.column(s.lateKey(s.input(key), s.pads)))
	}
	for _, bound := range s.refs(bounds) {
		s.finalKeys = append(s.finalKeys, s.final.column(bound))
	}
	for i := range s.finalKeys {
		results = append(results, expr.NewColumn(i, s.box.Schema.Columns[i].Type))
	}
	results = append(results, s.combineCalls(calls)...)
	s.rewriteSteps(s.final.inputs)
	return results
}

// rewriteSteps makes the steps of the spine read the partial aggregate instead of the stream. It drops the expressions
// that wanted does not depend on, since each could add a key to the partial aggregate.
func (s *eagerPlan) rewriteSteps(wanted []*expr.Expr) {
	needed := map[int]bool{}
	need := func(exprs []*expr.Expr) {
		for _, e := range exprs {
			e.EachColumn(func(variable int) { needed[variable] = true })
		}
	}
	need(wanted)
	for i := len(s.steps) - 1; i >= 0; i-- {
		s.rewriteStep(&s.steps[i], needed)
		need(s.steps[i].exprs)
	}
}

func (s *eagerPlan) rewriteStep(step *step, needed map[int]bool) {
	reads := step.exprs
	step.exprs = nil
	switch spec := step.box.Spec.(type) {
	case *graph.Map:
		adds := step.adds
		step.adds = nil
		for i, variable := range adds {
			if needed[variable] {
				step.adds, step.exprs = append(step.adds, variable), append(step.exprs, s.late(reads[i], step.padded))
			}
		}
		return
	case *graph.Filter:
		reads = slices.DeleteFunc(reads, func(test *expr.Expr) bool { return !step.padded && s.testEarly(test) })
	case *graph.Join:
		for i, key := range spec.Keys {
			step.exprs = append(step.exprs, s.lateKey(reads[i], step.padded))
			if value := s.hoist(reads[i], step.padded); value != nil && spec.Type == graph.InnerJoin {
				s.equated[step.adds[keyOn(key, 1-step.side)]] = value
			}
		}
		reads = reads[len(spec.Keys):]
	default: // any other step keeps all its expressions, which become late
	}
	for _, e := range reads {
		step.exprs = append(step.exprs, s.late(e, step.padded))
	}
}

// testEarly tries to move a test before the partial aggregate, and reports whether it did.
func (s *eagerPlan) testEarly(test *expr.Expr) bool {
	early := s.hoist(test, false)
	if early == nil {
		return false
	}
	if predicate.MayFail(early) {
		s.alwaysTrue = append(s.alwaysTrue, early)
		return false
	}
	s.tests = append(s.tests, early)
	return true
}

// keysFollowFrom reports whether the given keys of the original box determine all the keys of the partial aggregate. If
// so, each of the box's groups is a single partial group.
func (s *eagerPlan) keysFollowFrom(keys []int) bool {
	known := slices.Clone(s.alwaysTrue)
	for _, variable := range lists.Pick(s.out, keys) {
		for _, value := range []*expr.Expr{s.early[variable], s.equated[variable]} {
			if value != nil {
				known = append(known, value)
			}
		}
	}
	var follows func(e *expr.Expr) bool
	follows = func(e *expr.Expr) bool {
		return slices.ContainsFunc(known, e.Equal) || e.Op != expr.Column && all(e.Args, follows)
	}
	return all(s.keys, func(key earlyKey) bool { return follows(key.value) })
}

// partialInput builds the input of the partial aggregate. It also returns the key columns, and their variables.
func (s *eagerPlan) partialInput() (rows graph.Port, keys, keyVars []int) {
	for _, key := range s.keys {
		keys, keyVars = append(keys, s.partial.column(s.nullOnError(key.value))), append(keyVars, key.variable)
	}
	for _, key := range s.failureKeys() {
		keys, keyVars = append(keys, s.partial.column(key.value)), append(keyVars, key.variable)
	}
	rows = withFilter(s.Stream, s.tests)
	return withMap(s.steps[0].box, rows, s.partial.inputs), keys, keyVars
}

func (s *eagerPlan) groupFirst() varPort {
	if len(s.keys) == 0 {
		s.key(scalar.Bool(true)) // with no key it would send a row even for an empty stream
	}
	rows, keys, keyVars := s.partialInput()
	out := s.emit(rows.Box, &graph.Aggregate{Keys: keys, Calls: s.partial.calls}, slices.Concat(keyVars, s.callVars), rows)
	out.Box.Schema = retracting(out.Box.Schema)
	return out
}

func (s *eagerPlan) windowFirst(spec graph.Windowed, bounds []int) varPort {
	g := spec.Common()
	g.Time = s.partial.column(s.early[s.out[g.Time]])
	rows, keys, keyVars := s.partialInput()
	g.Keys, g.Calls = keys, s.partial.calls
	out := s.emit(rows.Box, spec, slices.Concat(keyVars, bounds, s.callVars), rows)
	if g.Early {
		out.Box.Schema = retracting(out.Box.Schema)
	}
	return out
}

// finish joins the partial groups, adds the final aggregate, and turns the original box into a Map of the results.
func (s *eagerPlan) finish(groups varPort, results []*expr.Expr) {
	rows := s.build(groups)
	if s.expands {
		rows = s.expandGroups(rows)
	}
	input := withMap(s.box, rows.Port, lists.Map(s.final.inputs, rows.toColumns))
	schema := graph.Schema{Columns: slices.Clone(s.box.Schema.Columns[:len(s.finalKeys)]), Endless: true}
	for _, call := range s.final.calls {
		schema.Columns = append(schema.Columns, graph.Column{Name: call.Name, Type: call.Type})
	}
	final := &graph.Aggregate{Keys: s.finalKeys, Calls: s.final.calls}
	s.replaceWithMap(graph.Port{Box: &graph.Box{Spec: final, Inputs: []graph.Port{input}, Schema: retracting(schema), Barrier: s.box.Barrier}}, results)
}

func (s *eagerPlan) replaceWithMap(input graph.Port, results []*expr.Expr) {
	s.box.Spec, s.box.Inputs, s.box.Schema = &graph.Map{Exprs: results}, []graph.Port{input}, retracting(s.box.Schema)
}

// withMap adds a Map after input, inside the same security barrier as like.
func withMap(like *graph.Box, input graph.Port, exprs []*expr.Expr) graph.Port {
	schema := input.Box.Schema
	schema.Columns = make([]graph.Column, len(exprs))
	for i, e := range exprs {
		if schema.Columns[i].Type = e.Type; e.Op == expr.Column {
			schema.Columns[i] = input.Box.Schema.Columns[e.Index]
		}
	}
	return graph.Port{Box: &graph.Box{Spec: &graph.Map{Exprs: exprs}, Inputs: []graph.Port{input}, Schema: schema, Barrier: like.Barrier}}
}

// keyColumnFor describes the column of an early key.
func (s *eagerPlan) keyColumnFor(value *expr.Expr) graph.Column {
	if value.Op != expr.Column {
		return graph.Column{Type: value.Type}
	}
	column := s.vars[value.Index]
	column.IsTime = false
	return column
}
