package rel

import (
	"slices"

	"aurora-sql/graph"
)

// Barrier is the id of the security barrier behind which boxes are being added, or 0.
func (b *Builder) Barrier() uint64 { return b.barrier }

// BehindBarrier marks the boxes that expand adds with a security barrier. Package rewrite keeps the
// expressions of the enclosing query out of them.
func (b *Builder) BehindBarrier(barrier uint64, expand func() Relation) Relation {
	enclosing := b.barrier
	b.barrier = barrier
	rows := expand()
	if rows.Retracts() {
		boxes := graph.New(rows.Box()).Boxes
		if b.report.Charge(len(boxes)); slices.ContainsFunc(boxes, maySendPhantoms) {
			rows = b.Net(rows)
		}
	}
	b.barrier = enclosing
	return rows
}

// maySendPhantoms reports whether a box may send a row in the middle of a commit that its result never has, and
// then retract it. A Join does so when it has seen the changes to one input and not yet those to the other. Any
// other box with several inputs is taken to do the same, unless it is known not to.
func maySendPhantoms(box *graph.Box) bool {
	switch box.Spec.(type) {
	case *graph.Union, *graph.AsOfJoin, *graph.ResampleJoin, *graph.Loop:
		return false
	}
	return len(box.Inputs) > 1
}
