// Package rank has the operators that order rows and keep some of them: Sort, Limit and TopN.
package rank

import (
	"math"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/internal/ordered"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// topN is what both forms of the TopN box share: finalTopN sends each partition once, and incrementalTopN
// revises what it has sent.
type topN struct {
	partitions *ordered.Partitions
	out        emit.Changes
	ranks      *train.Vector // the last column of the output, or nil if ranks are not sent

	ranking      graph.Ranking
	offset, last int32   // the ranks after offset, up to and including last, are wanted
	peerGroups   []int32 // by key: how many the partition has, for a dense rank over an append-only input

	rows []int32 // scratch
}

// NewTopN makes the operator that keeps the rows of each partition whose rank is within a range.
func NewTopN(node *graph.Box, spec *graph.TopN, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	b := &topN{
		partitions: ordered.New(node, spec.Partition, spec.Order), ranking: spec.Ranking,
		offset: int32(min(spec.Offset, math.MaxInt32)), last: int32(min(spec.Last, math.MaxInt32)),
	}
	if spec.Last == graph.Unlimited {
		b.last = math.MaxInt32
	}
	b.out = emit.NewChanges(node.Schema, out, b.partitions.Store())
	b.out.AppendOnly = !node.Schema.Retracts
	if spec.Numbered {
		b.ranks = b.out.Rows.Columns[len(node.Input(0).Columns)]
	}
	if node.Schema.Retracts {
		return &incrementalTopN{topN: b, partitionBy: spec.Partition, inputRetracts: node.Input(0).Retracts}, nil
	}
	return newFinalTopN(b, node, spec), nil
}

// keepBest takes some rows of an append-only input, with their keys. A row that is outranked can never return, so
// it is dropped, and only the rows that remain at the end of the train are copied.
func (b *topN) keepBest(t *train.Train, rows, keys []int32) {
	b.peerGroups = lists.Extend(b.peerGroups, b.partitions.KeySpan())
	for i, row := range rows {
		if key := keys[i]; !b.isOutranked(key, t, int(row)) {
			b.trim(key, b.partitions.Stage(key, t, row))
		}
	}
	b.partitions.StoreStaged(t)
}

// isOutranked reports whether a new row would rank after the last that is wanted.
func (b *topN) isOutranked(key int32, t *train.Train, row int) bool {
	taken := b.partitions.Len(key)
	if b.ranking == graph.DenseRank {
		taken = b.peerGroups[key]
	}
	if taken < b.last {
		return false
	}
	order := b.partitions.Compare(t, row, b.partitions.Last(key))
	return order > 0 || order == 0 && b.ranking == graph.RowNumber
}

// trim drops the rows that a new one has pushed past the last rank.
func (b *topN) trim(key int32, inserted rowstore.Node) {
	p := b.partitions
	if b.ranking != graph.DenseRank {
		for p.Len(key) > b.last && (b.ranking == graph.RowNumber || !p.ArePeers(p.Last(key), p.At(key, b.last-1))) {
			p.Drop(p.Last(key))
		}
		return
	}
	if b.startsPeerGroup(inserted) {
		b.peerGroups[key]++
	}
	for ; b.peerGroups[key] > b.last; p.Drop(p.Last(key)) {
		if b.startsPeerGroup(p.Last(key)) {
			b.peerGroups[key]--
		}
	}
}

func (b *topN) startsPeerGroup(n rowstore.Node) bool {
	previous := b.partitions.Step(n, rowstore.Backward)
	return previous == rowstore.NoNode || !b.partitions.ArePeers(previous, n)
}

// nextRank is the rank of the node at a position, given that of the node before it.
func (b *topN) nextRank(previous rowstore.Node, rank int32, n rowstore.Node, position int32) int32 {
	switch {
	case b.ranking != graph.RowNumber && b.partitions.ArePeers(previous, n):
		return rank
	case b.ranking == graph.DenseRank:
		return rank + 1
	}
	return position + 1
}

func (b *topN) send(n rowstore.Node, rank int32, diff int8) error {
	if b.ranks != nil {
		b.ranks.Ints = append(b.ranks.Ints, int64(rank))
	}
	return b.out.Put(b.partitions.Ref(n), diff, 1)
}

func (b *topN) archive(a *state.Archive) (keys *state.IDs) {
	keys = b.partitions.Archive(a, func(n rowstore.Node) {
		mark := b.partitions.Mark(n)
		state.Int(a, &mark)
		b.partitions.SetMark(n, mark)
	})
	b.peerGroups = lists.Extend(b.peerGroups, b.partitions.KeySpan())
	for key := range keys.All() {
		state.Int(a, &b.peerGroups[key])
	}
	return keys
}

func (b *topN) bytes() int { return b.partitions.Bytes() + lists.Footprint(b.peerGroups) }
