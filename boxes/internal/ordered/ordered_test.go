package ordered

import (
	"fmt"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// newPartitions has rows of a key and a value, in the order of their values.
func newPartitions(retracts bool) *Partitions {
	number := graph.Column{Type: types.Int8.Type()}
	input := graph.Schema{Endless: true, Retracts: retracts, Columns: []graph.Column{number, number}}
	return New(boxtest.Node(&graph.TopN{}, input, input), []int{0}, []graph.SortKey{{Column: 1}})
}

func trainOf(diff int8, key int64, values ...int64) *train.Train {
	t := train.New([]types.Type{types.Int8.Type(), types.Int8.Type()})
	for _, value := range values {
		t.AppendValues(train.Int(types.Int8, key), train.Int(types.Int8, value))
		t.Diffs = append(t.Diffs, diff)
	}
	return t
}

func apply(p *Partitions, t *train.Train) (emptied []int32) {
	rows := lists.UpTo[int32](t.Len)
	return p.Apply(t, rows, p.KeysOf(t, rows))
}

func expectValues(t *testing.T, p *Partitions, key int32, want ...int64) {
	t.Helper()
	var got []int64
	for n := p.At(key, 0); n != rowstore.NoNode; n = p.Step(n, rowstore.Forward) {
		rows, row := p.Row(n)
		got = append(got, rows.Columns[1].Ints[row])
	}
	if !slices.Equal(got, want) {
		t.Errorf("partition %d has %v, want %v", key, got, want)
	}
}

// settle describes the changes: each partition's key, its number of changes and its touched positions.
func settle(p *Partitions) (changes string) {
	for key, positions := range p.Changed() {
		changes += fmt.Sprintf("%d:%d%v", key, p.ChangeCount(key), positions)
	}
	p.Settled()
	return changes
}

func TestChangesAreLocatedInTheirPartitions(t *testing.T) {
	p := newPartitions(true)
	apply(p, trainOf(train.Insertion, 7, 30, 10, 20, 20, 40))
	apply(p, trainOf(train.Insertion, 8, 1))
	expectValues(t, p, 0, 10, 20, 20, 30, 40)
	if start, end := p.StartOfPeers(0, 2), p.EndOfPeers(0, 1); start != 1 || end != 3 {
		t.Errorf("the peers are from %d up to %d", start, end)
	}
	if got := settle(p); got != "0:5[0 1 2 3 4]1:1[0]" {
		t.Errorf("the insertions gave %s", got)
	}
	apply(p, trainOf(train.Retraction, 7, 30))
	if got := settle(p); got != "0:1[2 3]" || p.HasChanged() {
		t.Errorf("a retraction gave %s, want its two neighbours", got)
	}
}

func TestAMarkedRowOutlivesItsRetractionUntilTheBoxSettles(t *testing.T) {
	p := newPartitions(true)
	apply(p, trainOf(train.Insertion, 7, 1, 2))
	settle(p)
	marked := p.Last(0)
	p.SetMark(marked, 5)
	if emptied := apply(p, trainOf(train.Retraction, 7, 1, 2)); !slices.Equal(emptied, []int32{0}) {
		t.Errorf("emptied partitions %v", emptied)
	}
	if !slices.Equal(p.Removed(), []rowstore.Node{marked}) || p.Mark(marked) != 5 || p.Store().Len() != 1 {
		t.Errorf("removed %v, and kept %d rows", p.Removed(), p.Store().Len())
	}
	if settle(p); p.Store().Len() != 0 {
		t.Errorf("%d rows are left", p.Store().Len())
	}
}

func TestOnlyTheStagedRowsThatRemainAreCopied(t *testing.T) {
	p, rows := newPartitions(false), trainOf(train.Insertion, 7, 5, 4, 9, 1)
	for row, key := range p.KeysOf(rows, lists.UpTo[int32](rows.Len)) {
		if p.Stage(key, rows, int32(row)); p.Len(key) > 2 {
			p.Drop(p.Last(key))
		}
	}
	p.StoreStaged(rows)
	clear(rows.Columns[1].Ints)
	if expectValues(t, p, 0, 1, 4); p.Store().Span() != 2 {
		t.Errorf("%d rows were copied", p.Store().Span())
	}
}
