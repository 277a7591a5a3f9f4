package aggregate

import (
	"cmp"
	"slices"

	"aurora-sql/internal/value/train"
)

// The states in this file read their results off a tree.

// treeExtreme is min and max, and so also bool_and and bool_or.
type treeExtreme struct {
	*tree
	side int
}

func (t *treeExtreme) result(slot int32, out *train.Vector) error {
	id := t.roots.of[slot]
	for id != none && t.nodes.of[id].children[t.side] != none {
		id = t.nodes.of[id].children[t.side]
	}
	return t.appendValue(id, out)
}

// occurrence is one of the rows of a node.
type occurrence struct {
	node    int32
	arrival int64
}

func (t *tree) compareOccurrences(a, b occurrence) int {
	return cmp.Or(t.compare(a.node, b.node), cmp.Compare(a.arrival, b.arrival))
}

// treeFirstLast is first and last.
type treeFirstLast struct {
	*tree
	best states[occurrence] // of each subtree
	sign int                // 1 for the last, -1 for the first
}

func newTreeFirstLast(a arguments, sign int) *treeFirstLast {
	t := &treeFirstLast{tree: newTree(a), sign: sign}
	t.arrivals = &arrivals{}
	return t
}

func (t *treeFirstLast) result(slot int32, out *train.Vector) error {
	t.best.extendTo(t.span + 1)
	t.summarize(t.roots.of[slot], func(id int32, n *node) {
		entry := t.arrivals.queues.of[id].head
		if t.sign > 0 {
			entry = t.arrivals.queues.of[id].tail
		}
		best := occurrence{id, t.arrivals.entries.of[entry].arrival}
		for _, child := range n.children {
			if child != none && t.sign*t.compareOccurrences(t.best.of[child], best) > 0 {
				best = t.best.of[child]
			}
		}
		t.best.of[id] = best
	})
	return t.appendValue(t.best.of[t.roots.of[slot]].node, out)
}

func (t *treeFirstLast) bytes() int { return t.tree.bytes() + t.best.bytes() }

// treeList is the functions whose result is as large as the group. It gives all the rows to the
// plain call.
type treeList struct {
	*tree
	plain accumulator

	listed states[occurrence] // scratch
	rows   *train.Train
	passed batch
}

func newTreeList(a arguments, start func(arguments) accumulator) *treeList {
	t := &treeList{tree: newTree(a)}
	t.arrivals, t.plain, t.rows = &arrivals{}, start(t.call), train.New(t.call.input)
	t.passed.columns = t.rows.Columns
	t.plain.grow()
	return t
}

func (t *treeList) result(slot int32, out *train.Vector) error {
	t.listed.of = t.listed.of[:0]
	t.rows.Reset()
	t.passed.clear()
	t.walk(t.roots.of[slot], func(id int32) {
		for entry := t.arrivals.queues.of[id].head; entry != none; entry = t.arrivals.entries.of[entry].next {
			t.listed.of = append(t.listed.of, occurrence{id, t.arrivals.entries.of[entry].arrival})
		}
	})
	slices.SortFunc(t.listed.of, t.compareOccurrences) // only ties are out of order
	for row, listed := range t.listed.of {
		for i, column := range t.values {
			if err := column.result(listed.node, t.rows.Columns[i]); err != nil {
				return err
			}
		}
		t.passed.include(int32(row), 0)
	}
	return resultOf(t.plain, &t.passed, out)
}

func (t *treeList) bytes() int {
	return t.tree.bytes() + t.plain.bytes() + t.listed.bytes() + t.rows.Footprint() + 8*cap(t.passed.rows)
}

// mergeTree makes a numeric aggregate retractable without subtracting. Each node has a slot of the plain call that
// aggregates its subtree, so a change costs one merge for each level.
type mergeTree struct {
	*tree
	plain accumulator
	slots int
	own   batch // the row of one node
}

// The first slots of a mergeTree's plain call are not those of nodes.
const (
	powerSlot = iota
	copySlot
	firstNodeSlot
)

func newMergeTree(a arguments, start func(arguments) accumulator) *mergeTree {
	t := &mergeTree{tree: newTree(a)}
	t.plain = start(t.call)
	for _, column := range t.values {
		t.own.columns = append(t.own.columns, column.fixed)
	}
	return t
}

func (t *mergeTree) result(slot int32, out *train.Vector) error {
	for ; t.slots <= firstNodeSlot+t.span; t.slots++ {
		t.plain.grow()
	}
	t.summarize(t.roots.of[slot], func(id int32, n *node) {
		total := firstNodeSlot + id
		t.plain.reset(total)
		t.plain.merge(total, firstNodeSlot+n.children[left])
		t.repeat(total, id, n.count)
		t.plain.merge(total, firstNodeSlot+n.children[right])
	})
	return t.plain.result(firstNodeSlot+t.roots.of[slot], out)
}

// repeat adds the row of a node to a slot so many times, by doubling.
func (t *mergeTree) repeat(slot, id int32, times int64) {
	t.plain.reset(powerSlot)
	t.own.clear()
	t.own.include(id, powerSlot)
	t.plain.add(&t.own)
	for {
		if times&1 != 0 {
			t.plain.merge(slot, powerSlot)
		}
		if times >>= 1; times == 0 {
			return
		}
		t.plain.reset(copySlot)
		t.plain.merge(copySlot, powerSlot)
		t.plain.merge(powerSlot, copySlot)
	}
}

func (t *mergeTree) bytes() int { return t.tree.bytes() + t.plain.bytes() }
