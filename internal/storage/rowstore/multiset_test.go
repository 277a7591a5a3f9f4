package rowstore

import (
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestMultisetCountsIdenticalRowsTogether(t *testing.T) {
	input := []graph.Column{{Type: types.Int8.Type()}, {Type: types.Text.Type()}}
	m, rows := NewMultisetOf(input, []int{1}), train.New(graph.Schema{Columns: input}.Types())
	for i, text := range []string{"a", "b", "a", "b"} {
		rows.AppendValues(train.Int(types.Int8, int64(i)), train.Text(text))
	}
	refs := m.Find(rows, lists.UpTo[int32](rows.Len))
	for i, by := range []int64{1, 1, 1, -1} {
		m.Change(refs[i], by)
	}
	a := refs[0]
	if m.FreeUnused(refs); m.Len() != 1 || m.Count(a) != 2 {
		t.Errorf("%d rows are left, and the first has count %d", m.Len(), m.Count(a))
	}
	if again := m.Find(rows, []int32{2, 3}); again[0] != a || m.Count(again[1]) != 0 {
		t.Errorf("found %v, the second with count %d", again, m.Count(again[1]))
	}
}
