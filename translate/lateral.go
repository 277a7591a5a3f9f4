package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// A stream's distinct values are never complete, so a LATERAL subquery that is joined to them is
// not final. But one that treats each row by itself has no need of a domain: the stream's own rows
// can drive it, and they come out with its columns added.

// applyLateral reads the FROM item to the right of a join with no condition. If that is such a
// subquery, it gives the whole join as left. Otherwise the two sides are still to be joined.
func (b binder) applyLateral(left source, node *pg.Node, lateral names, kind graph.JoinType) (_, right source, applied bool) {
	before := b.findings
	right = b.fromItem(node, lateral)
	if b.failed() || !node.GetRangeSubselect().GetLateral() || len(left.resamplings) > 0 {
		return left, right, false
	}
	needed := right.inputs[0].outer
	if len(needed) == 0 || !slices.ContainsFunc(left.inputs, b.flows) ||
		slices.ContainsFunc(needed, func(id int) bool { return !left.has(id) }) {
		return left, right, false
	}
	after := b.findings
	b.findings = before
	set := joinSet{slices.Clone(left.inputs), left.conditions}
	at := slices.IndexFunc(set.inputs, func(in relation) bool { return in.hasAll(needed) })
	if at < 0 {
		set, at = setOf(b.close(set)), 0
	}
	if driven, offered, ok := b.drive(set.inputs[at], node, lateral, kind); ok {
		set.inputs[at] = driven
		return source{joinSet: set, names: b.beside(left.names, offered)}, source{}, true
	}
	b.findings = after
	b.exposeAll(left.joinSet)
	return left, right, false
}

// drive translates a subquery over the rows of a relation, and reports whether that is sound.
func (b binder) drive(in relation, node *pg.Node, lateral names, kind graph.JoinType) (relation, names, bool) {
	if len(in.outer) > 0 {
		return in, names{}, false
	}
	// A box of its own tells these rows from those that the subquery may read from the same CTE.
	driver, enclosing := b.extend(in, nil, nil), b.driver
	for _, id := range driver.ids {
		b.columns[id].source = func() *relation { return &driver }
	}
	b.driver = &driver
	item := b.fromItem(node, lateral)
	b.driver = enclosing

	out := item.inputs[0]
	if out.outer = nil; out.isTime(in.time) {
		out.time = in.time
	}
	isLookup := b.looksUpSubqueries() && out.schema().Retracts && !in.schema().Retracts
	return out, item.names, !isLookup && out.hasAll(in.ids) && isRowByRow(out.port.Box, driver.port.Box, kind == graph.LeftJoin)
}

// isRowByRow reports whether each row of a result comes from one row of a driver, whatever its
// other rows are. With keepsAll, each of those must also be sure to give a row.
func isRowByRow(result, driver *graph.Box, keepsAll bool) bool {
	driven := map[*graph.Box]bool{driver: true}
	isDriven := func(input graph.Port) bool { return driven[input.Box] }
	for _, box := range graph.New(result).Boxes {
		inputs, _ := lists.Partition(box.Inputs, isDriven)
		if len(inputs) == 0 {
			continue
		}
		switch spec := box.Spec.(type) {
		case *graph.Map:
			driven[box] = true
		case *graph.Union:
			driven[box] = len(inputs) == len(box.Inputs)
		case *graph.Filter:
			driven[box] = !keepsAll
		case *graph.Series:
			driven[box] = !keepsAll || spec.KeepsAll
		case *graph.Join:
			driven[box] = len(inputs) == 1 &&
				(spec.Type == graph.InnerJoin && !keepsAll || spec.Type == graph.LeftJoin && isDriven(box.Inputs[graph.Left]))
		}
		if !driven[box] {
			return false
		}
	}
	return driven[result]
}
