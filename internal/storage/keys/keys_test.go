package keys

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// ladders has, for each layout, groups of equal values in ascending order.
var ladders = map[types.Kind][][]train.Value{
	types.Int8: {{{Int: math.MinInt64}}, {{Int: -1}}, {{Int: 0}}, {{Int: 7}}, {{Int: math.MaxInt64}}},
	types.Float8: {
		{{Float: math.Inf(-1)}}, {{Float: -1.5}}, {{Float: 0}, {Float: math.Copysign(0, -1)}}, {{Float: math.Inf(1)}},
		{{Float: math.NaN()}, {Float: math.Copysign(math.NaN(), -1)}},
	},
	types.Numeric: {
		{{Decimal: decimal.Inf(-1)}}, {{Decimal: decimal.New(10, 1)}, {Decimal: decimal.New(100, 2)}},
		{{Decimal: decimal.FromInt(10)}}, {{Decimal: decimal.NaN()}},
	},
	types.Interval: {
		{{Interval: datetime.Interval{Micros: -1}}},
		{{Interval: datetime.Interval{Days: 1}}, {Interval: datetime.Interval{Micros: datetime.Day}}},
		{{Interval: datetime.Interval{Days: 30}}, {Interval: datetime.Interval{Months: 1}}},
	},
	types.Text: {
		{{Text: ""}}, {{Text: "a"}}, {{Text: "abcdefg"}}, {{Text: "abcdefgh"}}, {{Text: "abcdefghi"}}, {{Text: "abcdefgi"}},
		{{Text: strings.Repeat("z", 3000)}}, {{Text: "é"}},
	},
}

const nullRung = -1

func drawTypes(t *rapid.T) (list []types.Type, columns []int) {
	kinds := rapid.SampledFrom([]types.Kind{types.Int8, types.Text, types.Float8, types.Numeric, types.Interval})
	for i, kind := range rapid.SliceOfN(kinds, 0, 3).Draw(t, "kinds") {
		list, columns = append(list, kind.Type()), append(columns, i)
	}
	return list, columns
}

// drawRows returns a train and, for each of its values, the rung that it has on its ladder.
func drawRows(t *rapid.T, list []types.Type) (rows *train.Train, rungs [][]int) {
	rows = train.New(list)
	lowest := rapid.IntRange(nullRung, 0).Draw(t, "nulls")
	for range rapid.IntRange(0, 30).Draw(t, "rows") {
		values, rowRungs := make([]train.Value, len(list)), make([]int, len(list))
		for i, columnType := range list {
			ladder := ladders[columnType.Kind]
			values[i], rowRungs[i] = train.Null(columnType), rapid.IntRange(lowest, len(ladder)-1).Draw(t, "rung")
			if rowRungs[i] != nullRung {
				values[i] = rapid.SampledFrom(ladder[rowRungs[i]]).Draw(t, "value")
			}
		}
		rows.AppendValues(values...)
		rungs = append(rungs, rowRungs)
	}
	return rows, rungs
}

func expectFound(t *rapid.T, ids []int32, rungs [][]int, model map[string]int32) {
	for row, id := range ids {
		if want, ok := model[fmt.Sprint(rungs[row])]; ok && id != want || !ok && id != Missing {
			t.Fatalf("found %v as %d in %v", rungs[row], id, model)
		}
	}
}

func TestTableAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, columns := drawTypes(t)
		table, model, owners := NewTable(list), map[string]int32{}, map[int32]string{}
		for range 8 {
			rows, rungs := drawRows(t, list)
			expectFound(t, table.Find(nil, rows, columns), rungs, model)
			ids := table.Insert(nil, rows, columns)
			for row, id := range ids {
				key := fmt.Sprint(rungs[row])
				if _, ok := model[key]; !ok && owners[id] == "" {
					model[key], owners[id] = id, key
				}
				if owners[id] != key {
					t.Fatalf("inserted %s as %d in %v", key, id, model)
				}
			}
			stored := train.New(list)
			table.AppendKeys(stored.Columns, ids)
			stored.Len = len(ids)
			if again := table.Find(nil, stored, columns); !slices.Equal(again, ids) || table.Len() != len(model) {
				t.Fatalf("%d keys, read back as %v; want %d and %v", table.Len(), again, len(model), ids)
			}
			for _, id := range ids {
				if table.Has(id) && rapid.Bool().Draw(t, "delete") {
					table.Delete(id)
					delete(model, owners[id])
					delete(owners, id)
				}
			}
		}
	})
}

func TestTableReusesTheMemoryOfDeletedKeys(t *testing.T) {
	list := []types.Type{types.Text.Type()}
	table, rows := NewTable(list), train.New(list)
	for round := range 200 {
		rows.Reset()
		for i := range 100 {
			rows.AppendValues(train.Text(fmt.Sprint("key number ", round*100+i)))
		}
		for _, id := range table.Insert(nil, rows, []int{0}) {
			table.Delete(id)
		}
	}
	if table.Span() != 100 || table.Bytes() > 20_000 {
		t.Errorf("%d ids and %d bytes for 100 keys at a time", table.Span(), table.Bytes())
	}
	if table.Reset(); table.Insert(nil, rows, []int{0})[99] != 99 {
		t.Error("ids do not start again after Reset")
	}
}

type oneTrain struct{ *train.Train }

func (o oneTrain) At(number int32) (*train.Train, int) { return o.Train, int(number) }

func compareRungs(order []graph.SortKey, a, b []int) int {
	for _, key := range order {
		place := func(rung int) int {
			switch {
			case rung == nullRung && key.NullsFirst:
				return -100
			case rung == nullRung:
				return 100
			case key.Descending:
				return -rung
			}
			return rung
		}
		if c := place(a[key.Column]) - place(b[key.Column]); c != 0 {
			return c
		}
	}
	return 0
}

func TestSortIsStableAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, columns := drawTypes(t)
		var sorter Sorter
		for _, column := range columns {
			sorter.Order = append(sorter.Order, graph.SortKey{
				Column: column, Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nullsFirst"),
			})
		}
		rows, rungs := drawRows(t, list)
		got := lists.UpTo[int32](rows.Len)
		want := slices.SortedStableFunc(slices.Values(got), func(a, b int32) int { return compareRungs(sorter.Order, rungs[a], rungs[b]) })
		if err := sorter.Sort(oneTrain{rows}, got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("sorted as %v (%v), want %v", got, err, want)
		}
	})
}

func integers(n int) *train.Train {
	rows := train.New([]types.Type{types.Int8.Type()})
	for i := range int64(n) {
		rows.AppendValues(train.Int(types.Int8, i*7919%10007))
	}
	return rows
}

func TestSortCanBeAbandoned(t *testing.T) {
	stop := errors.New("stop")
	sorter, rows := Sorter{Order: []graph.SortKey{{}}, Poll: func() error { return stop }}, integers(50_000)
	if err := sorter.Sort(oneTrain{rows}, lists.UpTo[int32](rows.Len)); !errors.Is(err, stop) {
		t.Errorf("got %v, want the error from Poll", err)
	}
}

func BenchmarkInsertIntegers(b *testing.B) {
	rows, columns := integers(train.TargetRows), []int{0}
	table := NewTable(rows.Types())
	var ids []int32
	b.ReportAllocs()
	for b.Loop() {
		ids = table.Insert(ids[:0], rows, columns)
	}
}
