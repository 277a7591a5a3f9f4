package translate

import (
	"slices"

	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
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
			b.refuse(!join.right.hasAll(reads), "an aggregate over both sides of a RESAMPLE JOIN", c.location)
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
	if !left.isTime(join.within.left) {
		t.fail(sqlerr.Unsupported("a RESAMPLE JOIN followed by a join with no time bound").At(join.location).
			WithHint("Put the RESAMPLE JOIN and its aggregates in a subquery."))
		return left
	}
	left, right := t.provideSides(graph.LeftJoin, left, join.right, join.conditions)
	t.refuse(len(right.outer) > 0, "a RESAMPLE JOIN whose right side refers to another query", join.location)
	match, left, right := t.match(left, right, join.conditions, join.within)
	inputs := t.compute(right, callInputs(join.calls))
	spec := &graph.ResampleJoin{Match: match, Calls: t.lowerCalls(join.calls, inputs, true)}
	return t.emit(spec, slices.Concat(left.ids, callIDs(join.calls)), left.times(), left, inputs.relation)
}
