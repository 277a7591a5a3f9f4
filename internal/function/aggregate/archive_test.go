package aggregate

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// transfer saves with one function and restores with another.
func transfer(t rapid.TB, save, restore func(*state.Archive)) {
	var file bytes.Buffer
	if err := state.Save(&file, save); err != nil {
		t.Fatal(err)
	}
	if err := state.Load(&file, int64(file.Len()), "archive", restore); err != nil {
		t.Fatal(err)
	}
}

type resulter interface {
	Results(slots []int32, out []*train.Vector) []Failure
}

func expectSameResult(t rapid.TB, call graph.AggregateCall, original resulter, slot int32, restored resulter, restoredSlot int32) {
	got, want := train.NewVector(call.Type), train.NewVector(call.Type)
	gotText := describe(got, restored.Results([]int32{restoredSlot}, []*train.Vector{got}))
	if wantText := describe(want, original.Results([]int32{slot}, []*train.Vector{want})); gotText != wantText {
		t.Fatalf("%+v: restored it gives %s, want %s", call, gotText, wantText)
	}
}

func TestARestoredSetGoesOnAlike(t *testing.T) {
	for name := range functions {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkRestoredSet(t, name) }))
	}
}

func checkRestoredSet(t *rapid.T, name string) {
	call, input := drawCall(t, name)
	if functions[name][0].has(needsTime) {
		call.Distinct, call.Order = false, []graph.SortKey{{Column: len(call.Args)}}
	}
	build := func() *Set {
		set, err := New([]graph.AggregateCall{call}, input)
		if err != nil {
			t.Fatal(err)
		}
		return set
	}
	sets, fixed := [...]*Set{build(), build()}, drawDirect(t, name, input)
	var groups [][2]int32 // the slot in each set
	for range 16 {
		groups = append(groups, [...]int32{sets[0].Alloc(), sets[1].Alloc()})
		at := rapid.IntRange(0, len(groups)-1).Draw(t, "group")
		rows := train.New(input)
		for range rapid.IntRange(0, 4).Draw(t, "rows") {
			rows.AppendValues(drawRow(t, input, fixed)...)
		}
		into, frees := rapid.IntRange(0, len(groups)-1).Draw(t, "into"), rapid.Bool().Draw(t, "frees")
		for i, set := range sets {
			for row := range rows.Len {
				set.AddRow(groups[at][i], rows, row)
			}
			if into != at {
				set.Merge(groups[into][i], groups[at][i])
			}
		}
		expectSameResult(t, call, sets[0], groups[into][0], sets[1], groups[into][1])
		if frees {
			sets[0].Free(groups[at][0])
			sets[1].Free(groups[at][1])
			groups = slices.Delete(groups, at, at+1)
		}
		if rapid.Bool().Draw(t, "restores") {
			var slots *state.IDs
			saved := sets[1]
			sets[1] = build()
			transfer(t, func(a *state.Archive) { slots = saved.Archive(a) }, func(a *state.Archive) { sets[1].Archive(a) })
			for i := range groups {
				groups[i][1] = slots.Stored(groups[i][1])
			}
		}
	}
}

func TestAnOverflowIsRestored(t *testing.T) {
	for kind, large := range map[types.Kind]string{types.Numeric: "9e131071", types.Interval: "2000000000 mons", types.Float8: "1e308"} {
		call := graph.AggregateCall{Name: "sum", Args: []int{0}, Type: kind.Type(), Filter: graph.None}
		rows := parseColumns(t, kind.ShortName(), []string{large})
		saved, _ := New([]graph.AggregateCall{call}, rows.Types())
		restored, _ := New([]graph.AggregateCall{call}, rows.Types())
		saved.Add(rows, []int32{0, 0}, slices.Repeat([]int32{saved.Alloc()}, 2))
		transfer(t, func(a *state.Archive) { saved.Archive(a) }, func(a *state.Archive) { restored.Archive(a) })
		expectSameResult(t, call, saved, 0, restored, 0)
	}
}
