package decorrelate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/rel"
)

// Drive has translate build a LATERAL subquery over the rows of a relation themselves, in place of their domain.
// The rows come out with the subquery's columns added. With keepsAll the join is a LEFT JOIN.
//
// The distinct values of a stream are never complete, so a subquery that is joined to them gives no final rows.
// One that treats each row by itself needs no domain. Drive reports whether the subquery is of that kind; if not,
// its result is to be discarded.
func (p *Planner) Drive(in rel.Relation, keepsAll bool, translate func() rel.Relation) (rel.Relation, bool) {
	if len(in.Outer) > 0 {
		return in, false
	}
	// A box of its own tells these rows from those that the subquery may read from the same WITH query.
	driver, enclosing := p.build.Extend(in, nil, nil), p.driver
	p.driver = sourceOf(driver)
	p.setSource(driver.IDs, p.driver)
	out := translate()
	p.driver = enclosing
	if out.Outer = nil; out.IsTime(in.Time) {
		out.Time = in.Time
	}
	isLookup := p.joins.Lookups().ForSubqueries() && out.Retracts() && !in.Retracts()
	return out, !isLookup && out.HasAll(in.IDs) && isRowByRow(out.Box(), driver.Box(), keepsAll)
}

// isRowByRow reports whether each row of a result comes from one row of a driver, whatever the driver's other
// rows are. With keepsAll, each row of the driver must also be sure to give a row.
func isRowByRow(result, driver *graph.Box, keepsAll bool) bool {
	driven := map[*graph.Box]bool{driver: true}
	isDriven := func(input graph.Port) bool { return driven[input.Box] }
	for _, box := range graph.New(result).Boxes {
		inputs := len(lists.Filter(box.Inputs, isDriven))
		if inputs == 0 {
			continue
		}
		// Any kind that is not listed is taken to mix rows. The subquery is then joined to a domain, which is always right.
		switch spec := box.Spec.(type) {
		case *graph.Map:
			driven[box] = true
		case *graph.Union:
			driven[box] = inputs == len(box.Inputs)
		case *graph.Filter:
			driven[box] = !keepsAll
		case *graph.Series:
			driven[box] = !keepsAll || spec.KeepsAll
		case *graph.Join:
			driven[box] = inputs == 1 && (spec.Type == graph.InnerJoin && !keepsAll || spec.Type == graph.LeftJoin && isDriven(box.Inputs[graph.Left]))
		}
		if !driven[box] {
			return false
		}
	}
	return driven[result]
}
