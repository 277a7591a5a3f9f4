package aggregate

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// sketchOf spreads rows over three slots, and gives the result of merging those.
func sketchOf(t rapid.TB, name string, result types.Kind, rows *train.Train) train.Value {
	set, err := New([]graph.AggregateCall{{Name: name, Args: upTo(len(rows.Columns)), Type: result.Type(), Filter: graph.None}}, rows.Types())
	if err != nil {
		t.Fatal(err)
	}
	slots := []int32{set.Alloc(), set.Alloc(), set.Alloc()}
	for row := range rows.Len {
		set.AddRow(slots[min(row%100, 2)], rows, row)
	}
	set.Merge(slots[0], slots[2])
	set.Merge(slots[0], slots[1])
	out := train.NewVector(result.Type())
	if failures := set.Results(slots[:1], []*train.Vector{out}); len(failures) > 0 {
		t.Fatal(failures[0].Err)
	}
	return out.Value(0)
}

func TestApproxCountDistinctKeepsItsBound(t *testing.T) {
	for _, distinct := range []int64{0, 1, maxListed, maxListed + 1, 5_000, 40_000, 300_000} {
		rows := train.New([]types.Type{types.Int8.Type()})
		for n := range 2 * distinct {
			rows.AppendValues(train.Int(types.Int8, n%distinct))
		}
		got := sketchOf(t, "approx_count_distinct", types.Int8, rows).Int
		if distinct <= maxListed && got != distinct || math.Abs(float64(got-distinct)) > 3*0.0081*float64(distinct) {
			t.Errorf("counted %d values as %d", distinct, got)
		}
	}
}

func TestApproxPercentileKeepsItsBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64().Filter(func(f float64) bool { return f == 0 || math.Abs(f) > 1e-307 }), 1, 200).Draw(t, "values")
		fraction, float := rapid.Float64Range(0, 1).Draw(t, "fraction"), types.Float8.Type()
		rows := train.New([]types.Type{float, float})
		for _, value := range values {
			rows.AppendValues(train.Value{Type: float, Float: value}, train.Value{Type: float, Float: fraction})
		}
		slices.Sort(values)
		want := values[max(int(math.Ceil(fraction*float64(len(values))))-1, 0)]
		if got := sketchOf(t, "approx_percentile", types.Float8, rows).Float; math.Abs(got-want) > math.Abs(want)/128 {
			t.Fatalf("got %g for %g", got, want)
		}
	})
}

// Checkpoints hold these hashes, in sketches, and samples go by them.
func TestHashesAreAStoredFormat(t *testing.T) {
	rows := train.New([]types.Type{types.Int8.Type(), types.Text.Type()})
	rows.AppendValues(train.Int(types.Int8, 42), train.Text("aurora"))
	if got := keys.Hash(nil, rows, []int{0, 1}, []int32{0})[0]; got != 0x63bf2c3d61a867a3 {
		t.Errorf("the hash has changed to %#x", got)
	}
}
