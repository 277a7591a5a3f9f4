// Package changes has the operators that reshape a stream of insertions and retractions: Net, which reduces those
// of a commit to their net effect, and Transient, which retracts each train when the next comes.
package changes

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Net gathers the changes of a commit, and sends their net effect when it settles. A row whose changes cancel is
// forgotten at once.
type Net struct {
	out     emit.Changes
	changes *rowstore.Multiset
	order   []rowstore.Ref // by first arrival, with rowstore.None where a row has cancelled
	places  []int32        // by reference: its index in order
	rows    []int32
}

// NewNet makes the operator for a Net box.
func NewNet(node *graph.Box, _ *graph.Net, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	return NetOf(node.Schema, out), nil
}

// NetOf returns a Net for another operator to send its rows through.
func NetOf(schema graph.Schema, out operator.Outlet) *Net {
	changes := rowstore.NewMultiset(schema.Columns)
	return &Net{changes: changes, out: emit.NewChanges(schema, out, changes.Store())}
}

// Push implements operator.Box.
func (n *Net) Push(_ int, t *train.Train) error {
	n.rows = lists.AppendUpTo(n.rows[:0], t.Len)
	refs := n.changes.Find(t, n.rows)
	n.places = lists.Extend(n.places, n.changes.Span())
	for row, ref := range refs {
		if n.changes.Count(ref) == 0 {
			n.places[ref], n.order = int32(len(n.order)), append(n.order, ref)
		}
		if n.changes.Change(ref, int64(t.Diff(row))) == 0 {
			n.order[n.places[ref]] = rowstore.None
		}
	}
	n.changes.FreeUnused(refs)
	if len(n.order) > 2*n.changes.Len()+train.TargetRows {
		n.closeGaps()
	}
	return nil
}

func (n *Net) closeGaps() {
	kept := n.order[:0]
	for _, ref := range n.order {
		if ref != rowstore.None {
			n.places[ref], kept = int32(len(kept)), append(kept, ref)
		}
	}
	n.order = kept
}

// Settle implements operator.Settler. It sends all the retractions first.
func (n *Net) Settle() error {
	n.closeGaps()
	for _, diff := range [...]int8{train.Retraction, train.Insertion} {
		for _, ref := range n.order {
			if err := n.out.Put(ref, diff, int64(diff)*n.changes.Count(ref)); err != nil {
				return err
			}
		}
	}
	if err := n.out.Flush(); err != nil {
		return err
	}
	n.changes.Free(n.order)
	if n.order = n.order[:0]; n.changes.Span() == 0 {
		n.order, n.places = nil, nil
	}
	return nil
}

// End implements operator.Box.
func (n *Net) End(int) error { return n.Settle() }

// Archive implements operator.Box.
func (n *Net) Archive(a *state.Archive) { operator.RequireSettled(a, n.changes.Len() == 0) }

// StateBytes implements operator.Box.
func (n *Net) StateBytes() int {
	return n.changes.Bytes() + lists.Footprint(n.order) + lists.Footprint(n.places)
}
