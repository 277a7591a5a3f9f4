package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/function/predicate"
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
	if !graph.Is[*graph.Join](chooser) || !crossesBarrier(box, chooser) {
		return false
	}
	switch spec := box.Spec.(type) {
	case *graph.Scan, *graph.Net:
		return false
	case *graph.Filter:
		return predicate.MayFail(spec.Predicate)
	case *graph.Map:
		return slices.ContainsFunc(spec.Exprs, predicate.MayFail)
	case *graph.Join:
		return spec.Other != nil && predicate.MayFail(spec.Other)
	}
	return true
}
