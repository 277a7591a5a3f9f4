package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// net holds the changes since it last settled. A row whose changes cancel is forgotten at once.
type net struct {
	out     changeSender
	changes tally
	order   []rowstore.Ref // by first arrival, with rowstore.None where a row has cancelled
	places  []int32        // by reference: where in order it is
	rows    []int32
}

func newNet(node *graph.Box, out Outlet) *net {
	n := &net{changes: newTally(node.Schema)}
	n.out = changeSender{outbox: newOutbox(node.Schema, out), store: n.changes.Store}
	return n
}

func (n *net) Push(_ int, t *train.Train) error {
	n.rows = lists.AppendUpTo(n.rows[:0], t.Len)
	refs := n.changes.find(t, n.rows)
	n.places = lists.Extend(n.places, n.changes.Span())
	for row, ref := range refs {
		count := &n.changes.counts[ref]
		if *count == 0 {
			n.places[ref], n.order = int32(len(n.order)), append(n.order, ref)
		}
		if *count += int64(t.Diff(row)); *count == 0 {
			n.order[n.places[ref]] = rowstore.None
		}
	}
	n.changes.freeUnused(refs)
	if len(n.order) > 2*n.changes.Len()+train.TargetRows {
		n.closeGaps()
	}
	return nil
}

func (n *net) closeGaps() {
	kept := n.order[:0]
	for _, ref := range n.order {
		if ref != rowstore.None {
			n.places[ref], kept = int32(len(kept)), append(kept, ref)
		}
	}
	n.order = kept
}

func (n *net) Settle() error {
	n.closeGaps()
	for _, diff := range [...]int8{takenBack, added} {
		for _, ref := range n.order {
			if err := n.out.put(ref, diff, int64(diff)*n.changes.counts[ref]); err != nil {
				return err
			}
		}
	}
	if err := n.out.flush(); err != nil {
		return err
	}
	n.changes.free(n.order)
	if n.order = n.order[:0]; n.changes.Span() == 0 {
		n.order, n.places = nil, nil
	}
	return nil
}

func (n *net) End(int) error { return n.Settle() }

func (n *net) Archive(a *state.Archive) { RequireSettled(a, n.changes.Len() == 0) }

func (n *net) StateBytes() int {
	return n.changes.bytes() + lists.Footprint(n.order) + lists.Footprint(n.places)
}
