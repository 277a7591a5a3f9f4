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
		// In the middle of a commit a join may send a pair that the view never has, and then retract it.
		if b.report.Charge(len(boxes)); slices.ContainsFunc(boxes, graph.Is[*graph.Join]) {
			rows = b.Net(rows)
		}
	}
	b.barrier = enclosing
	return rows
}
