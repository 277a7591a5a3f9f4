package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// maxSpine bounds the cost of rebuilding a spine: its steps times its variables.
const maxSpine = 1 << 20

// Spine is the chain of boxes that takes the rows of a stream through exact joins. Each of its boxes treats every row
// independently, so the chain can be rebuilt over another input: the stream after an aggregate, a window or another
// join.
//
// Column numbers change when the chain is rebuilt, so its expressions refer to variables, whose numbers do not. The
// first variables are the columns of the stream, and each step adds some.
type Spine struct {
	Stream graph.Port // never retracts
	top    *graph.Box
	out    []int // the variable in each column of top
	vars   []graph.Column
	steps  []step
	pads   bool // an outer join may put NULLs in place of the stream's row
}

// step is a box of a spine.
type step struct {
	box  *graph.Box
	side int // the input by which the stream comes
	// exprs has what a Map computes, the conjuncts of a Filter, the arguments of a Series, or a Join's keys on the
	// stream's side followed by its other conditions.
	exprs  []*expr.Expr
	adds   []int
	padded bool // an earlier outer join may put NULLs in place of the stream's row
}

// FindSpine returns the spine that ends at a port, or nil if the port's rows do not come from a stream through exact
// joins.
func FindSpine(top graph.Port) *Spine {
	steps := pathToStream(top.Box, map[*graph.Box]bool{})
	if len(steps) == 0 {
		return nil
	}
	s := &Spine{Stream: steps[0].box.Inputs[steps[0].side], top: top.Box}
	s.out = s.newVariables(s.Stream.Box.Schema.Columns...)
	for _, next := range steps {
		if s.appendStep(next); s.size() > maxSpine {
			return nil
		}
	}
	return s
}

// pathToStream lists the boxes from the first exact join to a given box.
func pathToStream(box *graph.Box, tried map[*graph.Box]bool) []step {
	if !box.Schema.Retracts || tried[box] {
		return nil
	}
	tried[box] = true
	switch box.Spec.(type) {
	case *graph.Map, *graph.Filter, *graph.Series, *graph.Net, *graph.Join:
	default: // no other kind is known to treat each row independently
		return nil
	}
	isJoin := graph.Is[*graph.Join](box)
	for side, input := range box.Inputs {
		if isJoin && isAppendOnly(input.Box) && !isAppendOnly(box.Inputs[1-side].Box) {
			return []step{{box: box, side: side}}
		}
		if below := pathToStream(input.Box, tried); below != nil {
			return append(below, step{box: box, side: side})
		}
	}
	return nil
}

// notAStep is the panic message for a kind of box that pathToStream should not have let into a spine.
func notAStep(spec graph.Spec) string { return "rewrite: a " + spec.Kind() + " box is in a spine" }

func isAppendOnly(box *graph.Box) bool { return box.Schema.Endless && !box.Schema.Retracts }

// appendStep adds a step to the end of the spine.
func (s *Spine) appendStep(next step) {
	in, columns := s.out, next.box.Schema.Columns
	over := func(e *expr.Expr) *expr.Expr { return e.Renumber(func(column int) int { return in[column] }) }
	next.padded = s.pads
	switch spec := next.box.Spec.(type) {
	case *graph.Map:
		s.out = make([]int, len(spec.Exprs))
		for i, e := range spec.Exprs {
			if e.Op == expr.Column {
				s.out[i] = in[e.Index]
				continue
			}
			s.out[i] = s.newVariable(columns[i])
			next.exprs, next.adds = append(next.exprs, over(e)), append(next.adds, s.out[i])
		}
	case *graph.Filter:
		next.exprs, s.out = lists.Map(spec.Predicate.Conjuncts(), over), lists.Pick(in, spec.Keep)
	case *graph.Series:
		for _, call := range spec.Calls {
			next.exprs = append(next.exprs, s.refs(lists.Pick(in, call.Args))...)
		}
		next.adds = s.newVariables(columns[len(spec.Keep):]...)
		s.out = slices.Concat(lists.Pick(in, spec.Keep), next.adds)
	case *graph.Join:
		for _, key := range spec.Keys {
			next.exprs = append(next.exprs, s.ref(in[keyOn(key, next.side)]))
		}
		next.adds = s.newVariables(next.box.Input(1 - next.side).Columns...)
		in = slices.Concat(bySide(next.side, in, next.adds)...)
		next.exprs, s.out = append(next.exprs, lists.Map(spec.Other.Conjuncts(), over)...), lists.Pick(in, spec.Keep)
		s.pads = s.pads || spec.KeepsUnmatched(1-next.side)
	case *graph.Net:
	default:
		panic(notAStep(spec))
	}
	s.steps = append(s.steps, next)
}

func keyOn(key graph.JoinKey, side int) int { return [...]int{key.Left, key.Right}[side] }

// bySide lists what belongs to one side of a join and what belongs to the other, left first.
func bySide[T any](side int, own, other T) []T {
	if side == graph.Left {
		return []T{own, other}
	}
	return []T{other, own}
}

func (s *Spine) size() int { return len(s.steps) * len(s.vars) }

func (s *Spine) width() int { return len(s.Stream.Box.Schema.Columns) }

func (s *Spine) newVariable(column graph.Column) int {
	s.vars = append(s.vars, column)
	return len(s.vars) - 1
}

func (s *Spine) newVariables(columns ...graph.Column) []int {
	s.vars = append(s.vars, columns...)
	return lists.Range(len(s.vars)-len(columns), len(s.vars))
}

func (s *Spine) ref(variable int) *expr.Expr { return expr.NewColumn(variable, s.vars[variable].Type) }

func (s *Spine) refs(variables []int) []*expr.Expr {
	refs := make([]*expr.Expr, len(variables))
	for i, variable := range variables {
		refs[i] = s.ref(variable)
	}
	return refs
}

// StreamColumn gives the column of the stream of which an output column of the spine is always a copy, or graph.None.
func (s *Spine) StreamColumn(column int) int {
	if s.pads || s.out[column] >= s.width() {
		return graph.None
	}
	return s.out[column]
}

func (s *Spine) hasStreamTime(column int) bool {
	column = s.StreamColumn(column)
	return column != graph.None && s.vars[column].IsTime
}

// Joined lists the boxes to which the stream is joined.
func (s *Spine) Joined() (boxes []*graph.Box) {
	for _, step := range s.steps {
		if graph.Is[*graph.Join](step.box) {
			boxes = append(boxes, step.box.Inputs[1-step.side].Box)
		}
	}
	return boxes
}

// HidesFrom reports whether the spine drops rows that a box with the given graph.Box.Barrier must not see.
func (s *Spine) HidesFrom(barrier uint64) bool {
	reader := &graph.Box{Barrier: barrier}
	return slices.ContainsFunc(s.steps, func(step step) bool { return crossesBarrier(reader, step.box) })
}

// MayEvaluateEarly reports whether a box with the given graph.Box.Barrier may evaluate an expression on all of the stream's rows,
// including those that the spine drops.
func (s *Spine) MayEvaluateEarly(e *expr.Expr, barrier uint64) bool {
	return !predicate.MayFail(e) || !s.HidesFrom(barrier)
}

// Rejoin rebuilds the spine over another input, whose first columns are those of the stream. The result has the spine's
// output columns, followed by that input's extra columns.
func (s *Spine) Rejoin(rows graph.Port) graph.Port {
	further := s.newVariables(rows.Box.Schema.Columns[s.width():]...)
	out := s.build(varPort{rows, slices.Concat(lists.Range(0, s.width()), further)})
	port := project(out.Port, lists.Map(slices.Concat(s.out, further), out.position))
	copy(port.Box.Schema.Columns, s.top.Schema.Columns)
	return port
}

// varPort is a port, and the variable that each of its columns holds.
type varPort struct {
	graph.Port
	vars []int
}

func (a varPort) position(variable int) int { return slices.Index(a.vars, variable) }

func (a varPort) toColumns(e *expr.Expr) *expr.Expr { return e.Renumber(a.position) }

// build adds a box for each step. They all keep every variable, and pruneColumns drops those that go unread.
func (s *Spine) build(rows varPort) varPort {
	for _, step := range s.steps {
		switch spec := step.box.Spec.(type) {
		case *graph.Map:
			rows = s.extend(step.box, rows, step.adds, step.exprs)
		case *graph.Filter:
			if len(step.exprs) > 0 {
				filter := &graph.Filter{Predicate: rows.toColumns(expr.Conjoin(step.exprs)), Keep: lists.Range(0, len(rows.vars))}
				rows = s.emit(step.box, filter, rows.vars, rows.Port)
			}
		case *graph.Series:
			rows = s.buildSeries(step, spec, rows)
		case *graph.Join:
			rows = s.buildJoin(step, spec, rows)
		case *graph.Net:
			rows = s.emit(step.box, spec, rows.vars, rows.Port)
		default:
			panic(notAStep(spec))
		}
	}
	return rows
}

func (s *Spine) buildSeries(step step, spec *graph.Series, rows varPort) varPort {
	rows, args := s.compute(step.box, rows, step.exprs)
	return s.emit(step.box, graph.Edit(spec, func(series *graph.Series) {
		series.Keep = lists.Range(0, len(rows.vars))
		series.Calls = lists.Map(series.Calls, func(call graph.SeriesCall) graph.SeriesCall {
			call.Args, args = args[:len(call.Args)], args[len(call.Args):]
			return call
		})
	}), slices.Concat(rows.vars, step.adds), rows.Port)
}

func (s *Spine) buildJoin(step step, spec *graph.Join, rows varPort) varPort {
	rows, keys := s.compute(step.box, rows, step.exprs[:len(spec.Keys)])
	pairs := varPort{vars: slices.Concat(bySide(step.side, rows.vars, step.adds)...)}
	join := &graph.Join{Type: spec.Type, Keep: lists.Range(0, len(pairs.vars))}
	for i, key := range spec.Keys {
		columns := bySide(step.side, keys[i], keyOn(key, 1-step.side))
		join.Keys = append(join.Keys, graph.JoinKey{Left: columns[graph.Left], Right: columns[graph.Right], NullsMatch: key.NullsMatch})
	}
	join.Other = expr.Conjoin(lists.Map(step.exprs[len(keys):], pairs.toColumns))
	return s.emit(step.box, join, pairs.vars, bySide(step.side, rows.Port, step.box.Inputs[1-step.side])...)
}

// compute makes sure that each expression has a column, and returns their numbers. It serves the boxes that take
// columns rather than expressions.
func (s *Spine) compute(like *graph.Box, rows varPort, exprs []*expr.Expr) (varPort, []int) {
	var adds []int
	var computed []*expr.Expr
	columns := make([]int, len(exprs))
	for i, e := range exprs {
		if e.Op == expr.Column {
			columns[i] = rows.position(e.Index)
			continue
		}
		columns[i] = len(rows.vars) + len(adds)
		adds, computed = append(adds, s.newVariable(graph.Column{Type: e.Type})), append(computed, e)
	}
	return s.extend(like, rows, adds, computed), columns
}

func (s *Spine) extend(like *graph.Box, rows varPort, adds []int, exprs []*expr.Expr) varPort {
	if len(adds) == 0 {
		return rows
	}
	spec := &graph.Map{Exprs: lists.Map(slices.Concat(s.refs(rows.vars), exprs), rows.toColumns)}
	return s.emit(like, spec, slices.Concat(rows.vars, adds), rows.Port)
}

// emit adds a box inside the same security barrier as like. Its columns hold vars.
func (s *Spine) emit(like *graph.Box, spec graph.Spec, vars []int, inputs ...graph.Port) varPort {
	schema := graph.Schema{Columns: lists.Pick(s.vars, vars), Endless: true}
	schema.Retracts = slices.ContainsFunc(inputs, func(input graph.Port) bool { return input.Box.Schema.Retracts })
	if _, isJoin := spec.(*graph.Join); isJoin || schema.Retracts {
		schema = retracting(schema)
	}
	return varPort{graph.Port{Box: &graph.Box{Spec: spec, Inputs: inputs, Schema: schema, Barrier: like.Barrier}}, vars}
}

// retracting returns a schema with the same columns whose rows may be retracted. Such rows have no time columns.
func retracting(schema graph.Schema) graph.Schema {
	schema.Retracts = true
	schema.Columns = lists.Map(schema.Columns, func(c graph.Column) graph.Column { c.IsTime = false; return c })
	return schema
}
