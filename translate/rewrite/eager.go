package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// Eager aggregation. An exact join holds every row of its stream. If an aggregate follows, the stream is
// grouped first, by all that the joins and the final grouping read of it. The joins then hold a row for each
// of those partial groups, and a final aggregate combines them:
//
//	stream -> Join -> Aggregate    becomes    stream -> Aggregate -> Join -> Aggregate
//
// An expression that is evaluated before the partial aggregate is called early, and any other is late.

// aggregateFirst splits each Aggregate that follows exact joins, where that can spare them rows.
func aggregateFirst(g *graph.Graph) {
	effort := 0
	for _, box := range g.Boxes {
		spec, ok := box.Spec.(*graph.Aggregate)
		if !ok || effort > maxSpine {
			continue
		}
		s := newSplit(box)
		if s == nil {
			continue
		}
		effort += s.size()
		// A join already holds equal rows as one, and no two rows are likely to share their time.
		if results := s.combine(spec.Keys, nil, spec.Calls); !s.repeats && !slices.ContainsFunc(s.keys, s.isTime) {
			s.finish(s.groupFirst(), results)
		}
	}
}

// WindowFirst moves a window, which needs rows that are final, before the exact joins that lead to it. The box
// becomes one whose rows are revised. If no plan would give the same rows, it reports false.
//
// isKeyed says whether no two rows of a stored relation have the same key.
func WindowFirst(box *graph.Box, isKeyed func(relation uint64) bool) bool {
	spec := box.Spec.(graph.Windowed)
	if spine := FindSpine(box.Inputs[0]); spine == nil || !spine.hasStreamTime(spec.Common().Time) {
		return false
	}
	if isByClock := graph.Is[*graph.TimeWindow](box); isByClock || graph.Is[*graph.Session](box) {
		s := newSplit(box)
		bounds := s.bounds(spec)
		results := s.combine(spec.Common().Keys, bounds, spec.Common().Calls)
		// Where a session ends depends on all the rows of its group, so a group cannot be made of parts.
		if isByClock || s.keysFollowFrom(spec.Common().Keys) {
			s.finish(s.windowFirst(spec.Clone(), bounds), results)
			return true
		}
	}
	return newSplit(box).joinWholeWindows(spec, isKeyed)
}

// split is a grouping box on its way to becoming a partial one and a final one.
type split struct {
	*Spine
	hoisting
	box *graph.Box

	partial, final stage
	keys           []earlyKey
	callVars       []int        // the variable of each partial call
	tests          []*expr.Expr // conditions that the stream's rows must meet before they are grouped
	finalKeys      []int        // among the final inputs
	fills          bool         // a partial group may be a window with no rows
	repeats        bool         // each partial group is made into as many rows as it had
}

// earlyKey is a key of the partial aggregate.
type earlyKey struct {
	value    *expr.Expr // over the stream
	variable int
}

func newSplit(box *graph.Box) *split {
	spine := FindSpine(box.Inputs[0])
	if spine == nil {
		return nil
	}
	s := &split{Spine: spine, box: box}
	s.findEarly()
	return s
}

func (s *split) isTime(key earlyKey) bool {
	return key.value.Op == expr.Column && s.vars[key.value.Index].IsTime
}

// input is a column of the box's input.
func (s *split) input(column int) *expr.Expr { return s.ref(s.out[column]) }

// bounds gives variables to the partial windows' start and end.
func (s *split) bounds(spec graph.Windowed) []int {
	if window, ok := spec.(*graph.TimeWindow); ok {
		s.fills = window.Fill > 0
	}
	return s.newVariables(s.box.Schema.Columns[len(spec.Common().Keys):][:graph.WindowBounds]...)
}

// combine plans both aggregates. It gives the box's columns, over those of the final aggregate.
func (s *split) combine(keys, bounds []int, calls []graph.AggregateCall) (results []*expr.Expr) {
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
	s.restateSteps(s.final.inputs)
	return results
}

// restateSteps has the spine read the partial aggregate instead of the stream. It leaves out what is computed
// for nothing, since that would add keys.
func (s *split) restateSteps(wanted []*expr.Expr) {
	needed := map[int]bool{}
	need := func(exprs []*expr.Expr) {
		for _, e := range exprs {
			e.EachColumn(func(variable int) { needed[variable] = true })
		}
	}
	need(wanted)
	for i := len(s.steps) - 1; i >= 0; i-- {
		s.restate(&s.steps[i], needed)
		need(s.steps[i].reads)
	}
}

func (s *split) restate(step *step, needed map[int]bool) {
	reads := step.reads
	step.reads = nil
	switch spec := step.box.Spec.(type) {
	case *graph.Map:
		adds := step.adds
		step.adds = nil
		for i, variable := range adds {
			if needed[variable] {
				step.adds, step.reads = append(step.adds, variable), append(step.reads, s.late(reads[i], step.padded))
			}
		}
		return
	case *graph.Filter:
		reads = slices.DeleteFunc(reads, func(test *expr.Expr) bool { return !step.padded && s.testEarly(test) })
	case *graph.Join:
		for i, key := range spec.Keys {
			step.reads = append(step.reads, s.lateKey(reads[i], step.padded))
			if value := s.hoist(reads[i], step.padded); value != nil && spec.Type == graph.InnerJoin {
				s.equated[step.adds[keyOn(key, 1-step.side)]] = value
			}
		}
		reads = reads[len(spec.Keys):]
	default: // it reads whatever it did, but after the partial aggregate
	}
	for _, e := range reads {
		step.reads = append(step.reads, s.late(e, step.padded))
	}
}

// testEarly moves a condition before the partial aggregate, and reports whether it can.
func (s *split) testEarly(test *expr.Expr) bool {
	early := s.hoist(test, false)
	if early == nil {
		return false
	}
	if predicate.MayFail(early) {
		s.constant = append(s.constant, early)
		return false
	}
	s.tests = append(s.tests, early)
	return true
}

// keysFollowFrom reports whether the rows of each of the box's groups all belong to one partial group.
func (s *split) keysFollowFrom(keys []int) bool {
	known := slices.Clone(s.constant)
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

// partialInput gives the rows that are grouped first, and the keys to group them by.
func (s *split) partialInput() (rows graph.Port, keys, keyVars []int) {
	for _, key := range s.keys {
		keys, keyVars = append(keys, s.partial.column(s.tried(key.value))), append(keyVars, key.variable)
	}
	for _, key := range s.failureKeys() {
		keys, keyVars = append(keys, s.partial.column(key.value)), append(keyVars, key.variable)
	}
	rows = filtered(s.Stream, s.tests)
	return mapped(s.steps[0].box, rows, s.partial.inputs), keys, keyVars
}

func (s *split) groupFirst() arc {
	if len(s.keys) == 0 {
		s.key(boolean(true)) // with no key it would send a row even for an empty stream
	}
	rows, keys, keyVars := s.partialInput()
	out := s.emit(rows.Box, &graph.Aggregate{Keys: keys, Calls: s.partial.calls}, slices.Concat(keyVars, s.callVars), rows)
	out.Box.Schema = revised(out.Box.Schema)
	return out
}

func (s *split) windowFirst(spec graph.Windowed, bounds []int) arc {
	g := spec.Common()
	g.Time = s.partial.column(s.early[s.out[g.Time]])
	rows, keys, keyVars := s.partialInput()
	g.Keys, g.Calls = keys, s.partial.calls
	out := s.emit(rows.Box, spec, slices.Concat(keyVars, bounds, s.callVars), rows)
	if g.Early {
		out.Box.Schema = revised(out.Box.Schema)
	}
	return out
}

// finish joins the partial groups, combines them, and makes the box a Map of the results.
func (s *split) finish(groups arc, results []*expr.Expr) {
	rows := s.build(groups)
	if s.repeats {
		rows = s.repeat(rows)
	}
	input := mapped(s.box, rows.Port, lists.Map(s.final.inputs, rows.localize))
	schema := graph.Schema{Columns: slices.Clone(s.box.Schema.Columns[:len(s.finalKeys)]), Endless: true}
	for _, call := range s.final.calls {
		schema.Columns = append(schema.Columns, graph.Column{Name: call.Name, Type: call.Type})
	}
	final := &graph.Aggregate{Keys: s.finalKeys, Calls: s.final.calls}
	s.become(graph.Port{Box: &graph.Box{Spec: final, Inputs: []graph.Port{input}, Schema: revised(schema), Barrier: s.box.Barrier}}, results)
}

func (s *split) become(input graph.Port, results []*expr.Expr) {
	s.box.Spec, s.box.Inputs, s.box.Schema = &graph.Map{Exprs: results}, []graph.Port{input}, revised(s.box.Schema)
}

// mapped adds a Map that is behind the same barrier as some box.
func mapped(like *graph.Box, input graph.Port, exprs []*expr.Expr) graph.Port {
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
func (s *split) keyColumnFor(value *expr.Expr) graph.Column {
	if value.Op != expr.Column {
		return graph.Column{Type: value.Type}
	}
	column := s.vars[value.Index]
	column.IsTime = false
	return column
}
