package windowed

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// labeller is the Label box.
type labeller struct {
	operator.Stateless
	time         int
	windows      window.Hopping
	locator      window.Locator
	out          emit.Buffer
	starts, ends *train.Vector
	rows         []int32 // the input row for each start and end
	width        int     // the bytes in their strings

	widths     []int // by input row
	allRows    []int32
	allColumns []int
}

// NewLabel makes the operator that sends each row once for each of its windows, with that window's bounds.
func NewLabel(node *graph.Box, spec *graph.Label, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	windows, err := hopping(spec.Windows)
	if err != nil {
		return nil, err
	}
	l := &labeller{time: spec.Time, windows: windows, locator: windows.Locator(), out: emit.NewBuffer(node.Schema, out)}
	bounds := l.out.Rows.Columns[len(node.Input(0).Columns):]
	l.starts, l.ends = bounds[0], bounds[1]
	l.allColumns = lists.AppendUpTo(l.allColumns, len(node.Input(0).Columns))
	return l, nil
}

func (l *labeller) Push(_ int, t *train.Train) error {
	l.allRows = lists.AppendUpTo(l.allRows[:0], t.Len)
	l.widths = rowstore.Widths(l.widths[:0], t, l.allColumns, l.allRows)
	for row := range t.Len {
		if err := l.label(t, row); err != nil {
			return err
		}
	}
	l.copyRows(t)
	watermark := t.Columns[l.time].Watermark
	return l.out.Finish(func(column int) int64 {
		switch {
		case column < len(t.Columns):
			return t.Columns[column].Watermark
		case watermark == train.NoWatermark:
			return watermark
		case column == len(t.Columns):
			return l.windows.Start(l.windows.Span(watermark).First)
		}
		return l.windows.End(l.windows.Span(watermark).First)
	})
}

func (l *labeller) Archive(a *state.Archive) { l.out.Archive(a) }

// label adds a row once for each of its windows.
func (l *labeller) label(t *train.Train, row int) error {
	times := t.Columns[l.time]
	if times.IsNull(row) {
		return l.out.Reject(t, row, eventtime.ErrNull)
	}
	span := l.locator.Span(times.Ints[row])
	if span.Empty() {
		return nil
	}
	if err := checkBounds(times.Type.Kind, l.windows.Start(span.First), l.windows.End(span.Last)); err != nil {
		return l.out.Reject(t, row, err)
	}
	open := span.First
	if arrival := times.Arrival(row); arrival > times.Ints[row] {
		open = l.windows.Span(arrival).First
	}
	for n := range span.Last - span.First + 1 {
		w := span.First + n
		if w < open {
			l.starts.SetArrival(len(l.rows), l.windows.Start(open))
			l.ends.SetArrival(len(l.rows), l.windows.End(open))
		}
		l.starts.Ints, l.ends.Ints = append(l.starts.Ints, l.windows.Start(w)), append(l.ends.Ints, l.windows.End(w))
		l.rows, l.width = append(l.rows, int32(row)), l.width+l.widths[row]
		if len(l.rows) == train.TargetRows || l.width >= train.TargetBytes {
			l.copyRows(t)
			if err := l.out.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyRows puts the input columns beside the bounds.
func (l *labeller) copyRows(t *train.Train) {
	out := l.out.Rows
	for i, column := range t.Columns {
		out.Columns[i].AppendRows(column, l.rows)
	}
	for _, row := range l.rows {
		if len(t.Origins) > 0 {
			out.Origins = append(out.Origins, t.Origins[row])
		}
		if len(t.Diffs) > 0 {
			out.Diffs = append(out.Diffs, t.Diffs[row])
		}
	}
	out.Len, l.rows, l.width = len(l.rows), l.rows[:0], 0
}
