package rowstore

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var testColumns = graph.Schema{Columns: []graph.Column{{Type: types.Int8.Type(), IsTime: true}, {Type: types.Text.Type()}}}

type heldRow struct {
	ref           Ref
	time, arrival int64
	sent          bool
}

func addRandomRows(s *Store, random *rand.Rand, n int) []heldRow {
	t, held, rows := train.New(testColumns.Types()), make([]heldRow, n), make([]int32, n)
	for i := range held {
		held[i], rows[i] = heldRow{time: random.Int64N(100_000), arrival: train.NoWatermark}, int32(i)
		t.AppendValues(train.Int(types.Int8, held[i].time), train.Text(fmt.Sprint(held[i].time)))
		if random.IntN(10) == 0 {
			held[i].arrival = held[i].time + 500
			t.Columns[0].SetArrival(i, held[i].arrival)
		}
	}
	for i, ref := range s.Add(nil, t, []int{0, 1}, rows) {
		held[i].ref = ref
	}
	return held
}

func refsOf(rows []heldRow) (refs []Ref) {
	for _, row := range rows {
		refs = append(refs, row.ref)
	}
	return refs
}

func TestStoreKeepsRowsThroughFreeingAndCompaction(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 2)), New(testColumns.Columns)
	var held []heldRow
	for range 300 {
		held = append(held, addRandomRows(s, random, random.IntN(2500))...)
		random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
		kept := random.IntN(len(held) + 1)
		for i := range kept / 3 {
			held[i].sent = true
		}
		s.MarkSent(refsOf(held[:kept/3]))
		s.Least(0)
		s.Free(refsOf(held[kept:]))
		held = held[:kept]

		got, least := train.New(testColumns.Types()), train.FinalWatermark
		s.Gather(got, refsOf(held))
		for i, row := range held {
			if got.Columns[0].Ints[i] != row.time || got.Columns[0].Arrival(i) != row.arrival || string(got.Columns[1].Text(i)) != fmt.Sprint(row.time) {
				t.Fatalf("%+v came back as %v", row, got.Columns[0].Value(i))
			}
			if !row.sent {
				least = min(least, max(row.time, row.arrival))
			}
		}
		if s.Least(0) != least || s.Len() != len(held) {
			t.Fatalf("the least of %d is %d, want %d of %d", s.Len(), s.Least(0), least, len(held))
		}
	}
}

func TestAFewLastingRowsDoNotPinTheirChunks(t *testing.T) {
	random, s := rand.New(rand.NewPCG(3, 4)), New(testColumns.Columns)
	for range 200 {
		s.Free(refsOf(addRandomRows(s, random, train.TargetRows)[1:]))
	}
	if s.Bytes() > 300_000 {
		t.Errorf("%d bytes for %d rows", s.Bytes(), s.Len())
	}
}

func byTime(a, b heldRow) int { return cmp.Compare(a.time, b.time) }

func TestQueueIsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var queue Queue
		var model []heldRow
		next := Ref(0)
		for _, limit := range append(rapid.SliceOfN(rapid.Int64Range(0, 30), 0, 5).Draw(t, "limits"), math.MaxInt64) {
			for _, time := range rapid.SliceOfN(rapid.Int64Range(0, 30), 30, 90).Draw(t, "times") {
				queue.Push(time, next)
				model, next = append(model, heldRow{ref: next, time: time}), next+1
			}
			slices.SortStableFunc(model, byTime)
			due := 0
			for due < len(model) && model[due].time <= limit {
				due++
			}
			if got := queue.PopThrough(nil, limit); !slices.Equal(got, refsOf(model[:due])) {
				t.Fatalf("popped %v, want %v", got, model[:due])
			}
			model = model[due:]
		}
	})
}

func TestIndexAgreesWithSortedLists(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var index Index
	var model [3][]heldRow
	for ref := range Ref(3000) {
		key, time := random.Int32N(3), random.Int64N(60)+int64(ref/20)
		switch at, _ := slices.BinarySearchFunc(model[key], heldRow{time: time}, byTime); {
		case random.IntN(5) == 0 && len(model[key]) > 0:
			index.RemoveFirst(key)
			model[key] = model[key][1:]
		case random.IntN(4) == 0 && at < len(model[key]):
			index.Remove(model[key][at].ref)
			model[key] = slices.Delete(model[key], at, at+1)
		default:
			index.Add(key, time, ref)
			model[key] = append(model[key], heldRow{ref: ref, time: time})
			slices.SortStableFunc(model[key], byTime)
		}
		from := heldRow{time: random.Int64N(220)}
		var got []Ref
		for at := index.Seek(key, from.time); at != None; at = index.Next(at) {
			got = append(got, at)
		}
		start, _ := slices.BinarySearchFunc(model[key], from, byTime)
		around := slices.Concat([]Ref{None}, refsOf(model[key]), []Ref{None})[start:]
		if latest, next := index.Around(key, from.time-1); latest != around[0] || next != around[1] {
			t.Fatalf("around %d: got %d and %d, want %v", from.time-1, latest, next, around[:2])
		}
		if !slices.Equal(got, refsOf(model[key][start:])) {
			t.Fatalf("from %d: got %v, want %v", from.time, got, model[key][start:])
		}
	}
}
