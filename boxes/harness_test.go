package boxes

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The harness draws disorderly streams, feeds them to a box in trains of any size, and after each
// train lets a test compare what the box has sent with a naive recomputation. It takes only twins, so
// every such test also saves and restores the box.

// The columns of a drawn stream.
const (
	idColumn    = iota // bigint: 0, 1, 2, … in order of arrival
	timeColumn         // bigint, the time column; may be negative
	keyColumn          // bigint: a few values, or NULL
	valueColumn        // integer, or NULL
	textColumn         // text: a few values, or NULL
	floatColumn        // double precision: small whole numbers, so that sums are exact, or NULL
	flagColumn         // boolean, or NULL
	streamWidth
)

// testRow is a row of a drawn stream.
type testRow struct {
	values    []train.Value
	arrival   int64 // its stream's watermark just before it arrived
	watermark int64 // what the arc promises after it
}

func (r testRow) time() int64 { return r.values[timeColumn].Int }

// isLate is the rule of every box but Tumble and Slide.
func (r testRow) isLate(slack int64) bool { return r.time()+slack < r.arrival }

// testStream is what has been, or will be, pushed into one port.
type testStream struct {
	schema    graph.Schema
	rows      []testRow
	watermark int64 // after the rows; train.FinalWatermark once the port has ended
}

func (s testStream) ended() bool { return s.watermark == train.FinalWatermark }

func streamSchema(endless bool) graph.Schema {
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

// drawStream draws rows with ties, gaps, disorder and NULLs. If the stream is endless it has
// stragglers, and the arc's watermark may trail the stream's own, as it does after a Union.
func drawStream(t *rapid.T, endless bool) testStream {
	s := testStream{schema: streamSchema(endless), watermark: train.NoWatermark}
	slack, disorder := rapid.Int64Range(0, 4).Draw(t, "slack"), rapid.Int64Range(0, 20).Draw(t, "disorder")
	trail := rapid.SampledFrom([]int64{0, 0, 0, 7}).Draw(t, "trail")
	now, own := rapid.Int64Range(-40, 10).Draw(t, "start"), train.NoWatermark
	for id := range rapid.SampledFrom([]int64{0, 1, 3, 10, 25, 60}).Draw(t, "rows") {
		now += rapid.SampledFrom([]int64{0, 1, 1, 0, 1, 2, 3, 1, 2, 0, 1, 30}).Draw(t, "step")
		time := now - rapid.Int64Range(0, disorder).Draw(t, "delay")
		row := testRow{values: drawValues(t, id, time), arrival: own}
		if endless {
			own = max(own, time-slack)
			s.watermark = own - trail
		}
		row.watermark = s.watermark
		s.rows = append(s.rows, row)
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
	for column := keyColumn; column < streamWidth; column++ {
		if rapid.IntRange(0, 7).Draw(t, "null") == 5 {
			values[column] = train.Null(values[column].Type)
		}
	}
	return values
}

// testNode places a spec after inputs of the given schemas.
func testNode(spec graph.Spec, output graph.Schema, inputs ...graph.Schema) *graph.Box {
	node := &graph.Box{Spec: spec, Schema: output}
	for _, input := range inputs {
		node.Inputs = append(node.Inputs, graph.Port{Box: &graph.Box{Schema: input}})
	}
	return node
}

// feed pushes streams into a box, one to a port, interleaved and cut at random, and ends them. After
// every Push and End it calls check with the part of each stream that the box has seen.
func feed(t *rapid.T, box *twins, streams []testStream, check func(seen []testStream)) {
	seen, open := make([]testStream, len(streams)), make([]int, len(streams))
	for port, s := range streams {
		seen[port], open[port] = testStream{schema: s.schema, watermark: train.NoWatermark}, port
	}
	for len(open) > 0 {
		port := rapid.SampledFrom(open).Draw(t, "port")
		rest := streams[port].rows[len(seen[port].rows):]
		var err error
		if len(rest) == 0 {
			open = slices.DeleteFunc(open, func(p int) bool { return p == port })
			seen[port].watermark = train.FinalWatermark
			err = box.End(port)
		} else {
			size := rapid.SampledFrom([]int{1, 2, 0, 3, 7, 20, 100}).Draw(t, "size")
			err = lend(box, port, &seen[port], rest[:min(size, len(rest))])
		}
		if err != nil {
			t.Fatalf("port %d: %v", port, err)
		}
		check(seen)
	}
}

// lend pushes more rows of a stream, then spoils the train, which the box must not have kept.
func lend(box *twins, port int, s *testStream, rows []testRow) error {
	t := train.New(s.schema.Types())
	for i, row := range rows {
		t.AppendValues(row.values...)
		if row.arrival > row.time() {
			t.Columns[timeColumn].SetArrival(i, row.arrival)
		}
		s.rows, s.watermark = append(s.rows, row), row.watermark
	}
	t.Columns[timeColumn].Watermark = s.watermark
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

// fataler is a *testing.T or a *rapid.T.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// recorder is an Outlet that keeps what port 0 sends, and fails if a watermark's promise is broken.
type recorder struct {
	t          fataler
	schema     graph.Schema
	rows       [][]train.Value
	watermarks []int64 // by column
	late       int
	rejected   []error
	stop       error // what Send and Poll return
}

func newRecorder(t fataler, schema graph.Schema) *recorder {
	return &recorder{t: t, schema: schema, watermarks: slices.Repeat([]int64{train.NoWatermark}, len(schema.Columns))}
}

func (r *recorder) Send(_ int, t *train.Train) error {
	if len(t.Columns) != len(r.schema.Columns) {
		r.t.Fatalf("a train has %d columns, want %d", len(t.Columns), len(r.schema.Columns))
	}
	for i, column := range t.Columns {
		if column.Len() != t.Len {
			r.t.Fatalf("column %d has %d rows in a train of %d", i, column.Len(), t.Len)
		}
		if r.schema.Columns[i].IsTime {
			r.checkPromise(i, column)
		}
	}
	for row := range t.Len {
		values := make([]train.Value, len(t.Columns))
		for i, column := range t.Columns {
			values[i] = column.Value(row)
		}
		r.rows = append(r.rows, values)
	}
	return r.stop
}

func (r *recorder) checkPromise(i int, column *train.Vector) {
	promised := r.watermarks[i]
	for row, time := range column.Ints {
		if !column.IsNull(row) && max(time, column.Arrival(row)) < promised {
			r.t.Fatalf("column %d: time %d after a watermark of %d", i, time, promised)
		}
	}
	if column.Watermark < promised {
		r.t.Fatalf("column %d: the watermark went back from %d to %d", i, promised, column.Watermark)
	}
	r.watermarks[i] = column.Watermark
}

func (r *recorder) Connected(port int) bool { return port == 0 }

func (r *recorder) Late(*train.Train, int, int) { r.late++ }

// Reject keeps the failures that stand.
func (r *recorder) Reject(t *train.Train, row int, cause error) error {
	if t.Diff(row) > 0 {
		r.rejected = append(r.rejected, cause)
		return nil
	}
	i := slices.IndexFunc(r.rejected, func(err error) bool { return err.Error() == cause.Error() })
	if i < 0 {
		r.t.Fatalf("a failure that was never reported is taken back: %v", cause)
	}
	r.rejected = slices.Delete(r.rejected, i, i+1)
	return nil
}

func (r *recorder) Poll() error { return r.stop }

// expectRows fails unless exactly these rows have been sent, in any order.
func (r *recorder) expectRows(want [][]train.Value) {
	r.t.Helper()
	r.compare(slices.Sorted(slices.Values(showRows(r.rows))), slices.Sorted(slices.Values(showRows(want))))
}

// expectOrderedRows fails unless exactly these rows have been sent, in this order.
func (r *recorder) expectOrderedRows(want [][]train.Value) {
	r.t.Helper()
	r.compare(showRows(r.rows), showRows(want))
}

func (r *recorder) compare(got, want []string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("sent:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func showRows(rows [][]train.Value) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = showRow(row)
	}
	return lines
}

func showRow(row []train.Value) string {
	var line []byte
	for _, value := range row {
		switch layout := value.Type.Layout(); {
		case value.Null:
			line = append(line, "NULL "...)
		case layout == types.Ints:
			line = fmt.Append(line, value.Int, " ")
		case layout == types.Floats:
			line = fmt.Append(line, value.Float, " ")
		case layout == types.Decimals:
			line = fmt.Append(line, value.Decimal, " ")
		case layout == types.Intervals:
			line = fmt.Append(line, value.Interval, " ")
		default:
			line = fmt.Appendf(line, "%q ", value.Text)
		}
	}
	return string(line)
}

// discard is an Outlet for benchmarks. It only counts rows.
type discard struct{ rows int }

func (d *discard) Send(_ int, t *train.Train) error { d.rows += t.Len; return nil }

func (*discard) Connected(port int) bool { return port == 0 }

func (*discard) Late(*train.Train, int, int) {}

func (*discard) Reject(_ *train.Train, _ int, cause error) error { return cause }

func (*discard) Poll() error { return nil }
