package aggregate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// tree keeps the rows of each slot in the call's Order, and then in that of its arguments. Identical
// rows share a node.
//
// It is a treap whose priorities are hashes of the rows. Its shape, and so the rounding of a sum that
// follows that shape, depends on which rows are there and not on what came and went.
type tree struct {
	roots   states[int32]
	nodes   pool[node]
	values  []*cells  // by column, then by node
	call    arguments // over those columns
	sources []int     // the input column for each of them
	order   []graph.SortKey
	span    int // the number of nodes that values has room for

	arrivals *arrivals // nil unless ties go by arrival

	input  train.Train // scratch
	hashes []uint64
}

type node struct {
	children [2]int32
	count    int64
	priority uint32
	stale    bool // its subtree has changed since it was summarized
}

// The sides of a node.
const (
	left = iota
	right
)

// change is a row that is on its way down a tree.
type change struct {
	row           int32
	priority      uint32
	diff, arrival int64
}

func newTree(a arguments) *tree {
	t := &tree{}
	t.call, t.sources = a.narrow()
	t.order = slices.Clone(t.call.Order)
	for column, columnType := range t.call.input {
		t.values = append(t.values, newCells(columnType))
		if !slices.ContainsFunc(t.order, func(key graph.SortKey) bool { return key.Column == column }) {
			t.order = append(t.order, graph.SortKey{Column: column})
		}
	}
	return t
}

func (t *tree) grow() { t.roots.grow() }

func (t *tree) add(b *batch) {
	t.input.Columns = b.columns
	t.hashes = keys.Hash(t.hashes[:0], &t.input, t.sources, b.rows)
	for i, row := range b.rows {
		c := change{row, uint32(t.hashes[i]), b.diff(row), b.arrival + int64(i)}
		t.roots.of[b.slots[i]] = t.apply(t.roots.of[b.slots[i]], &c)
	}
}

// apply changes a subtree, and returns its new root.
func (t *tree) apply(id int32, c *change) int32 {
	if id == none {
		id = t.newNode(c)
	} else if order := t.locate(c.row, id); order != 0 {
		side := (order + 1) / 2
		child := t.apply(t.nodes.of[id].children[side], c)
		return t.attach(id, side, child)
	}
	if t.arrivals != nil {
		t.arrivals.change(id, c)
	}
	n := &t.nodes.of[id]
	if n.count, n.stale = n.count+c.diff, true; n.count > 0 {
		return id
	}
	joined := t.join(n.children[left], n.children[right])
	for _, column := range t.values {
		column.reset(id)
	}
	t.nodes.release(id)
	return joined
}

func (t *tree) newNode(c *change) int32 {
	id := t.nodes.alloc(node{priority: c.priority})
	for ; t.span < len(t.nodes.of); t.span++ {
		for _, column := range t.values {
			column.grow()
		}
	}
	for i, column := range t.values {
		column.set(id, t.input.Columns[t.sources[i]], c.row)
	}
	return id
}

// attach gives a node a child, and returns whichever of the two belongs on top.
func (t *tree) attach(id int32, side int, child int32) int32 {
	n, below := &t.nodes.of[id], &t.nodes.of[child]
	n.stale = true
	if below.priority <= n.priority {
		n.children[side] = child
		return id
	}
	n.children[side], below.children[1-side], below.stale = below.children[1-side], id, true
	return child
}

// join makes one subtree of two that are in order.
func (t *tree) join(before, after int32) int32 {
	if before == none || after == none {
		return before + after
	}
	a, b := &t.nodes.of[before], &t.nodes.of[after]
	if a.priority >= b.priority {
		a.children[right], a.stale = t.join(a.children[right], after), true
		return before
	}
	b.children[left], b.stale = t.join(before, b.children[left]), true
	return after
}

// locate orders a row of the input and a node, as -1, 0 or 1. Only identical rows tie.
func (t *tree) locate(row, id int32) int {
	for _, key := range t.order {
		column, held := t.input.Columns[t.sources[key.Column]], t.values[key.Column]
		compare := func() int { return held.compareRow(column, row, id) }
		if order := orderBy(key, column.IsNull(int(row)), held.isNull(id), compare); order != 0 {
			return order
		}
	}
	for i, held := range t.values {
		if held.isNull(id) {
			continue
		}
		if order := held.compareSpelling(t.input.Columns[t.sources[i]], row, id); order != 0 {
			return order
		}
	}
	return 0
}

// compare orders two nodes by the call's Order alone.
func (t *tree) compare(a, b int32) int {
	for _, key := range t.call.Order {
		held := t.values[key.Column]
		if order := orderBy(key, held.isNull(a), held.isNull(b), func() int { return held.compare(a, b) }); order != 0 {
			return order
		}
	}
	return 0
}

// summarize visits the nodes whose subtrees have changed since it last did, children first.
func (t *tree) summarize(id int32, visit func(id int32, n *node)) {
	if id == none || !t.nodes.of[id].stale {
		return
	}
	n := &t.nodes.of[id]
	t.summarize(n.children[left], visit)
	t.summarize(n.children[right], visit)
	visit(id, n)
	n.stale = false
}

// walk visits the nodes of a subtree in order.
func (t *tree) walk(id int32, visit func(id int32)) {
	for ; id != none; id = t.nodes.of[id].children[right] {
		t.walk(t.nodes.of[id].children[left], visit)
		visit(id)
	}
}

// appendValue appends the first argument of a node, or NULL if there is no node.
func (t *tree) appendValue(id int32, out *train.Vector) error {
	if id == none {
		out.AppendNull()
		return nil
	}
	return t.values[t.call.Args[0]].result(id, out)
}

// archive keeps the shape, which decides how floats are rounded, but not the summaries.
func (t *tree) archive(a *state.Archive, slots *state.IDs) {
	ids := t.nodes.ids(a)
	a.IDsBy(slots, &t.roots.of, ids)
	state.By(a, ids, &t.nodes.of, func(n *node) {
		a.ID(ids, &n.children[left], &n.children[right])
		state.Int(a, &n.count)
		state.Int(a, &n.priority)
		n.stale = n.stale || a.Loading()
	})
	for _, column := range t.values {
		column.archive(a, ids)
	}
	if t.span = len(t.nodes.of); t.arrivals != nil {
		for id := range ids.All() {
			t.arrivals.archive(a, id, t.nodes.of[id].count)
		}
	}
}

func (t *tree) bytes() int {
	size := t.roots.bytes() + t.nodes.bytes()
	for _, column := range t.values {
		size += column.bytes()
	}
	if t.arrivals != nil {
		size += t.arrivals.queues.bytes() + t.arrivals.entries.bytes()
	}
	return size
}

// arrivals has a queue for each node, of the arrival numbers of its rows. A retraction removes the earliest.
type arrivals struct {
	queues  states[struct{ head, tail int32 }]
	entries pool[arrivalEntry]
}

type arrivalEntry struct {
	arrival int64
	next    int32
}

func (a *arrivals) change(id int32, c *change) {
	a.queues.extendTo(int(id) + 1)
	queue := &a.queues.of[id]
	if head := queue.head; c.diff < 0 {
		queue.head = a.entries.of[head].next
		a.entries.release(head)
		return
	}
	entry := a.entries.alloc(arrivalEntry{arrival: c.arrival})
	if queue.head == none {
		queue.head = entry
	} else {
		a.entries.of[queue.tail].next = entry
	}
	queue.tail = entry
}

// archive saves or restores the queue of a node that has so many rows.
func (a *arrivals) archive(archive *state.Archive, id int32, rows int64) {
	if archive.Loading() {
		for c := (change{diff: 1}); rows > 0 && archive.Restored(); rows-- {
			state.Int(archive, &c.arrival)
			a.change(id, &c)
		}
	} else if rows > 0 {
		for entry := a.queues.of[id].head; entry != none; entry = a.entries.of[entry].next {
			state.Int(archive, &a.entries.of[entry].arrival)
		}
	}
}
