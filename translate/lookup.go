package translate

import (
	"slices"

	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
)

// A subquery over tables can serve a stream as a lookup, whatever it is made of. Its domains are then
// not all the values that the stream has ever had, but those of the train that is about to look it up.

// tryLookup readies the right side of a join to be looked up by the left, and reports whether it can be.
func (t *translator) tryLookup(kind graph.JoinType, left, right relation) bool {
	if !t.looksUp || !t.isStream(left) || !right.schema().Retracts || t.flows(right) || kind != graph.InnerJoin && kind != graph.LeftJoin {
		return false
	}
	domains := t.domainsOf(right, func(d *domain) bool { return d.ofStream })
	for _, box := range domains {
		if domain := t.domainAt[box]; !left.hasAll(domain.ids) || domain.host != nil && !keepsPace(left.port.Box, domain.host) {
			return false
		}
	}
	for _, box := range domains {
		if domain := t.domainAt[box]; domain.host == nil {
			values := t.emit(&graph.Transient{Keep: left.positions(domain.ids)}, domain.ids, nil, left)
			values.port.Box.Schema.Retracts = true
			drawFrom(box, values, domain.ids)
			domain.host = left.port.Box
		}
	}
	return true
}

// keepsPace reports whether a box has sent all that comes of a train of another before that sends its next.
func keepsPace(box, upstream *graph.Box) bool {
	for ; box != upstream; box = box.Inputs[graph.Left].Box {
		switch spec := box.Spec.(type) {
		case *graph.Map, *graph.Filter:
		case *graph.Join:
			if !spec.Lookup {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// lookUp joins a stream to what a relation that retracts holds at the time.
func (t *translator) lookUp(kind graph.JoinType, left, right relation, conditions []*expr.Expr) relation {
	match, left, right := t.matchWithin(left, right, conditions, nil)
	ids := slices.Concat(left.ids, right.ids)
	out := t.emit(&graph.Join{Type: kind, Lookup: true, Match: match, Keep: upTo(len(ids))}, ids, left.times(), left, right)
	out.port.Box.Schema.Retracts = false
	return out
}
