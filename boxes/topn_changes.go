package boxes

import (
	"aurora-sql/internal/graph"
	"aurora-sql/internal/rowstore"
	"aurora-sql/internal/state"
	"aurora-sql/internal/train"
)

// topNChanges is a TopN that is kept current. A member's shown is the place with which it was sent, or 1
// if places are not sent.
type topNChanges struct {
	*topN
	spans     []span // by key: the positions that were shown when it last settled
	additions []rowstore.Node
}

// span is the positions from start up to end.
type span struct{ start, end int32 }

func (b *topNChanges) Push(_ int, t *train.Train) error {
	switch {
	case b.last <= b.offset:
	case b.distinct == nil:
		b.rows = appendUpTo(b.rows[:0], t.Len)
		b.keepBest(t, b.rows, b.keysOf(t))
	default:
		b.apply(t)
	}
	return nil
}

func (b *topNChanges) Settle() error {
	for _, n := range b.departed {
		if err := b.send(n, b.members[n].shown, takenBack); err != nil {
			return err
		}
	}
	b.spans, b.additions = rowstore.Extend(b.spans, len(b.lines)), b.additions[:0]
	for key, touched := range b.changed() {
		if err := b.revise(key, touched); err != nil {
			return err
		}
	}
	for _, n := range b.additions {
		if err := b.send(n, b.members[n].shown, added); err != nil {
			return err
		}
	}
	if err := b.out.flush(); err != nil {
		return err
	}
	b.settled()
	return nil
}

func (b *topNChanges) End(int) error { return b.Settle() }

// revise looks at the rows of a partition that can have come into view, left it or changed their place.
// No row has moved by more positions than there were changes.
func (b *topNChanges) revise(key int32, touched []int32) error {
	s, moved := &b.lines[key].Sequence, b.lines[key].changes
	was, now := b.spans[key], span{b.countUpTo(s, b.offset), b.countUpTo(s, b.last)}
	b.spans[key] = now
	atStart := span{min(was.start, now.start) - moved, max(was.start, now.start) + moved}
	atEnd := span{min(was.end, now.end) - moved, max(was.end, now.end) + moved}
	if b.places != nil || atStart.end >= atEnd.start {
		return b.review(s, span{max(atStart.start, touched[0]), atEnd.end}, now)
	}
	if err := b.review(s, atStart, now); err != nil {
		return err
	}
	for _, position := range touched {
		if position < atStart.end || position >= atEnd.start {
			continue
		}
		if err := b.review(s, span{position, position + 1}, now); err != nil {
			return err
		}
	}
	return b.review(s, atEnd, now)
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

// review takes back the rows at some positions that are wrongly shown, and lists those to be added.
func (b *topNChanges) review(s *rowstore.Sequence, positions, wanted span) error {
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
		if err := b.show(n, shown); err != nil {
			return err
		}
		previous, n = n, b.Step(n, rowstore.Forward)
	}
	return nil
}

func (b *topNChanges) show(n rowstore.Node, shown int32) (err error) {
	m := &b.members[n]
	if m.shown == shown {
		return nil
	}
	if m.shown != 0 {
		err = b.send(n, m.shown, takenBack)
	}
	if m.shown = shown; shown != 0 {
		b.additions = append(b.additions, n)
	}
	return err
}

func (b *topNChanges) Archive(a *state.Archive) {
	requireSettled(a, len(b.touched) == 0)
	state.By(a, b.archive(a), &b.spans, func(s *span) { state.Int(a, &s.start, &s.end) })
}

func (b *topNChanges) StateBytes() int {
	return b.bytes() + footprint(b.spans) + footprint(b.additions)
}
