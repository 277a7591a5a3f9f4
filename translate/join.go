package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
)

// joinSet is relations that are yet to be inner-joined. It stays open for as long as it can, so
// that conditions from WHERE serve as keys and time bounds just as those from ON do.
type joinSet struct {
	inputs     []relation
	conditions []*expr.Expr
}

func setOf(r relation) joinSet { return joinSet{inputs: []relation{r}} }

func (s joinSet) plus(other joinSet) joinSet {
	return joinSet{slices.Concat(s.inputs, other.inputs), slices.Concat(s.conditions, other.conditions)}
}

// joinAll joins a set from left to right, except that an input waits until a condition links it.
func (t *translator) joinAll(set joinSet) relation {
	var all relation
	for _, in := range set.inputs {
		all.ids, all.outer = append(all.ids, in.ids...), append(all.outer, in.outer...)
	}
	inputs := slices.Concat(set.inputs, t.domains(all, idsIn(set.conditions...)))
	if len(inputs) == 1 {
		return t.filter(inputs[0], set.conditions...)
	}
	last, open := lists.Partition(set.conditions, isVolatile)
	take := func(ids []int) (ready []*expr.Expr) {
		ready, open = lists.Partition(open, func(e *expr.Expr) bool { return len(without(idsIn(e), ids)) == 0 })
		return ready
	}
	for i, in := range inputs {
		own := take(in.ids)
		if in.schema().Retracts {
			// The time of a commit is that of the row that looks these up, so it is left to the join.
			var timed []*expr.Expr
			timed, own = lists.Partition(own, func(e *expr.Expr) bool { return builtin.ReadsClock(e) && !t.followsClock(e) })
			open = append(open, timed...)
		}
		inputs[i] = t.filter(in, own...)
	}
	out, rest := inputs[0], inputs[1:]
	for len(rest) > 0 && !t.failed() {
		t.spend(len(rest) * len(open))
		next := bestLinked(out, rest, open)
		out = t.joinWritten(graph.InnerJoin, out, rest[next], take(slices.Concat(out.ids, rest[next].ids)))
		rest = slices.Delete(rest, next, next+1)
	}
	return t.filter(out, last...)
}

// joinPart joins some inputs of a set on the conditions that need no others, and gives the rest back.
func (t *translator) joinPart(inputs []relation, conditions []*expr.Expr) (relation, []*expr.Expr) {
	ids := slices.Concat(mapped(inputs, relation.own)...)
	ready, rest := lists.Partition(conditions, func(e *expr.Expr) bool { return len(without(idsIn(e), ids)) == 0 && !isVolatile(e) })
	return t.joinAll(joinSet{inputs, ready}), rest
}

// lookUpFirst joins the first n inputs of a set if they are a stream and its tables, and another stream
// follows. Joined in any other order, the tables would be read as of that stream's commits.
func (t *translator) lookUpFirst(set joinSet, n int) joinSet {
	if n >= len(set.inputs) || !t.looksUpJoins() {
		return set
	}
	first, rest := set.inputs[:n], set.inputs[n:]
	streams, others := lists.Partition(first, t.isStream)
	if len(streams) != 1 || !slices.ContainsFunc(others, t.isTable) || !slices.ContainsFunc(rest, t.isStream) {
		return set
	}
	joined, conditions := t.joinPart(first, set.conditions)
	return joinSet{append([]relation{joined}, rest...), conditions}
}

// bestLinked picks the first candidate that an equality links to left, else the first that any
// condition links, else the first.
func bestLinked(left relation, candidates []relation, conditions []*expr.Expr) int {
	linked := -1
	for i, right := range candidates {
		if len(shared(right.ids, left.ids)) > 0 {
			return i
		}
		for _, condition := range conditions {
			if _, ok := asEquality(condition, left, right); ok {
				return i
			}
			if linked < 0 && right.hasAll(without(idsIn(condition), left.ids)) {
				linked = i
			}
		}
	}
	return max(linked, 0)
}

// equality is a condition that can be a key of a join.
type equality struct {
	left, right *expr.Expr
	nullsMatch  bool
}

func asEquality(condition *expr.Expr, left, right relation) (equality, bool) {
	nullsMatch := condition.Op == expr.Not && condition.Args[0].Op == expr.IsDistinct
	if nullsMatch {
		condition = condition.Args[0]
	} else if condition.Op != expr.Call || condition.Name != "=" {
		return equality{}, false
	}
	a, b := condition.Args[0], condition.Args[1]
	comparable := a.Type.Kind == b.Type.Kind || a.Type.IsInteger() && b.Type.IsInteger()
	inA, inB := idsIn(a), idsIn(b)
	switch {
	case !comparable || len(inA) == 0 || len(inB) == 0 || isVolatile(condition) || hasNullOperand(condition):
		return equality{}, false
	case left.hasAll(inA) && right.hasAll(inB):
		return equality{a, b, nullsMatch}, true
	}
	return equality{b, a, nullsMatch}, left.hasAll(inB) && right.hasAll(inA)
}

// joinWritten is a join that the text asks for. It may be a lookup even where those that stand in for
// subqueries are not.
func (t *translator) joinWritten(kind graph.JoinType, left, right relation, conditions []*expr.Expr) relation {
	if !t.looksUpJoins() {
		return t.join(kind, left, right, conditions, nil)
	}
	if t.isTable(left) && t.isStream(right) {
		left, right, kind = right, left, kind.Mirrored()
	}
	if !t.isStream(left) || !t.isTable(right) || kind != graph.InnerJoin && kind != graph.LeftJoin {
		return t.join(kind, left, right, conditions, nil)
	}
	if left, right = t.provideSides(kind, left, right, conditions); !t.isStream(left) || !t.isTable(right) {
		return t.join(kind, left, right, conditions, nil)
	}
	return t.lookUp(kind, left, right, conditions)
}

// isStream and isTable tell the two sides of a lookup.
func (t *translator) isStream(r relation) bool { return t.appends(r) && len(r.outer) == 0 }

func (t *translator) isTable(r relation) bool {
	return !t.flows(r) && r.schema().Retracts && len(r.outer) == 0
}

// join joins two relations on some conditions, and on the columns of enclosing queries that both
// have. within is the bound of a WITHIN clause, or nil.
func (t *translator) join(kind graph.JoinType, left, right relation, conditions []*expr.Expr, within *timeBound) relation {
	left, right = t.provideSides(kind, left, right, conditions)
	if out, ok := t.joinByClock(kind, left, right, conditions, within); ok {
		return out
	}
	if kind == graph.InnerJoin && left.isOneEmptyRow() {
		return t.filter(right, conditions...)
	}
	common := shared(right.ids, left.ids)
	if len(common) == 0 {
		return t.joinDisjoint(kind, left, right, conditions, within)
	}
	outer := without(merged(left.outer, right.outer), slices.Concat(left.own(), right.own()))
	ids := merged(left.ids, right.ids)
	exprs := t.refs(ids)
	renamed := t.rename(right, common)
	for _, id := range common {
		at, copied := slices.Index(ids, id), t.ref(renamed.ids[right.position(id)])
		conditions = append(slices.Clip(conditions), not(expr.NewTest(expr.IsDistinct, t.ref(id), copied)))
		switch kind {
		case graph.RightJoin:
			exprs[at] = copied
		case graph.FullJoin:
			exprs[at] = expr.NewCoalesce(exprs[at], copied)
		}
	}
	out := t.mapTo(t.joinDisjoint(kind, left, renamed, conditions, within), ids, exprs)
	out.outer = outer
	return out
}

// provideSides gives the sides of a join what its conditions read. A side whose unmatched rows are
// sent must also have every column of an enclosing query that the other has.
func (t *translator) provideSides(kind graph.JoinType, left, right relation, conditions []*expr.Expr) (relation, relation) {
	for _, e := range t.refs(without(idsIn(conditions...), slices.Concat(left.ids, right.ids))) {
		needs := t.dependencies(e)
		switch {
		case len(shared(needs, right.own())) == 0:
			left = t.provide(left, e)
		case len(shared(needs, left.own())) == 0:
			right = t.provide(right, e)
		default:
			t.fail(sqlerr.Unsupported("a subquery in the condition of this join that refers to both of its sides"))
		}
	}
	if kind == graph.LeftJoin || kind == graph.FullJoin {
		left = t.correlate(left, right.outer)
	}
	if kind == graph.RightJoin || kind == graph.FullJoin {
		right = t.correlate(right, left.outer)
	}
	return left, right
}

func (t *translator) joinDisjoint(kind graph.JoinType, left, right relation, conditions []*expr.Expr, within *timeBound) relation {
	if within == nil && t.tryLookup(kind, left, right) {
		return t.lookUp(kind, left, right, conditions)
	}
	if out, ok := t.joinStreamsFirst(kind, left, right, conditions, within); ok {
		return out
	}
	if within != nil && (left.schema().Retracts || right.schema().Retracts) {
		t.fail(errNeedsFinalRows("a join with WITHIN"))
		return left
	}
	if right.endless() && !left.endless() {
		// The right side is read first, and only a finite one can be read to its end.
		left, right, within, kind = right, left, within.mirrored(), kind.Mirrored()
	}
	match, left, right := t.match(left, right, conditions, within)
	t.noteExactJoin(left, right)
	ids := slices.Concat(left.ids, right.ids)
	isLookup := !right.endless() && (kind == graph.InnerJoin || kind == graph.LeftJoin)
	var times []int
	switch {
	case match.Bound != nil || !left.endless():
		times = slices.Concat(left.times(), right.times())
	case isLookup:
		times = left.times()
	}
	out := t.emit(&graph.Join{Type: kind, Match: match, Keep: upTo(len(ids))}, ids, times, left, right)
	const what = "an outer join with no time bound"
	ofStreams := t.flows(left) && t.flows(right)
	keepsTable := kind != graph.InnerJoin && (kind != graph.RightJoin && !t.flows(left) || kind != graph.LeftJoin && !t.flows(right))
	if match.Bound == nil && (ofStreams && kind != graph.InnerJoin || keepsTable) {
		t.looksBack(out, what)
	}
	if match.Bound != nil || !out.endless() || isLookup {
		return out
	}
	if kind == graph.InnerJoin {
		return out
	}
	return t.revises(out, what, "Bound it in time, as in ON … WITHIN '1 minute'.")
}

// appends reports whether a relation grows for as long as its streams do.
func (t *translator) appends(r relation) bool { return r.endless() && !r.schema().Retracts }

// match sorts a join's conditions into keys, a time bound and the rest. It returns the sides with
// the keys computed.
func (t *translator) match(left, right relation, conditions []*expr.Expr, bound *timeBound) (graph.Match, relation, relation) {
	if bound != nil || left.endless() == right.endless() {
		bound, conditions = t.findTimeBound(left, right, conditions, bound)
	}
	return t.matchWithin(left, right, conditions, bound)
}

// matchWithin is match for a join whose time bound, or lack of one, is settled.
func (t *translator) matchWithin(left, right relation, conditions []*expr.Expr, bound *timeBound) (graph.Match, relation, relation) {
	var keys []equality
	var others []*expr.Expr
	for _, condition := range conditions {
		if key, ok := asEquality(condition, left, right); ok {
			keys = append(keys, key)
		} else {
			others = append(others, condition)
		}
	}
	l := t.compute(left, mapped(keys, func(key equality) *expr.Expr { return key.left }))
	r := t.compute(right, mapped(keys, func(key equality) *expr.Expr { return key.right }))
	match := graph.Match{Keys: mapped(keys, func(key equality) graph.JoinKey {
		return graph.JoinKey{Left: l.at(key.left), Right: r.at(key.right), NullsMatch: key.nullsMatch}
	})}
	if bound != nil {
		match.Bound = &graph.TimeBound{Left: l.position(bound.left), Right: r.position(bound.right), Low: bound.low, High: bound.high}
	}
	if len(others) > 0 {
		match.Other = relation{ids: slices.Concat(l.ids, r.ids)}.localize(expr.Conjoin(others))
	}
	return match, l.relation, r.relation
}
