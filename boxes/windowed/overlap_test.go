package windowed

import (
	"fmt"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// BenchmarkOverlap sets a SLIDE of 1,000 overlapping windows beside the TUMBLE that sends as many rows.
func BenchmarkOverlap(b *testing.B) {
	for _, keys := range []int64{8, 1024} {
		for _, rowsPerPane := range []int64{1, 8, 64} {
			for _, overlap := range []int64{1, 1000} {
				b.Run(fmt.Sprintf("keys=%d/rows=%d/overlap=%d", keys, rowsPerPane, overlap), func(b *testing.B) {
					windows := graph.Windows{Size: overlap * keys * rowsPerPane, Advance: keys * rowsPerPane}
					push := statisticsInWindows(b, windows, keys)
					for range windows.Size / train.TargetRows {
						push()
					}
					boxtest.MeasureRows(b, train.TargetRows, push)
				})
			}
		}
	}
}

// statisticsInWindows returns a function that pushes the next train of a stream with a row for each unit
// of time, in which the keys take turns.
func statisticsInWindows(b *testing.B, windows graph.Windows, keys int64) func() {
	integer, float := graph.Column{Type: types.Int8.Type()}, graph.Column{Type: types.Float8.Type()}
	input := graph.Schema{Endless: true, Columns: []graph.Column{boundColumns[0], integer, float}}
	spec := &graph.TimeWindow{Windows: windows, Grouping: graph.Grouping{Keys: []int{1}}}
	for _, name := range []string{"count", "sum", "avg", "min", "max"} {
		spec.Calls = append(spec.Calls, graph.AggregateCall{Name: name, Args: []int{2}, Filter: graph.None})
	}
	output := graph.Schema{Columns: slices.Concat([]graph.Column{integer}, boundColumns, []graph.Column{integer, float, float, float, float})}
	box := boxtest.Build(b, NewTimeWindow, boxtest.Node(spec, output, input), &boxtest.Discard{})
	rows, now := train.New(input.Types()), int64(0)
	times, ids, values := rows.Columns[0], rows.Columns[1], rows.Columns[2]
	return func() {
		rows.Reset()
		for ; rows.Len < train.TargetRows; rows.Len, now = rows.Len+1, now+1 {
			times.Ints, ids.Ints = append(times.Ints, now), append(ids.Ints, now*37&(keys-1))
			values.Floats = append(values.Floats, float64(now*now%1009))
		}
		times.Watermark = now
		if err := box.Push(0, rows); err != nil {
			b.Fatal(err)
		}
	}
}
