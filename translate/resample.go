package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
)

// resampling is a RESAMPLE JOIN. It leaves the rows on its left as they are, so it can wait until
// the select list has said which aggregates it is to add to them.
type resampling struct {
	right      relation
	conditions []*expr.Expr
	within     *timeBound
	calls      []*call
	location   int32
}

func (t *translator) deferResampling(sides source, left relation, join *resampling) source {
	for _, id := range join.right.own() {
		t.columns[id].resampledBy = join
	}
	sides.fields = slices.Clone(sides.fields)
	for i, f := range sides.fields {
		sides.fields[i].hidden = f.hidden || slices.ContainsFunc(idsIn(f.value), join.right.has)
	}
	return source{setOf(left), sides.names, append(sides.resamplings, join)}
}

// resamplingOf finds the RESAMPLE JOIN that an aggregate belongs to, or gives nil.
func (b binder) resamplingOf(c *call, reads []int) *resampling {
	joins := b.block.resamplings
	for _, join := range joins {
		if slices.ContainsFunc(reads, join.right.has) {
			b.refuse(slices.ContainsFunc(reads, func(id int) bool { return b.columns[id].resampledBy != nil && !join.right.has(id) }),
				"an aggregate over the right sides of two RESAMPLE JOINs", c.location)
			return join
		}
	}
	if len(reads) > 0 || len(joins) == 0 || b.block.isGrouped {
		return nil
	}
	if len(joins) > 1 {
		b.fail(sqlerr.New(sqlerr.GroupingError, "it is not clear which RESAMPLE JOIN %s belongs to", c.name).
			At(c.location).WithHint("Give it a column of that join's right side."))
	}
	return joins[0]
}

func (t *translator) resample(left relation, join *resampling) relation {
	if t.failed() {
		return left
	}
	stream := t.unjoin(left)
	t.needsFinalRows = t.needsFinalRows || stream.joined != nil
	if left = stream.relation; t.mayBeJoined(join.right) || t.isHidden(stream) || !t.admitsAll(stream, slices.Concat(join.conditions, callInputs(join.calls))) {
		t.fail(errNeedsFinalRows("a RESAMPLE JOIN").At(join.location))
		return left
	}
	if !left.isTime(join.within.left) {
		t.fail(sqlerr.Unsupported("a RESAMPLE JOIN followed by a join with no time bound").At(join.location).
			WithHint("Put the RESAMPLE JOIN and its aggregates in a subquery."))
		return left
	}
	left, right := t.provideSides(graph.LeftJoin, left, join.right, slices.Concat(join.conditions, callInputs(join.calls)))
	t.refuse(len(right.outer) > 0, "a RESAMPLE JOIN whose right side refers to another query", join.location)
	match, left, right := t.match(left, right, join.conditions, join.within)
	spec, reads := &graph.ResampleJoin{Match: match}, callInputs(join.calls)
	var inputs computed
	if right.hasAll(idsIn(reads...)) {
		inputs = t.compute(right, reads)
		right = inputs.relation
	} else {
		inputs, spec.Arguments = t.computeForPairs(left, right, reads)
	}
	spec.Calls = t.lowerCalls(join.calls, inputs, true)
	return t.rejoin(stream, t.emit(spec, slices.Concat(left.ids, callIDs(join.calls)), left.times(), left, right))
}

// computeForPairs is compute for expressions that a join is to evaluate itself, for each pair of rows.
// The right side's time goes with them.
func (t *translator) computeForPairs(left, right relation, exprs []*expr.Expr) (computed, []*expr.Expr) {
	c := computed{relation{ids: []int{right.time}, time: right.time}, map[*expr.Expr]int{}}
	for _, e := range exprs {
		c.idOf[e] = t.newColumn("", e.Type)
		c.ids = append(c.ids, c.idOf[e])
	}
	pair := relation{ids: slices.Concat(left.ids, right.ids)}
	return c, mapped(slices.Insert(exprs, 0, t.ref(right.time)), pair.localize)
}
