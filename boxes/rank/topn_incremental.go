package rank

import (
	"slices"

	"aurora-sql/boxes/internal/ordered"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// incrementalTopN is a TopN that keeps its result current. The mark of a node is the rank with which its row was
// sent, or 1 if ranks are not sent.
//
// If the input is append-only and there is no offset, the box sends only net changes, and needs no Net after it.
type incrementalTopN struct {
	*topN
	partitionBy   []int
	inputRetracts bool
	sent          []ordered.Span // by key: the positions that were in the output when the box last settled

	retractions, insertions []rankedRow // scratch
	duplicates              []rowstore.Node
	hashes                  []uint64
}

// rankedRow is a row of the output.
type rankedRow struct {
	node rowstore.Node
	rank int32
}

func (b *incrementalTopN) Push(_ int, t *train.Train) error {
	b.rows = lists.AppendUpTo(b.rows[:0], t.Len)
	b.hashes = keys.Hash(b.hashes[:0], t, b.partitionBy, b.rows)
	b.PushRows(t, b.rows, b.hashes)
	return nil
}

// PushRows implements operator.Keyed.
func (b *incrementalTopN) PushRows(t *train.Train, rows []int32, hashes []uint64) {
	if b.last <= b.offset {
		return
	}
	if ids := b.partitions.KeysOfHashed(t, rows, hashes); b.inputRetracts {
		b.partitions.Apply(t, rows, ids)
	} else {
		b.keepBest(t, rows, ids)
	}
}

func (b *incrementalTopN) Settle() error {
	p := b.partitions
	b.sent, b.retractions, b.insertions = lists.Extend(b.sent, p.KeySpan()), b.retractions[:0], b.insertions[:0]
	for _, n := range p.Removed() {
		b.retractions = append(b.retractions, rankedRow{n, p.Mark(n)})
	}
	for key, touched := range p.Changed() {
		b.revise(key, touched)
	}
	if b.ranks != nil && b.ranking == graph.RowNumber && !b.inputRetracts {
		b.cancelDuplicates()
	}
	if err := b.sendAll(b.retractions, train.Retraction); err != nil {
		return err
	}
	if err := b.sendAll(b.insertions, train.Insertion); err != nil {
		return err
	}
	p.Settled()
	return nil
}

// cancelDuplicates leaves out both changes where a row has taken over the rank of an identical one.
func (b *incrementalTopN) cancelDuplicates() {
	p := b.partitions
	b.duplicates = b.duplicates[:0]
	b.retractions = slices.DeleteFunc(b.retractions, func(old rankedRow) bool {
		successor := p.At(p.Key(old.node), old.rank-1)
		if successor == rowstore.NoNode || !p.ArePeers(old.node, successor) || !p.AreIdentical(old.node, successor) {
			return false
		}
		b.duplicates = append(b.duplicates, successor)
		return true
	})
	if slices.Sort(b.duplicates); len(b.duplicates) > 0 {
		b.insertions = slices.DeleteFunc(b.insertions, func(row rankedRow) bool {
			_, isDuplicate := slices.BinarySearch(b.duplicates, row.node)
			return isDuplicate
		})
	}
}

func (b *incrementalTopN) sendAll(rows []rankedRow, diff int8) error {
	for _, row := range rows {
		if err := b.send(row.node, row.rank, diff); err != nil {
			return err
		}
	}
	return b.out.Flush()
}

func (b *incrementalTopN) End(int) error { return b.Settle() }

// revise reconciles the rows of a partition that can have entered the output, left it or changed their rank.
// No row has moved by more positions than there were changes, so unless ranks are sent, only the touched rows and
// those near the two ends of the output need a look.
func (b *incrementalTopN) revise(key int32, touched []int32) {
	moved := b.partitions.ChangeCount(key)
	was, now := b.sent[key], ordered.Span{Start: b.countUpTo(key, b.offset), End: b.countUpTo(key, b.last)}
	b.sent[key] = now
	atStart := ordered.Span{Start: min(was.Start, now.Start) - moved, End: max(was.Start, now.Start) + moved}
	atEnd := ordered.Span{Start: min(was.End, now.End) - moved, End: max(was.End, now.End) + moved}
	if b.ranks != nil || atStart.End >= atEnd.Start {
		b.reconcile(key, ordered.Span{Start: max(atStart.Start, touched[0]), End: atEnd.End}, now)
		return
	}
	b.reconcile(key, atStart, now)
	for _, position := range touched {
		if position >= atStart.End && position < atEnd.Start {
			b.reconcile(key, ordered.Span{Start: position, End: position + 1}, now)
		}
	}
	b.reconcile(key, atEnd, now)
}

// countUpTo counts the rows of a partition whose rank is at most the given one.
func (b *incrementalTopN) countUpTo(key, rank int32) (rows int32) {
	switch size := b.partitions.Len(key); {
	case b.ranking == graph.RowNumber || rank == 0 || rank >= size:
		return min(rank, size)
	case b.ranking == graph.Rank:
		return b.partitions.EndOfPeers(key, rank-1)
	default:
		for ; rank > 0 && rows < size; rank-- {
			rows = b.partitions.EndOfPeers(key, rows)
		}
		return rows
	}
}

// rankAt is the rank of the row at a position.
func (b *incrementalTopN) rankAt(key, position int32) (rank int32) {
	switch b.ranking {
	case graph.RowNumber:
		return position + 1
	case graph.Rank:
		return b.partitions.StartOfPeers(key, position) + 1
	default:
		for end := int32(0); end <= position; rank++ {
			end = b.partitions.EndOfPeers(key, end)
		}
		return rank
	}
}

// reconcile lists the changes that make the output right for the rows at some positions, given the positions
// that belong in it.
func (b *incrementalTopN) reconcile(key int32, positions, wanted ordered.Span) {
	position, rank, previous := max(positions.Start, 0), int32(1), rowstore.NoNode
	for n := b.partitions.At(key, position); n != rowstore.NoNode && position < positions.End; position++ {
		switch {
		case b.ranks == nil:
		case previous == rowstore.NoNode:
			rank = b.rankAt(key, position)
		default:
			rank = b.nextRank(previous, rank, n, position)
		}
		if position < wanted.Start || position >= wanted.End {
			b.setRank(n, 0)
		} else {
			b.setRank(n, rank)
		}
		previous, n = n, b.partitions.Step(n, rowstore.Forward)
	}
}

// setRank lists the changes that give a row a rank in the output, or for 0 take it out.
func (b *incrementalTopN) setRank(n rowstore.Node, rank int32) {
	old := b.partitions.Mark(n)
	if old == rank {
		return
	}
	if old != 0 {
		b.retractions = append(b.retractions, rankedRow{n, old})
	}
	if b.partitions.SetMark(n, rank); rank != 0 {
		b.insertions = append(b.insertions, rankedRow{n, rank})
	}
}

func (b *incrementalTopN) Archive(a *state.Archive) {
	operator.RequireSettled(a, !b.partitions.HasChanged())
	state.By(a, b.archive(a), &b.sent, func(s *ordered.Span) { state.Int(a, &s.Start, &s.End) })
}

func (b *incrementalTopN) StateBytes() int {
	return b.bytes() + lists.Footprint(b.sent) + lists.Footprint(b.retractions) + lists.Footprint(b.insertions)
}
