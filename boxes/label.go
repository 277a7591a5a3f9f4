package boxes

import (
	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
	"aurora-sql/window"
)

// labeller is the Label box.
type labeller struct {
	stateless
	time         int
	windows      window.Hopping
	locator      window.Locator
	results      *resultSender
	starts, ends *train.Vector
	rows         []int32 // the input row for each start and end
}

func newLabel(node *graph.Box, spec *graph.Label, out Outlet) (Box, error) {
	windows, err := hopping(spec.Windows)
	if err != nil {
		return nil, err
	}
	results := newResultSender(node.Schema, out)
	bounds := results.rows.Columns[len(node.Input(0).Columns):]
	return &labeller{
		time: spec.Time, windows: windows, locator: windows.Locator(),
		results: results, starts: bounds[0], ends: bounds[1],
	}, nil
}

func (l *labeller) Push(_ int, t *train.Train) error {
	for row := range t.Len {
		if err := l.label(t, row); err != nil {
			return err
		}
	}
	l.copyRows(t)
	for i, column := range t.Columns {
		l.results.promise(i, column.Watermark)
	}
	if watermark := t.Columns[l.time].Watermark; watermark != train.NoWatermark {
		open := l.windows.Span(watermark).First
		l.results.promise(len(t.Columns), l.windows.Start(open))
		l.results.promise(len(t.Columns)+1, l.windows.End(open))
	}
	return l.results.flush()
}

// label adds a row once for each of its windows.
func (l *labeller) label(t *train.Train, row int) error {
	times := t.Columns[l.time]
	if times.IsNull(row) {
		return l.results.out.Reject(t, row, errTimeIsNull)
	}
	span := l.locator.Span(times.Ints[row])
	if span.Empty() {
		return nil
	}
	if err := checkBounds(times.Type.Kind, l.windows.Start(span.First), l.windows.End(span.Last)); err != nil {
		return l.results.out.Reject(t, row, err)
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
		if l.rows = append(l.rows, int32(row)); len(l.rows) == train.TargetRows {
			l.copyRows(t)
			if err := l.results.send(); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyRows puts the input columns beside the bounds.
func (l *labeller) copyRows(t *train.Train) {
	out := l.results.rows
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
	out.Len, l.rows = len(l.rows), l.rows[:0]
}
