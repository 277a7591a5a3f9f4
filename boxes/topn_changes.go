package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// topNChanges is a TopN that is kept current. A member's shown is the place with which it was sent, or 1
// if places are not sent.
//
// If the input does not retract and there is no offset, it sends just what a Net after it would.
type topNChanges struct {
	*topN
	spans                  []span // by key: the positions that were shown when it last settled
	withdrawals, additions []showing
	twins                  []rowstore.Node
}

// showing is a row in the output, with its place.
type showing struct {
	node  rowstore.Node
	place int32
}

// span is the positions from start up to end.
type span struct{ start, end int32 }

func (b *topNChanges) Push(_ int, t *train.Train) error {
	rows := b.allOf(t)
	b.PushRows(t, rows, b.hash(t, rows))
	return nil
}

// Keys implements Keyed.
func (b *topNChanges) Keys() []int { return b.partitionBy }

// PushRows implements Keyed.
func (b *topNChanges) PushRows(t *train.Train, rows []int32, hashes []uint64) {
	switch {
	case b.last <= b.offset:
	case b.distinct == nil:
		b.keepBest(t, rows, b.keysOf(t, rows, hashes))
	default:
		b.apply(t, rows, b.keysOf(t, rows, hashes))
	}
}

func (b *topNChanges) Settle() error {
	b.spans, b.withdrawals, b.additions = lists.Extend(b.spans, len(b.lines)), b.withdrawals[:0], b.additions[:0]
	for _, n := range b.departed {
		b.withdrawals = append(b.withdrawals, showing{n, b.members[n].shown})
	}
	for key, touched := range b.changed() {
		b.revise(key, touched)
	}
	if b.places != nil && b.ranking == graph.RowNumber && b.distinct == nil {
		b.cancelTwins()
	}
	if err := b.sendAll(b.withdrawals, takenBack); err != nil {
		return err
	}
	if err := b.sendAll(b.additions, added); err != nil {
		return err
	}
	b.settled()
	return nil
}

// cancelTwins leaves out the changes where a row has moved into the place of an identical one.
func (b *topNChanges) cancelTwins() {
	b.twins = b.twins[:0]
	b.withdrawals = slices.DeleteFunc(b.withdrawals, func(old showing) bool {
		heir := b.At(&b.lines[b.members[old.node].key].Sequence, old.place-1)
		if heir == rowstore.NoNode || !b.arePeers(old.node, heir) || !b.areIdentical(old.node, heir) {
			return false
		}
		b.twins = append(b.twins, heir)
		return true
	})
	if slices.Sort(b.twins); len(b.twins) > 0 {
		b.additions = slices.DeleteFunc(b.additions, func(s showing) bool {
			_, isTwin := slices.BinarySearch(b.twins, s.node)
			return isTwin
		})
	}
}

func (b *topNChanges) sendAll(list []showing, diff int8) error {
	for _, s := range list {
		if err := b.send(s.node, s.place, diff); err != nil {
			return err
		}
	}
	return b.out.flush()
}

func (b *topNChanges) End(int) error { return b.Settle() }

// revise looks at the rows of a partition that can have come into view, left it or changed their place.
// No row has moved by more positions than there were changes.
func (b *topNChanges) revise(key int32, touched []int32) {
	s, moved := &b.lines[key].Sequence, b.lines[key].changes
	was, now := b.spans[key], span{b.countUpTo(s, b.offset), b.countUpTo(s, b.last)}
	b.spans[key] = now
	atStart := span{min(was.start, now.start) - moved, max(was.start, now.start) + moved}
	atEnd := span{min(was.end, now.end) - moved, max(was.end, now.end) + moved}
	if b.places != nil || atStart.end >= atEnd.start {
		b.review(s, span{max(atStart.start, touched[0]), atEnd.end}, now)
		return
	}
	b.review(s, atStart, now)
	for _, position := range touched {
		if position >= atStart.end && position < atEnd.start {
			b.review(s, span{position, position + 1}, now)
		}
	}
	b.review(s, atEnd, now)
}

// countUpTo counts the rows whose place is at most the given one.
func (b *topNChanges) countUpTo(s *rowstore.Sequence, place int32) (rows int32) {
	switch size := b.Len(s); {
	case b.ranking == graph.RowNumber || place == 0 || place >= size:
		return min(place, size)
	case b.ranking == graph.Rank:
		return b.endOfPeers(s, place-1)
	default:
		for ; place > 0 && rows < size; place-- {
			rows = b.endOfPeers(s, rows)
		}
		return rows
	}
}

// endOfPeers is the position after the last peer of the row at a position.
func (b *topNChanges) endOfPeers(s *rowstore.Sequence, position int32) int32 {
	t, row := b.row(b.At(s, position))
	return b.Search(s, func(n rowstore.Node) bool { return b.compare(b.order, t, row, n) < 0 })
}

// placeAt is the place of the row at a position.
func (b *topNChanges) placeAt(s *rowstore.Sequence, position int32) (place int32) {
	switch b.ranking {
	case graph.RowNumber:
		return position + 1
	case graph.Rank:
		t, row := b.row(b.At(s, position))
		return 1 + b.Search(s, func(n rowstore.Node) bool { return b.compare(b.order, t, row, n) <= 0 })
	default:
		for end := int32(0); end <= position; place++ {
			end = b.endOfPeers(s, end)
		}
		return place
	}
}

// review lists the changes to the rows at some positions that are wrongly shown.
func (b *topNChanges) review(s *rowstore.Sequence, positions, wanted span) {
	position, place, previous := max(positions.start, 0), int32(1), rowstore.NoNode
	for n := b.At(s, position); n != rowstore.NoNode && position < positions.end; position++ {
		switch {
		case b.places == nil:
		case previous == rowstore.NoNode:
			place = b.placeAt(s, position)
		default:
			place = b.nextPlace(previous, place, n, position)
		}
		shown := place
		if position < wanted.start || position >= wanted.end {
			shown = 0
		}
		b.show(n, shown)
		previous, n = n, b.Step(n, rowstore.Forward)
	}
}

func (b *topNChanges) show(n rowstore.Node, shown int32) {
	m := &b.members[n]
	if m.shown == shown {
		return
	}
	if m.shown != 0 {
		b.withdrawals = append(b.withdrawals, showing{n, m.shown})
	}
	if m.shown = shown; shown != 0 {
		b.additions = append(b.additions, showing{n, shown})
	}
}

func (b *topNChanges) Archive(a *state.Archive) {
	RequireSettled(a, len(b.touched) == 0)
	state.By(a, b.archive(a), &b.spans, func(s *span) { state.Int(a, &s.start, &s.end) })
}

func (b *topNChanges) StateBytes() int {
	return b.bytes() + lists.Footprint(b.spans) + lists.Footprint(b.withdrawals) + lists.Footprint(b.additions)
}
