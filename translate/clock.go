package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/types"
)

// In a result that is kept current, now() is the present. A Clock box goes before each Filter or Map that
// compares a row with it. Any other use stays in the graph, where checkClock finds it and refuses the query.

// keepsCurrent reports whether now() is the present, and not the time of a transaction or a commit.
func (t *translator) keepsCurrent() bool { return t.emitsChanges && t.survey == nil }

// followsClock reports whether an expression reads the present, and only in ways that can be kept current.
func (t *translator) followsClock(e *expr.Expr) bool {
	if !t.keepsCurrent() || !e.Any(builtin.IsPresent) {
		return false
	}
	t.spend(sizeOf(e) * heightOf(e))
	return !t.failed() && strayIn(e) == nil
}

func strayIn(e *expr.Expr) *expr.Expr {
	_, stray := temporal.Comparisons(e)
	return stray
}

func sizeOf(e *expr.Expr) (nodes int) {
	e.Any(func(*expr.Expr) bool { nodes++; return false })
	return nodes
}

// withClock adds a Clock box if some expressions need one, and restates them over its column.
func (t *translator) withClock(in relation, exprs []*expr.Expr) (relation, []*expr.Expr) {
	if !in.endless() || !slices.ContainsFunc(exprs, t.followsClock) {
		return in, exprs
	}
	spec, instant := &graph.Clock{}, t.newColumn("now", types.Timestamptz.Type())
	exprs = mapped(exprs, func(e *expr.Expr) *expr.Expr {
		if !t.followsClock(e) {
			return e
		}
		comparisons, _ := temporal.Comparisons(in.localize(e))
		for _, comparison := range comparisons {
			if t.spend(len(spec.Comparisons)); !slices.ContainsFunc(spec.Comparisons, comparison.Equal) {
				spec.Comparisons = append(spec.Comparisons, comparison)
			}
		}
		return temporal.At(e, t.ref(instant))
	})
	out := t.emit(spec, append(slices.Clip(in.ids), instant), nil, in)
	return t.revises(out, "a comparison with now()", "Compare with _time."), exprs
}

// filterByClock is filter for conditions of which some follow the clock. The others go first, so that
// the Clock box holds no row which they rule out.
func (t *translator) filterByClock(in relation, conditions []*expr.Expr) relation {
	timed, plain := lists.Partition(conditions, t.followsClock)
	in = t.provide(t.filter(in, plain...), timed...)
	rows, timed := t.withClock(in, timed)
	return t.emit(&graph.Filter{Predicate: rows.localize(expr.Conjoin(timed)), Keep: upTo(len(in.ids))}, in.ids, rows.times(), rows)
}

// clockAfterJoins takes out of a set the conditions on the clock that have to wait until it is joined. The rest
// filter their inputs first, so that a join lets go of the rows which they drop.
func (t *translator) clockAfterJoins(set joinSet) (joinSet, []*expr.Expr) {
	if !slices.ContainsFunc(set.conditions, t.followsClock) {
		return set, nil
	}
	// A lookup, a time bound and commit_time() need rows that are final.
	needsFinalRows := t.looksUpJoins() && !t.guessesLookups || slices.ContainsFunc(set.conditions, func(e *expr.Expr) bool {
		timed, _ := lists.Partition(set.inputs, func(in relation) bool { return len(shared(idsIn(e), t.streamTimes(in))) > 0 })
		return !t.followsClock(e) && (len(timed) > 1 || builtin.ReadsClock(e))
	})
	var last []*expr.Expr
	last, set.conditions = lists.Partition(set.conditions, func(e *expr.Expr) bool {
		taker := slices.IndexFunc(set.inputs, func(in relation) bool { return in.hasAll(idsIn(e)) })
		return t.followsClock(e) && (needsFinalRows || taker < 0 || !set.inputs[taker].endless())
	})
	return set, last
}

// joinByClock is join for conditions of which some follow the clock. Those become a filter or a column, since
// a Join box keeps nothing current. It reports false if they cannot.
func (t *translator) joinByClock(kind graph.JoinType, left, right relation, conditions []*expr.Expr, within *timeBound) (relation, bool) {
	timed, plain := lists.Partition(conditions, t.followsClock)
	if len(timed) == 0 || !left.endless() && !right.endless() {
		return left, false
	}
	if kind == graph.InnerJoin {
		return t.filter(t.join(kind, left, right, plain, within), timed...), true
	}
	computes := func(side relation) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return side.endless() && side.hasAll(idsIn(e)) }
	}
	onRight, rest := lists.Partition(timed, computes(right))
	onLeft, onBoth := lists.Partition(rest, computes(left))
	switch {
	case within != nil:
		t.fail(errClockUnder("an outer join with WITHIN"))
		return left, true
	case len(onBoth) == 0:
		l, r := t.compute(left, onLeft), t.compute(right, onRight)
		conditions = slices.Concat(plain, mapped(onLeft, t.replaceComputed(l)), mapped(onRight, t.replaceComputed(r)))
		return t.join(kind, l.relation, r.relation, conditions, nil), true
	case kind == graph.FullJoin:
		return left, false
	case kind == graph.RightJoin:
		left, right = right, left
	}
	// The matches are found for each distinct value that the conditions read, and each row then takes those of its own.
	values := t.distinctValues(left, shared(merged(idsIn(conditions...), right.ids), left.ids))
	return t.join(graph.LeftJoin, left, t.join(graph.InnerJoin, values, right, conditions, nil), nil, nil), true
}

const commitTimeHint = "For the time of a row's commit, use _time, or commit_time() where there is no such column."

func errClockUnder(what string) *sqlerr.Error {
	return sqlerr.Unsupported("%s over a comparison with now()", what).
		WithDetail("It needs rows that are final, and the passing of time would take them back.").
		WithHint("Compare with now() afterwards, as in HAVING or in the query that reads the result. " + commitTimeHint)
}

// errFrozen refuses a use of the present that would keep the value which it had at first.
func (t *translator) errFrozen(call *expr.Expr) *sqlerr.Error {
	location, isWritten := t.locations[call]
	if !isWritten {
		location = nowhere
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "this use of the present time cannot be kept current").At(location).
		WithDetail("A result that is kept current can only compare the rows of a stream, a table or a view with the clock, as in ts > now() - interval '1 hour'.").
		WithHint(commitTimeHint + " For the present, call now() in the query that reads the result.")
}

// checkNotFrozen refuses the present in what is computed only once.
func (t *translator) checkNotFrozen(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Any(func(node *expr.Expr) bool {
			if t.keepsCurrent() && (builtin.IsPresent(node) || node.Op == expr.Call && node.Name == "clock_timestamp") {
				if stray := strayIn(e); stray != nil {
					node = stray
				}
				t.fail(t.errFrozen(node))
			}
			return t.failed()
		})
	}
}

// checkClock refuses a graph in which something that depends on the present would not be kept current.
func (t *translator) checkClock(g *graph.Graph) {
	if !t.keepsCurrent() || t.env.Defines == nil && !g.Output().Schema.Endless {
		return
	}
	t.checkNotFrozen(t.foldExprs...)
	revised, limited := map[*graph.Box]bool{}, map[*graph.Box]bool{}
	for _, box := range g.Boxes {
		_, revised[box] = box.Spec.(*graph.Clock)
		_, isLimit := box.Spec.(*graph.Limit)
		if limited[box] = isLimit && box.Schema.Endless; !revised[box] {
			t.checkNotFrozen(box.Exprs()...)
		}
		for port, input := range box.Inputs {
			if what := needsFinalRows(box, port); what != "" && revised[input.Box] {
				t.fail(errClockUnder(what))
			}
			t.refuse(revised[box] && limited[input.Box], "a comparison with now() after a LIMIT that ends a continuous query", nowhere)
		}
		for _, input := range box.Inputs {
			revised[box] = revised[box] || revised[input.Box] && box.Schema.Retracts
			limited[box] = limited[box] || limited[input.Box]
		}
	}
}

// needsFinalRows names a box if it cannot have rows taken back on an input, and otherwise gives "".
func needsFinalRows(box *graph.Box, port int) string {
	switch spec := box.Spec.(type) {
	case graph.Windowed, *graph.Label:
		return "a window"
	case *graph.Join:
		if spec.Lookup && port == graph.Left {
			return "a lookup"
		}
	}
	if timed, ok := box.Spec.(graph.Timed); ok && timed.TimeColumn(port) != graph.None {
		return "a join or a sort by time"
	}
	return ""
}

// checkNotByClock refuses something that needs final rows, if a Clock box is why they are not.
func (t *translator) checkNotByClock(in relation, what string, location int32) {
	isClock := func(box *graph.Box) bool { _, ok := box.Spec.(*graph.Clock); return ok }
	if in.schema().Retracts && slices.ContainsFunc(graph.Upstream(in.port).Boxes, isClock) {
		t.fail(errClockUnder(what).At(location))
	}
}
