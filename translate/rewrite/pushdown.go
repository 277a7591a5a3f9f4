package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/translate/internal/scalar"
)

// maxEffort bounds the nodes of expressions that are moved. A test is copied at each box that it
// passes, so a long chain of subqueries would otherwise cost the square of its length.
const maxEffort = 1 << 19

// pushDownPredicates tests rows before a join holds them, where that gives the same result.
func pushDownPredicates(g *graph.Graph) {
	p := pusher{shared: map[*graph.Box]bool{}, done: map[*graph.Box]graph.Port{}}
	for port, count := range readers(g) {
		p.shared[port.Box] = p.shared[port.Box] || count > 1 || port.Index > 0
	}
	p.descend(g.Output())
}

type pusher struct {
	shared map[*graph.Box]bool       // boxes with several readers; one reader's tests must not be pushed into them
	done   map[*graph.Box]graph.Port // what has taken the place of each shared box
	effort int
}

// pushFrom is push for an input of a box. Only leakproof tests, which cannot fail, go through a security barrier. The
// others get a Filter of their own outside it: in one Filter with the view's tests, they would also be evaluated for
// the rows on which those are NULL.
func (p *pusher) pushFrom(box *graph.Box, port int, tests []*expr.Expr) graph.Port {
	input := box.Inputs[port]
	if !crossesBarrier(box, input.Box) {
		return p.push(input, tests)
	}
	leaky, leakproof := lists.Partition(tests, predicate.MayFail)
	out := withFilter(p.push(input, leakproof), leaky)
	if len(leaky) > 0 {
		out.Box.Barrier = box.Barrier
	}
	return out
}

// push filters the rows of a port by some tests, as far upstream as it can, and returns the port to read instead.
func (p *pusher) push(port graph.Port, tests []*expr.Expr) graph.Port {
	for _, test := range tests {
		if test.Any(func(*expr.Expr) bool { p.effort++; return p.effort > maxEffort }) {
			return withFilter(p.push(port, nil), tests)
		}
	}
	if !p.shared[port.Box] {
		return p.pushInto(port.Box, tests)
	}
	replacement, ok := p.done[port.Box]
	if !ok {
		replacement = p.pushInto(port.Box, nil)
		p.done[port.Box] = replacement
	}
	return withFilter(replacement, tests)
}

func (p *pusher) pushInto(box *graph.Box, tests []*expr.Expr) graph.Port {
	switch spec := box.Spec.(type) {
	case *graph.Filter:
		if width := len(box.Input(0).Columns); slices.Equal(spec.Keep, lists.Range(0, width)) && !scalar.IsVolatile(spec.Predicate) {
			return p.pushFrom(box, 0, append(spec.Predicate.Conjuncts(), tests...))
		}
		p.descend(box)
	case *graph.Map:
		tests = p.pushIntoMap(box, spec, tests)
	case *graph.Join:
		tests = p.pushIntoJoin(box, spec, tests)
	case *graph.Series:
		tests = p.pushIntoSeries(box, spec, tests)
	case *graph.Net:
		tests = p.pushIntoNet(box, tests)
	default: // no test goes through any other kind
		p.descend(box)
	}
	return withFilter(graph.Port{Box: box}, tests)
}

func (p *pusher) descend(box *graph.Box) {
	for i, input := range box.Inputs {
		box.Inputs[i] = p.push(input, nil)
	}
}

// pushIntoMap returns the tests that have to stay after the Map. Once one stays, so do the later ones that can fail,
// since it may be their guard.
func (p *pusher) pushIntoMap(box *graph.Box, spec *graph.Map, tests []*expr.Expr) (after []*expr.Expr) {
	var before []*expr.Expr
	for _, test := range tests {
		_, isSafe := asIntegerTest(test)
		readsComputed := test.Any(func(e *expr.Expr) bool { return e.Op == expr.Column && isComputed(spec.Exprs[e.Index]) })
		if readsComputed || len(after) > 0 && !isSafe {
			after = append(after, test)
		} else {
			before = append(before, substitute(test, spec.Exprs))
		}
	}
	box.Inputs[0] = p.pushFrom(box, 0, before)
	return after
}

// pushIntoNet returns the tests that can fail. They stay after the Net, so that they never see rows that cancel out.
func (p *pusher) pushIntoNet(box *graph.Box, tests []*expr.Expr) []*expr.Expr {
	after, before := lists.Partition(tests, predicate.MayFail)
	box.Inputs[0] = p.pushFrom(box, 0, before)
	return after
}

// pushIntoSeries returns the tests that have to stay after the Series. Pushing the others keeps from its functions the
// rows that they would fail on, as in WHERE jsonb_typeof(j) = 'array'.
func (p *pusher) pushIntoSeries(box *graph.Box, spec *graph.Series, tests []*expr.Expr) (after []*expr.Expr) {
	var before []*expr.Expr
	for _, test := range tests {
		side, ok := onlySide(test, len(spec.Keep))
		if !ok || side != graph.Left || scalar.IsVolatile(test) || box.Input(0).Retracts && builtin.ReadsClock(test) {
			after = append(after, test)
		} else {
			before = append(before, test.Renumber(func(column int) int { return spec.Keep[column] }))
		}
	}
	box.Inputs[0] = p.pushFrom(box, 0, before)
	return after
}

// pushIntoJoin pushes each test that reads only one side into that side, whether it comes from the join's own condition
// or from downstream. It returns the tests that have to stay after the join.
func (p *pusher) pushIntoJoin(box *graph.Box, spec *graph.Join, tests []*expr.Expr) []*expr.Expr {
	leftWidth := len(box.Input(graph.Left).Columns)
	// A side is padded with NULLs where the other side's unmatched rows are kept.
	keepsUnmatched := [2]bool{spec.KeepsUnmatched(graph.Left), spec.KeepsUnmatched(graph.Right)}
	var moved [2][]*expr.Expr
	move := func(test *expr.Expr, forbidden [2]bool) bool {
		side, ok := onlySide(test, leftWidth)
		if !ok || forbidden[side] || scalar.IsVolatile(test) || box.Input(side).Retracts && builtin.ReadsClock(test) {
			return false
		}
		moved[side] = append(moved[side], test.Renumber(func(column int) int { return column - side*leftWidth }))
		return true
	}

	join := *spec
	join.Other = expr.Conjoin(slices.DeleteFunc(spec.Other.Conjuncts(), func(test *expr.Expr) bool {
		return move(test, keepsUnmatched)
	}))
	box.Spec = &join
	padded := [2]bool{keepsUnmatched[graph.Right], keepsUnmatched[graph.Left]}
	tests = slices.DeleteFunc(slices.Clone(tests), func(test *expr.Expr) bool {
		test = test.Renumber(func(column int) int { return spec.Keep[column] })
		return move(test, padded) || addLookupKey(&join, test, leftWidth)
	})
	for side := range box.Inputs {
		box.Inputs[side] = p.pushFrom(box, side, moved[side])
	}
	return tests
}

// addLookupKey turns a test into a key of an inner lookup, if the test equates a column of each side. The translator
// does that for other joins, but it builds a LOOKUP JOIN before it reads WHERE.
func addLookupKey(join *graph.Join, test *expr.Expr, leftWidth int) bool {
	if !join.Lookup || join.Type != graph.InnerJoin || test.Op != expr.Call || test.Name != "=" {
		return false
	}
	a, b := test.Args[0], test.Args[1]
	left, right := min(a.Index, b.Index), max(a.Index, b.Index)-leftWidth
	isAlike := a.Type.Kind == b.Type.Kind || a.Type.IsInteger() && b.Type.IsInteger()
	if a.Op != expr.Column || b.Op != expr.Column || !isAlike || left >= leftWidth || right < 0 {
		return false
	}
	join.Keys = append(slices.Clip(join.Keys), graph.JoinKey{Left: left, Right: right})
	return true
}

// onlySide finds the one side of a join that a test reads.
func onlySide(test *expr.Expr, leftWidth int) (side int, ok bool) {
	var readsLeft, readsRight bool
	test.EachColumn(func(column int) {
		readsLeft, readsRight = readsLeft || column < leftWidth, readsRight || column >= leftWidth
	})
	if readsRight {
		return graph.Right, !readsLeft
	}
	return graph.Left, readsLeft
}

func withFilter(input graph.Port, tests []*expr.Expr) graph.Port {
	if len(tests) == 0 {
		return input
	}
	schema := input.Box.Schema
	filter := &graph.Filter{Predicate: expr.Conjoin(tests), Keep: lists.Range(0, len(schema.Columns))}
	return graph.Port{Box: &graph.Box{Spec: filter, Inputs: []graph.Port{input}, Schema: schema, Barrier: input.Box.Barrier}}
}
