package joins

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// Set is relations that are yet to be inner-joined. It is left open for as long as possible, so that
// conditions from WHERE serve as keys and time bounds just as those from ON do.
type Set struct {
	Inputs     []rel.Relation
	Conditions []*expr.Expr
}

// SetOf is the set of one relation.
func SetOf(r rel.Relation, conditions ...*expr.Expr) Set { return Set{[]rel.Relation{r}, conditions} }

// Plus puts two sets together.
func (s Set) Plus(other Set) Set {
	return Set{slices.Concat(s.Inputs, other.Inputs), slices.Concat(s.Conditions, other.Conditions)}
}

// Has reports whether any input has a column.
func (s Set) Has(id int) bool {
	return slices.ContainsFunc(s.Inputs, func(in rel.Relation) bool { return in.Has(id) })
}

// Close joins a set. Conditions that have subqueries come last, when there are fewest rows.
func (p *Planner) Close(set Set) rel.Relation {
	var last []*expr.Expr
	last, set.Conditions = lists.Partition(set.Conditions, p.columns.HasSubquery)
	for _, condition := range last {
		if condition.Op == expr.Column {
			p.columns.At(condition.Index).Subquery.Required = true
		}
	}
	set, timed := p.deferClockConditions(set)
	rows := p.joinAll(set)
	p.narrowDomains(rows, last)
	return p.build.Filter(rows, slices.Concat(last, timed)...)
}

// joinAll joins a set from left to right, except that an input waits until a condition links it to those before.
func (p *Planner) joinAll(set Set) rel.Relation {
	var all rel.Relation
	for _, in := range set.Inputs {
		all.IDs, all.Outer = append(all.IDs, in.IDs...), append(all.Outer, in.Outer...)
	}
	inputs := slices.Concat(set.Inputs, p.supplier.Domains(all, scalar.ColumnsIn(set.Conditions...)))
	if len(inputs) == 1 {
		return p.build.Filter(inputs[0], set.Conditions...)
	}
	last, open := lists.Partition(set.Conditions, scalar.IsVolatile)
	take := func(ids []int) (ready []*expr.Expr) {
		ready, open = lists.Partition(open, func(e *expr.Expr) bool { return lists.IsSubset(scalar.ColumnsIn(e), ids) })
		return ready
	}
	for i, in := range inputs {
		own := take(in.IDs)
		if in.Retracts() {
			// A condition on the time of a commit means that of the row which looks these rows up, so it is left to the join.
			var timed []*expr.Expr
			timed, own = lists.Partition(own, func(e *expr.Expr) bool { return builtin.ReadsClock(e) && !p.clock.FollowsClock(e) })
			open = append(open, timed...)
		}
		inputs[i] = p.build.Filter(in, own...)
	}
	out, rest := inputs[0], inputs[1:]
	for len(rest) > 0 && !p.report.Failed() {
		p.report.Charge(len(rest) * len(open))
		next := bestLinked(out, rest, open)
		out = p.JoinOrLookUp(graph.InnerJoin, out, rest[next], take(slices.Concat(out.IDs, rest[next].IDs)))
		rest = slices.Delete(rest, next, next+1)
	}
	return p.build.Filter(out, last...)
}

// JoinPart joins some inputs of a set on the conditions that need no other input, and gives back the rest of the conditions.
func (p *Planner) JoinPart(inputs []rel.Relation, conditions []*expr.Expr) (rel.Relation, []*expr.Expr) {
	ids := slices.Concat(lists.Map(inputs, rel.Relation.Own)...)
	ready, rest := lists.Partition(conditions, func(e *expr.Expr) bool { return lists.IsSubset(scalar.ColumnsIn(e), ids) && !scalar.IsVolatile(e) })
	return p.joinAll(Set{inputs, ready}), rest
}

// bestLinked picks the first candidate that an equality links to left, else the first that any condition links, else the first.
func bestLinked(left rel.Relation, candidates []rel.Relation, conditions []*expr.Expr) int {
	linked := -1
	for i, right := range candidates {
		if slices.ContainsFunc(right.IDs, left.Has) {
			return i
		}
		for _, condition := range conditions {
			if _, ok := AsEquality(condition, left.IDs, right.IDs); ok {
				return i
			}
			if linked < 0 && right.HasAll(lists.Without(scalar.ColumnsIn(condition), left.IDs)) {
				linked = i
			}
		}
	}
	return max(linked, 0)
}
