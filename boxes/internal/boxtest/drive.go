package boxtest

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/operator"
	"aurora-sql/internal/value/train"
)

// Drive pushes streams into a box, one to a port, interleaved and cut at random, and ends them. After
// every Push and End it calls check with the part of each stream that the box has seen.
func Drive(t *rapid.T, box *Twins, streams []Stream, check func(seen []Stream)) {
	seen, open := make([]Stream, len(streams)), make([]int, len(streams))
	for port, s := range streams {
		seen[port], open[port] = Stream{Schema: s.Schema, Watermark: train.NoWatermark}, port
	}
	for len(open) > 0 {
		port := rapid.SampledFrom(open).Draw(t, "port")
		rest := streams[port].Rows[len(seen[port].Rows):]
		var err error
		if len(rest) == 0 {
			open = slices.DeleteFunc(open, func(p int) bool { return p == port })
			seen[port].Watermark = train.FinalWatermark
			err = box.End(port)
		} else {
			size := rapid.SampledFrom([]int{1, 2, 0, 3, 7, 20, 100}).Draw(t, "size")
			err = PushRows(box, port, &seen[port], rest[:min(size, len(rest))])
		}
		if err != nil {
			t.Fatalf("port %d: %v", port, err)
		}
		check(seen)
	}
}

// PushRows pushes more rows of a stream. It then overwrites the train, to catch a box that has kept it.
func PushRows(box *Twins, port int, s *Stream, rows []Row) error {
	t := train.New(s.Schema.Types())
	for i, row := range rows {
		t.AppendValues(row.Values...)
		if row.Arrival > row.Time() {
			t.Columns[TimeColumn].SetArrival(i, row.Arrival)
		}
		s.Rows, s.Watermark = append(s.Rows, row), row.watermark
	}
	t.Columns[TimeColumn].Watermark = s.Watermark
	err := box.Push(port, t)
	for _, column := range t.Columns {
		fill(column.Ints, math.MinInt32)
		fill(column.Arrivals, math.MaxInt32)
		fill(column.Floats, math.NaN())
		fill(column.Bytes, '#')
		fill(column.Nulls, math.MaxUint64)
	}
	return err
}

func fill[T any](list []T, value T) {
	for i := range list {
		list[i] = value
	}
}

// PushAndEnd pushes one train into a box of one input, and ends that input.
func PushAndEnd(t testing.TB, box operator.Box, rows *train.Train) {
	t.Helper()
	if err := box.Push(0, rows); err != nil {
		t.Fatal(err)
	}
	if err := box.End(0); err != nil {
		t.Fatal(err)
	}
}
