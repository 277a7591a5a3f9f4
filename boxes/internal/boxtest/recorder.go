package boxtest

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Recorder is an Outlet that keeps what port 0 sends, and fails if a watermark's promise is broken.
type Recorder struct {
	t          Fataler
	Schema     graph.Schema
	Rows       [][]train.Value
	Watermarks []int64 // by column
	LateRows   int
	Rejected   []error
	Stop       error // what Send and Poll return
}

// NewRecorder returns a recorder for an output of the given schema.
func NewRecorder(t Fataler, schema graph.Schema) *Recorder {
	return &Recorder{t: t, Schema: schema, Watermarks: slices.Repeat([]int64{train.NoWatermark}, len(schema.Columns))}
}

// Send implements operator.Outlet.
func (r *Recorder) Send(_ int, t *train.Train) error {
	if len(t.Columns) != len(r.Schema.Columns) {
		r.t.Fatalf("a train has %d columns, want %d", len(t.Columns), len(r.Schema.Columns))
	}
	for i, column := range t.Columns {
		if column.Len() != t.Len {
			r.t.Fatalf("column %d has %d rows in a train of %d", i, column.Len(), t.Len)
		}
		if r.Schema.Columns[i].IsTime {
			r.checkPromise(i, column)
		}
	}
	for row := range t.Len {
		values := make([]train.Value, len(t.Columns))
		for i, column := range t.Columns {
			values[i] = column.Value(row)
		}
		r.Rows = append(r.Rows, values)
	}
	return r.Stop
}

func (r *Recorder) checkPromise(i int, column *train.Vector) {
	promised := r.Watermarks[i]
	for row, time := range column.Ints {
		if !column.IsNull(row) && max(time, column.Arrival(row)) < promised {
			r.t.Fatalf("column %d: time %d after a watermark of %d", i, time, promised)
		}
	}
	if column.Watermark < promised {
		r.t.Fatalf("column %d: the watermark went back from %d to %d", i, promised, column.Watermark)
	}
	r.Watermarks[i] = column.Watermark
}

// Connected implements operator.Outlet.
func (r *Recorder) Connected(port int) bool { return port == 0 }

// Late implements operator.Outlet.
func (r *Recorder) Late(*train.Train, int, int) { r.LateRows++ }

// Reject implements operator.Outlet. It keeps the failures that have not been retracted.
func (r *Recorder) Reject(t *train.Train, row int, cause error) error {
	if t.Diff(row) > 0 {
		r.Rejected = append(r.Rejected, cause)
		return nil
	}
	i := slices.IndexFunc(r.Rejected, func(err error) bool { return err.Error() == cause.Error() })
	if i < 0 {
		r.t.Fatalf("a failure that was never reported is retracted: %v", cause)
	}
	r.Rejected = slices.Delete(r.Rejected, i, i+1)
	return nil
}

// Poll implements operator.Outlet.
func (r *Recorder) Poll() error { return r.Stop }

// ExpectRows fails unless exactly these rows have been sent, in any order.
func (r *Recorder) ExpectRows(want [][]train.Value) {
	r.t.Helper()
	r.compare(slices.Sorted(slices.Values(formatRows(r.Rows))), slices.Sorted(slices.Values(formatRows(want))))
}

// ExpectOrderedRows fails unless exactly these rows have been sent, in this order.
func (r *Recorder) ExpectOrderedRows(want [][]train.Value) {
	r.t.Helper()
	r.compare(formatRows(r.Rows), formatRows(want))
}

func (r *Recorder) compare(got, want []string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("sent:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// ExpectPassedOn fails unless a column promises all that an input does. An end is not a watermark.
func (r *Recorder) ExpectPassedOn(column int, input Stream) {
	r.t.Helper()
	if got := r.Watermarks[column]; !input.Ended() && got != input.Watermark {
		r.t.Fatalf("the watermark is %d, want %d", got, input.Watermark)
	}
}

// ExpectHeldBack fails unless the watermark of the time column is the greatest that some held rows allow.
func (r *Recorder) ExpectHeldBack(seen Stream, held []Row) {
	r.t.Helper()
	best := seen.Watermark
	for _, row := range held {
		best = min(best, max(row.Time(), row.Arrival))
	}
	if got := r.Watermarks[TimeColumn]; !seen.Ended() && got != best {
		r.t.Fatalf("the watermark is %d, want %d", got, best)
	}
}

// ExpectLines is ExpectOrderedRows for rows that are written as FormatRow does.
func (r *Recorder) ExpectLines(want []string) {
	r.t.Helper()
	r.compare(formatRows(r.Rows), want)
}

func formatRows(rows [][]train.Value) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = FormatRow(row)
	}
	return lines
}

// FormatRow writes a row's values, each followed by a space.
func FormatRow(row []train.Value) string {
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
