package rewrite

import (
	"slices"

	"aurora-sql/graph"
)

// An error may quote its row, and even one that does not shows that there was such a row. So no rewrite lets
// an expression that can fail see the rows behind a security barrier. See graph.Box.Barrier.

// crossesBarrier reports whether a box may see rows that are hidden from the author of another, its reader.
func crossesBarrier(reader, box *graph.Box) bool {
	return box.Barrier != 0 && box.Barrier != reader.Barrier
}

// wouldReveal reports whether the errors of a box would tell which keys a join behind a barrier has chosen for it.
// That can be so of the argument of a superbox.
func wouldReveal(chooser, box *graph.Box) bool {
	if _, isJoin := chooser.Spec.(*graph.Join); !isJoin || !crossesBarrier(box, chooser) {
		return false
	}
	switch spec := box.Spec.(type) {
	case *graph.Scan, *graph.Net:
		return false
	case *graph.Filter:
		return mayFail(spec.Predicate)
	case *graph.Map:
		return slices.ContainsFunc(spec.Exprs, mayFail)
	case *graph.Join:
		return spec.Other != nil && mayFail(spec.Other)
	}
	return true
}
