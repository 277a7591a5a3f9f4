package boxtest

import (
	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The columns of a drawn stream.
const (
	IDColumn    = iota // bigint: 0, 1, 2, … in order of arrival
	TimeColumn         // bigint, the time column; may be negative
	KeyColumn          // bigint: a few values, or NULL
	ValueColumn        // integer, or NULL
	TextColumn         // text: a few values, or NULL
	FloatColumn        // double precision: small whole numbers, so that sums are exact, or NULL
	FlagColumn         // boolean, or NULL
	StreamWidth
)

// Row is a row of a drawn stream.
type Row struct {
	Values    []train.Value
	Arrival   int64 // its stream's watermark just before it arrived
	watermark int64 // what the arc promises after it
}

// Time is the value of the time column.
func (r Row) Time() int64 { return r.Values[TimeColumn].Int }

// IsLate is the rule of every box but Tumble and Slide.
func (r Row) IsLate(slack int64) bool { return r.Time()+slack < r.Arrival }

// Stream is what has been, or will be, pushed into one port.
type Stream struct {
	Schema    graph.Schema
	Rows      []Row
	Watermark int64 // after the rows; train.FinalWatermark once the port has ended
}

// Ended reports whether the port has ended.
func (s Stream) Ended() bool { return s.Watermark == train.FinalWatermark }

// StreamSchema is the schema of a drawn stream.
func StreamSchema(endless bool) graph.Schema {
	return graph.Schema{Endless: endless, Columns: []graph.Column{
		{Name: "id", Type: types.Int8.Type()},
		{Name: "time", Type: types.Int8.Type(), IsTime: true},
		{Name: "key", Type: types.Int8.Type()},
		{Name: "value", Type: types.Int4.Type()},
		{Name: "text", Type: types.Text.Type()},
		{Name: "float", Type: types.Float8.Type()},
		{Name: "flag", Type: types.Bool.Type()},
	}}
}

// DrawStream draws rows with ties, gaps, disorder and NULLs. If the stream is endless it has
// stragglers, and the arc's watermark may trail the stream's own, as it does after a Union.
func DrawStream(t *rapid.T, endless bool) Stream {
	s := Stream{Schema: StreamSchema(endless), Watermark: train.NoWatermark}
	slack, disorder := rapid.Int64Range(0, 4).Draw(t, "slack"), rapid.Int64Range(0, 20).Draw(t, "disorder")
	trail := rapid.SampledFrom([]int64{0, 0, 0, 7}).Draw(t, "trail")
	now, own := rapid.Int64Range(-40, 10).Draw(t, "start"), train.NoWatermark
	for id := range rapid.SampledFrom([]int64{0, 1, 3, 10, 25, 60}).Draw(t, "rows") {
		now += rapid.SampledFrom([]int64{0, 1, 1, 0, 1, 2, 3, 1, 2, 0, 1, 30}).Draw(t, "step")
		time := now - rapid.Int64Range(0, disorder).Draw(t, "delay")
		row := Row{Values: drawValues(t, id, time), Arrival: own}
		if endless {
			own = max(own, time-slack)
			s.Watermark = own - trail
		}
		row.watermark = s.Watermark
		s.Rows = append(s.Rows, row)
	}
	return s
}

func drawValues(t *rapid.T, id, time int64) []train.Value {
	values := []train.Value{
		train.Int(types.Int8, id),
		train.Int(types.Int8, time),
		train.Int(types.Int8, rapid.Int64Range(0, 2).Draw(t, "key")),
		train.Int(types.Int4, rapid.Int64Range(-5, 5).Draw(t, "value")),
		train.Text(rapid.SampledFrom([]string{"a", "b", "", "ab"}).Draw(t, "text")),
		{Type: types.Float8.Type(), Float: float64(rapid.IntRange(-9, 9).Draw(t, "float"))},
		train.Bool(rapid.Bool().Draw(t, "flag")),
	}
	for column := KeyColumn; column < StreamWidth; column++ {
		if rapid.IntRange(0, 7).Draw(t, "null") == 5 {
			values[column] = train.Null(values[column].Type)
		}
	}
	return values
}

// ValuesOf lists the values of some rows.
func ValuesOf(rows []Row) (values [][]train.Value) {
	for _, r := range rows {
		values = append(values, r.Values)
	}
	return values
}

// CountLate counts the rows of some streams that are late.
func CountLate(slack int64, streams ...Stream) (late int) {
	for _, s := range streams {
		for _, r := range s.Rows {
			if r.IsLate(slack) {
				late++
			}
		}
	}
	return late
}

// DrawGroupKeys draws none, one or two key columns.
func DrawGroupKeys(t *rapid.T) []int {
	return rapid.SampledFrom([][]int{{KeyColumn}, nil, {TextColumn, KeyColumn}}).Draw(t, "keys")
}
