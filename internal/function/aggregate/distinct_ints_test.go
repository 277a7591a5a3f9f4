package aggregate

import (
	"maps"
	"math/rand/v2"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestDistinctIntegersAreCountedHoweverTheyAreSpread(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 2)), train.New([]types.Type{types.Int8.Type()})
	calls := []graph.AggregateCall{{Name: "count", Args: []int{0}, Distinct: true, Type: types.Int8.Type(), Filter: graph.None}}
	for _, stride := range []int64{1, 3, 64, 1 << 20, 1 << 50, 0x2545f4914f6cdd1d} {
		set, _ := New(calls, rows.Types())
		restored, _ := New(calls, rows.Types())
		slots, seen := []int32{set.Alloc(), set.Alloc()}, []map[int64]bool{{}, {}}
		for range 5000 {
			value, slot := (random.Int64N(4000)-2000)*stride, slots[random.IntN(2)]
			rows.Reset()
			rows.AppendValues(train.Int(types.Int8, value))
			set.AddRow(slot, rows, 0)
			seen[slot][value] = true
		}
		transfer(t, func(a *state.Archive) { set.Archive(a) }, func(a *state.Archive) { restored.Archive(a) })
		restored.Merge(0, 1)
		maps.Copy(seen[0], seen[1])
		counts := train.NewVector(types.Int8.Type())
		restored.Results(slots, []*train.Vector{counts})
		for slot, count := range counts.Ints {
			if int(count) != len(seen[slot]) {
				t.Errorf("stride %d, slot %d: got %d, want %d", stride, slot, count, len(seen[slot]))
			}
		}
	}
}
