package boxes

import (
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// topN is what both forms of the TopN box share: topNFinal sends each partition once, and topNChanges
// revises what it has sent.
type topN struct {
	*lineup
	out          changeSender
	places       *train.Vector // the last column of the output, or nil
	ranking      graph.Ranking
	offset, last int32

	entrants []rowstore.Node // the rows of the lent train that were given a place
	winners  []int32
}

func newTopN(node *graph.Box, spec *graph.TopN, out Outlet) Box {
	b := &topN{
		lineup: newLineup(node, spec.Partition, spec.Order), ranking: spec.Ranking,
		offset: int32(min(spec.Offset, math.MaxInt32)), last: int32(min(spec.Last, math.MaxInt32)),
	}
	if spec.Last == graph.Unlimited {
		b.last = math.MaxInt32
	}
	b.out = changeSender{outbox: newOutbox(node.Schema, out), store: b.store, appendsOnly: !node.Schema.Retracts}
	if spec.Numbered {
		b.places = b.out.rows.Columns[len(b.columns)]
	}
	if node.Schema.Retracts {
		return &topNChanges{topN: b}
	}
	return newTopNFinal(b, node, spec)
}

// keepBest takes some rows, with their keys, that will never be taken back. One that has lost is then not
// needed again, and only those that still stand at the end of the train are copied.
func (b *topN) keepBest(t *train.Train, rows, keys []int32) {
	b.lent, b.entrants = t, b.entrants[:0]
	for i, row := range rows {
		if line := &b.lines[keys[i]]; !b.loses(line, t, int(row)) {
			n := b.add(keys[i], ^row, t, int(row))
			b.entrants = append(b.entrants, n)
			b.trim(line, n)
		}
	}
	standing := b.entrants[:0]
	b.winners = b.winners[:0]
	for _, n := range b.entrants {
		// A node that was used again is listed twice.
		if m := &b.members[n]; b.Has(n) && m.ref < 0 {
			standing, b.winners, m.ref = append(standing, n), append(b.winners, ^m.ref), 0
		}
	}
	b.freeUnused()
	for i, ref := range b.hold(t, b.winners) {
		b.members[standing[i]].ref = ref
	}
	b.lent = nil
}

func (b *topN) loses(line *line, t *train.Train, row int) bool {
	taken := line.groups
	if b.ranking != graph.DenseRank {
		taken = b.Len(&line.Sequence)
	}
	if taken < b.last {
		return false
	}
	order := b.compare(b.order, t, row, line.Last())
	return order > 0 || order == 0 && b.ranking == graph.RowNumber
}

// trim drops the rows that a new one has pushed past the last place.
func (b *topN) trim(line *line, entrant rowstore.Node) {
	s := &line.Sequence
	if b.ranking != graph.DenseRank {
		for b.Len(s) > b.last && (b.ranking == graph.RowNumber || !b.arePeers(s.Last(), b.At(s, b.last-1))) {
			b.drop(s.Last())
		}
		return
	}
	if b.leadsPeers(entrant) {
		line.groups++
	}
	for ; line.groups > b.last; b.drop(s.Last()) {
		if b.leadsPeers(s.Last()) {
			line.groups--
		}
	}
}

func (b *topN) leadsPeers(n rowstore.Node) bool {
	previous := b.Step(n, rowstore.Backward)
	return previous == rowstore.NoNode || !b.arePeers(previous, n)
}

// nextPlace is the place of the node at a position, given that of the one before it.
func (b *topN) nextPlace(previous rowstore.Node, place int32, n rowstore.Node, position int32) int32 {
	switch {
	case b.ranking != graph.RowNumber && b.arePeers(previous, n):
		return place
	case b.ranking == graph.DenseRank:
		return place + 1
	}
	return position + 1
}

func (b *topN) send(n rowstore.Node, place int32, diff int8) error {
	if b.places != nil {
		b.places.Ints = append(b.places.Ints, int64(place))
	}
	return b.out.put(b.members[n].ref, diff, 1)
}

func (b *topN) archive(a *state.Archive) (ids *state.IDs) {
	ids = b.lineup.archive(a, func(n rowstore.Node) { state.Int(a, &b.members[n].shown) })
	for key := range ids.All() {
		state.Int(a, &b.lines[key].groups)
	}
	return ids
}
