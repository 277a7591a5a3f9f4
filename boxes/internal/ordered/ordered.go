// Package ordered keeps the rows of each partition of an input sorted while they are inserted and retracted,
// and tracks where they changed. The incremental TopN and Over work out their output from it when they settle.
//
// A partition is named by its key, a small integer. Each copy of a row is a node of its partition's tree, and
// has a position from 0. A box keeps a mark on each node, to remember what it has sent for that row.
package ordered

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

// Partitions holds the sorted partitions of one input.
type Partitions struct {
	partitionBy []int
	order       []graph.SortKey
	fullOrder   []graph.SortKey // the order, followed by any keys that break its ties before arrival does

	table      *keys.Table
	forest     rowstore.Forest
	partitions []partition // by key
	entries    []entry     // by node

	store   *rowstore.Store
	columns []int // all of the input's
	// If the input retracts, identical rows share one stored row, whose count is the number of its nodes.
	distinct *rowstore.Multiset
	newest   []rowstore.Node // by reference: the copy to be retracted first

	// The rows that Stage has placed are still in this train. The ref of such a node is ^row, and so negative.
	staging *train.Train
	staged  []rowstore.Node

	touched []rowstore.Node // nodes that are new, or next to where one was retracted
	removed []rowstore.Node // nodes that have left their partition, but still have a mark
	unused  []rowstore.Ref  // rows to free

	ids, rows, emptied, positions []int32 // scratch
	refs                          []rowstore.Ref
	places                        []uint64
}

type partition struct {
	nodes   rowstore.Sequence
	changes int32 // rows inserted and retracted since the box settled
	turn    int32 // in Changed, its number from 1 among the partitions that changed
}

// entry is one copy of a row.
type entry struct {
	ref     rowstore.Ref
	key     int32
	older   rowstore.Node // the copy that was inserted before it
	mark    int32
	touched bool
}

// Span is the positions from Start up to, but not including, End.
type Span struct{ Start, End int32 }

// New returns empty partitions for the input of a box.
func New(node *graph.Box, partitionBy []int, order []graph.SortKey) *Partitions {
	input := node.Input(0)
	p := &Partitions{
		partitionBy: partitionBy, order: order, fullOrder: order,
		table: keys.NewTable(lists.Pick(input.Types(), partitionBy)), columns: lists.UpTo[int](len(input.Columns)),
	}
	if !input.Retracts {
		p.store = rowstore.New(input.Columns)
		return p
	}
	p.distinct = rowstore.NewMultiset(input.Columns)
	p.store = p.distinct.Store()
	if !hasArrivalOrder(node.Inputs[0].Box) {
		p.fullOrder = slices.Concat(order, keys.Ascending(p.columns))
	}
	return p
}

// hasArrivalOrder reports whether a box's rows come in the same order however the query was started, so that
// ties may be broken by arrival. That is not so after a table, or after a box that settles: the order of their
// rows depends on where reading began. Ties are then broken by the rows' values, which is right for any box, so
// a kind needs no case here to be correct.
func hasArrivalOrder(box *graph.Box) bool {
	for ; box.Schema.Retracts; box = box.Inputs[0].Box {
		switch box.Spec.(type) {
		case *graph.Filter, *graph.Sample, *graph.Map, *graph.Restream, *graph.Series, *graph.Label, *graph.Expire, *graph.Clock:
		default:
			return false
		}
	}
	return true
}

// Store has the rows. It is for reading only.
func (p *Partitions) Store() *rowstore.Store { return p.store }

// Order is the order of each partition.
func (p *Partitions) Order() []graph.SortKey { return p.order }

// KeySpan is one more than the greatest key given out: the length for a slice that keys index.
func (p *Partitions) KeySpan() int { return len(p.partitions) }

// NodeSpan is the same for nodes.
func (p *Partitions) NodeSpan() int { return p.forest.Span() }

// Len is the number of rows in a partition.
func (p *Partitions) Len(key int32) int32 { return p.forest.Len(&p.partitions[key].nodes) }

// At is the node at a position of a partition, or rowstore.NoNode.
func (p *Partitions) At(key, position int32) rowstore.Node {
	return p.forest.At(&p.partitions[key].nodes, position)
}

// Last is the last node of a partition, or rowstore.NoNode.
func (p *Partitions) Last(key int32) rowstore.Node { return p.partitions[key].nodes.Last() }

// Step is the neighbour of a node, or rowstore.NoNode.
func (p *Partitions) Step(n rowstore.Node, d rowstore.Direction) rowstore.Node {
	return p.forest.Step(n, d)
}

// StartOfPeers is the position of the first row that ties with the row at a position.
func (p *Partitions) StartOfPeers(key, position int32) int32 {
	t, row := p.Row(p.At(key, position))
	return p.forest.Search(&p.partitions[key].nodes, func(n rowstore.Node) bool { return p.Compare(t, row, n) <= 0 })
}

// EndOfPeers is the position after the last row that ties with the row at a position.
func (p *Partitions) EndOfPeers(key, position int32) int32 {
	t, row := p.Row(p.At(key, position))
	return p.forest.Search(&p.partitions[key].nodes, func(n rowstore.Node) bool { return p.Compare(t, row, n) < 0 })
}

// Key is the partition of a node.
func (p *Partitions) Key(n rowstore.Node) int32 { return p.entries[n].key }

// Ref is the stored row of a node.
func (p *Partitions) Ref(n rowstore.Node) rowstore.Ref { return p.entries[n].ref }

// Row finds the values of a node, whether it is stored or only staged.
func (p *Partitions) Row(n rowstore.Node) (t *train.Train, row int) {
	ref := p.entries[n].ref
	if ref < 0 {
		return p.staging, int(^ref)
	}
	return p.store.At(ref)
}

// Mark is 0 for a node that is not in the box's output. Other values mean what the box wants them to.
func (p *Partitions) Mark(n rowstore.Node) int32 { return p.entries[n].mark }

// SetMark changes the mark of a node.
func (p *Partitions) SetMark(n rowstore.Node, mark int32) { p.entries[n].mark = mark }

// Compare orders a row of a train and a node.
func (p *Partitions) Compare(t *train.Train, row int, n rowstore.Node) int {
	held, i := p.Row(n)
	return keys.Compare(p.order, t, row, held, i)
}

// ArePeers reports whether two nodes tie in the order.
func (p *Partitions) ArePeers(a, b rowstore.Node) bool {
	t, row := p.Row(a)
	return p.Compare(t, row, b) == 0
}

// AreIdentical reports whether two nodes have the same values in every column.
func (p *Partitions) AreIdentical(a, b rowstore.Node) bool {
	t, i := p.Row(a)
	u, j := p.Row(b)
	return !slices.ContainsFunc(p.columns, func(c int) bool { return !rowstore.Identical(t.Columns[c], i, u.Columns[c], j) })
}

// Bytes is the memory that the partitions and their rows have reserved.
func (p *Partitions) Bytes() int {
	size := p.forest.Bytes() + p.table.Bytes() + lists.Footprint(p.partitions) + lists.Footprint(p.entries) +
		lists.Footprint(p.newest) + lists.Footprint(p.touched) + lists.Footprint(p.removed) + lists.Footprint(p.unused) +
		lists.Footprint(p.ids) + lists.Footprint(p.positions) + lists.Footprint(p.places)
	if p.distinct != nil {
		return size + p.distinct.Bytes()
	}
	return size + p.store.Bytes()
}
