package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/function/predicate"
)

// An error message may quote a row, and even one that does not reveals that such a row exists. So no pass lets an
// expression that can fail see the rows that a security barrier hides. See graph.Box.Barrier.

// crossesBarrier reports whether box may see rows that are hidden from the author of reader.
func crossesBarrier(reader, box *graph.Box) bool {
	return box.Barrier != 0 && box.Barrier != reader.Barrier
}

// wouldReveal reports whether an error in box could reveal the keys to which chooser, a join inside a security barrier,
// has restricted it. That can happen when box is part of an argument of a superbox.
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
	default: // any other kind is assumed to be able to fail
		return true
	}
}
