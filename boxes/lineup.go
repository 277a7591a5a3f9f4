package boxes

import (
	"iter"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

// lineup keeps the rows of each partition in order while they come and go, and remembers where they
// did. TopN and the Over that is kept current work out their changes from it when they settle.
type lineup struct {
	rowstore.Forest
	partitionBy []int
	order       []graph.SortKey
	placing     []graph.SortKey // the order, and whatever breaks its ties before arrival does
	table       *keys.Table
	lines       []line   // by key
	members     []member // by node

	store   *rowstore.Store
	columns []int // all of the input's
	// lent is the train being pushed. A member whose ref is negative is its row ^ref, not yet copied.
	lent *train.Train
	// If the input retracts, identical rows share one stored row, whose count is that of its nodes.
	distinct *tally
	newest   []rowstore.Node // by reference: the copy to be taken back first

	touched  []rowstore.Node // those that are new, or next to where one was taken back
	departed []rowstore.Node // those that are gone, but still shown
	unused   []rowstore.Ref

	ids, rows, emptied, positions []int32
	refs                          []rowstore.Ref
	hashes, spots                 []uint64
}

// line is a partition.
type line struct {
	rowstore.Sequence
	changes int32 // rows added and taken back since it settled
	turn    int32 // while it settles, its place from 1 among those that changed
	groups  int32 // of peers, if a TopN needs to count them
	queued  bool  // it waits for its window to close
}

// member is one copy of a row.
type member struct {
	ref     rowstore.Ref
	key     int32
	older   rowstore.Node // the copy before it
	shown   int32         // 0 unless it is in the output; the rest is for the box to say
	touched bool
}

func newLineup(node *graph.Box, partitionBy []int, order []graph.SortKey) *lineup {
	input := node.Input(0)
	l := &lineup{
		partitionBy: partitionBy, order: order, placing: order,
		table: keys.NewTable(columnTypes(input, partitionBy)), columns: lists.UpTo[int](len(input.Columns)),
	}
	if !input.Retracts {
		l.store = rowstore.New(input.Columns)
		return l
	}
	distinct := newTally(input)
	l.distinct, l.store = &distinct, distinct.Store
	if !hasArrivalOrder(node.Inputs[0].Box) {
		l.placing = slices.Concat(order, ascending(l.columns))
	}
	return l
}

// hasArrivalOrder is false after a table, or a box that settles. The order of their rows depends on where
// reading began, so a query that is resumed would break ties in another way unless it went by values.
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

func ascending(columns []int) (order []graph.SortKey) {
	for _, column := range columns {
		order = append(order, graph.SortKey{Column: column})
	}
	return order
}

func (l *lineup) row(n rowstore.Node) (t *train.Train, row int) {
	ref := l.members[n].ref
	if ref < 0 {
		return l.lent, int(^ref)
	}
	return l.store.At(ref)
}

// compare orders a row of a train and a node.
func (l *lineup) compare(order []graph.SortKey, t *train.Train, row int, n rowstore.Node) int {
	held, i := l.row(n)
	return keys.Compare(order, t, row, held, i)
}

// goesBefore reports whether a new row belongs before a node.
func (l *lineup) goesBefore(t *train.Train, row int, n rowstore.Node) bool {
	held, i := l.row(n)
	order := keys.Compare(l.placing, t, row, held, i)
	for k := len(l.order); order == 0 && k < len(l.placing); k++ {
		if column := l.placing[k].Column; !t.Columns[column].IsNull(row) {
			order = keys.CompareSpellings(t.Columns[column], row, held.Columns[column], i)
		}
	}
	return order < 0
}

func (l *lineup) arePeers(a, b rowstore.Node) bool {
	t, row := l.row(a)
	return l.compare(l.order, t, row, b) == 0
}

func (l *lineup) areIdentical(a, b rowstore.Node) bool {
	t, i := l.row(a)
	u, j := l.row(b)
	return !slices.ContainsFunc(l.columns, func(c int) bool { return !rowstore.Identical(t.Columns[c], i, u.Columns[c], j) })
}

// allOf lends the numbers of a train's rows.
func (l *lineup) allOf(t *train.Train) []int32 {
	l.rows = lists.AppendUpTo(l.rows[:0], t.Len)
	return l.rows
}

// hash lends the hash of the key of each of some rows.
func (l *lineup) hash(t *train.Train, rows []int32) []uint64 {
	l.hashes = keys.Hash(l.hashes[:0], t, l.partitionBy, rows)
	return l.hashes
}

// keysOf lends the key of each of some rows.
func (l *lineup) keysOf(t *train.Train, rows []int32, hashes []uint64) []int32 {
	l.ids = l.table.InsertHashed(l.ids[:0], t, l.partitionBy, rows, hashes)
	l.lines = lists.Extend(l.lines, l.table.Span())
	return l.ids
}

// hold stores some rows, and lends their references.
func (l *lineup) hold(t *train.Train, rows []int32) []rowstore.Ref {
	if l.distinct == nil {
		l.refs = l.store.Add(l.refs[:0], t, l.columns, rows)
		return l.refs
	}
	refs := l.distinct.find(t, rows)
	l.newest = lists.Extend(l.newest, l.store.Span())
	return refs
}

// apply makes some of the changes of a train, and lends the keys of the partitions that it has emptied.
func (l *lineup) apply(t *train.Train, rows, ids []int32) (emptied []int32) {
	for i, ref := range l.hold(t, rows) {
		if row := int(rows[i]); t.Diff(row) == added {
			l.add(ids[i], ref, t, row)
		} else {
			l.takeBack(ref)
		}
	}
	l.freeUnused()
	l.emptied = l.emptied[:0]
	for _, key := range ids {
		if l.lines[key].Last() == rowstore.NoNode && l.table.Has(key) {
			l.table.Delete(key)
			l.lines[key], l.emptied = line{}, append(l.emptied, key)
		}
	}
	return l.emptied
}

// add gives a place to a row of a train.
func (l *lineup) add(key int32, ref rowstore.Ref, t *train.Train, row int) rowstore.Node {
	n := l.enlist(key, ref, func(other rowstore.Node) bool { return l.goesBefore(t, row, other) })
	l.lines[key].changes++
	l.touch(n)
	return n
}

// enlist makes a member, before all those that it precedes.
func (l *lineup) enlist(key int32, ref rowstore.Ref, precedes func(rowstore.Node) bool) rowstore.Node {
	n := l.Insert(&l.lines[key].Sequence, precedes)
	l.members = lists.Extend(l.members, l.Span())
	m := &l.members[n]
	m.ref, m.key = ref, key
	if l.distinct != nil {
		m.older, l.newest[ref] = l.newest[ref], n
		l.distinct.counts[ref]++
	}
	return n
}

func (l *lineup) takeBack(ref rowstore.Ref) {
	n := l.newest[ref]
	if n == rowstore.NoNode {
		l.unused = append(l.unused, ref)
		return
	}
	l.newest[ref] = l.members[n].older
	l.lines[l.members[n].key].changes++
	l.touch(l.Step(n, rowstore.Backward))
	l.touch(l.Step(n, rowstore.Forward))
	l.drop(n)
}

func (l *lineup) touch(n rowstore.Node) {
	if m := &l.members[n]; n != rowstore.NoNode && !m.touched {
		m.touched, l.touched = true, append(l.touched, n)
	}
}

// drop takes a node out of its partition.
func (l *lineup) drop(n rowstore.Node) {
	l.Remove(&l.lines[l.members[n].key].Sequence, n)
	if l.members[n].shown == 0 {
		l.forget(n)
	} else {
		l.departed = append(l.departed, n)
	}
}

// forget frees a dropped node. Its row stays until freeUnused.
func (l *lineup) forget(n rowstore.Node) {
	m := &l.members[n]
	if m.shown = 0; m.ref >= 0 {
		l.unused = append(l.unused, m.ref)
	}
	if l.distinct != nil {
		l.distinct.counts[m.ref]--
	}
	l.Release(n)
}

func (l *lineup) freeUnused() {
	if l.distinct == nil {
		l.store.Free(l.unused)
	} else {
		l.distinct.freeUnused(l.unused)
	}
	l.unused = l.unused[:0]
}

// changed lists the partitions that have changed and still have rows, in the order in which they were
// touched, each with the positions of its touched nodes in order.
func (l *lineup) changed() iter.Seq2[int32, []int32] {
	return func(yield func(int32, []int32) bool) {
		l.locateTouched()
		for rest := l.spots; len(rest) > 0; {
			turn := rest[0] >> 32
			key := l.ids[turn-1]
			for l.positions = l.positions[:0]; len(rest) > 0 && rest[0]>>32 == turn; rest = rest[1:] {
				l.positions = append(l.positions, int32(rest[0]))
			}
			if !yield(key, l.positions) {
				return
			}
			l.lines[key].changes, l.lines[key].turn = 0, 0
		}
	}
}

func (l *lineup) locateTouched() {
	l.spots, l.ids = l.spots[:0], l.ids[:0]
	for _, n := range l.touched {
		m := &l.members[n]
		if m.touched = false; !l.Has(n) {
			continue
		}
		line := &l.lines[m.key]
		if line.turn == 0 {
			l.ids = append(l.ids, m.key)
			line.turn = int32(len(l.ids))
		}
		l.spots = append(l.spots, uint64(line.turn)<<32|uint64(l.Position(n)))
	}
	l.touched = l.touched[:0]
	slices.Sort(l.spots)
}

// settled frees the departed rows, once they have been taken back.
func (l *lineup) settled() {
	for _, n := range l.departed {
		l.forget(n)
	}
	l.departed = l.departed[:0]
	l.freeUnused()
	if l.table.Len() == 0 && l.Span() > train.TargetRows {
		l.table.Reset()
		l.Forest, l.lines, l.members, l.newest, l.touched, l.departed, l.spots = rowstore.Forest{}, nil, nil, nil, nil, nil, nil
	}
}

func (l *lineup) bytes() int {
	size := l.Bytes() + l.table.Bytes() + lists.Footprint(l.lines) + lists.Footprint(l.members) +
		lists.Footprint(l.newest) + lists.Footprint(l.touched) + lists.Footprint(l.departed) + lists.Footprint(l.unused) + lists.Footprint(l.ids) + lists.Footprint(l.positions) + lists.Footprint(l.spots)
	if l.distinct != nil {
		return size + l.distinct.bytes()
	}
	return size + l.store.Bytes()
}
