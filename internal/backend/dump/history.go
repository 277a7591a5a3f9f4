package dump

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
)

// A stream's rows alone do not say which of them were late. That depends on its watermarks, which may have been moved by
// ADVANCE, by the clock, by a query or by rows that are gone. So a history is dumped with what it takes to have those again.

// rowsPerMark is how often the watermarks are noted, so that a query over the restored history can close its windows as it goes.
const rowsPerMark = 1 << 16

// historian is told of a stream's history, in order.
type historian interface {
	// row is given the vectors of the time columns too, which have the arrival watermarks of late rows.
	row(t *train.Train, times []*train.Vector, row int) error
	// mark gives the watermarks that stand after the rows so far.
	mark(watermarks []int64)
	// split comes between two rows if a query began to read at the second.
	split()
}

// recount tells a historian of some columns of a stream. It marks the end, and both sides of each step back of a watermark,
// since what was sent before that stays sent.
func (d *dump) recount(ctx context.Context, stream *catalog.Relation, columns []int, h historian) error {
	var rows, marked int64
	var before []int64
	starts := d.starts[stream.ID]
	err := d.Contents.History(ctx, stream, columns, func(position int64, t *train.Train) error {
		for ; len(starts) > 0 && starts[0].position <= position; starts = starts[1:] {
			if starts[0].skipped = rows; rows > 0 {
				h.split()
			}
		}
		times := t.Columns[len(columns):]
		after := lists.Map(times, func(v *train.Vector) int64 { return v.Watermark })
		goesBack := slices.ContainsFunc(lists.UpTo[int](len(before)), func(i int) bool { return after[i] < before[i] })
		if goesBack {
			h.mark(before)
		}
		for row := range t.Len {
			if err := h.row(t, times, row); err != nil {
				return err
			}
		}
		if rows, before = rows+int64(t.Len), after; goesBack || rows-marked >= rowsPerMark {
			h.mark(after)
			marked = rows
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, start := range starts {
		start.skipped = rows
	}
	h.mark(lists.Map(stored.TimeColumns(stream), func(column int) int64 { return d.Contents.Watermark(stream, column) }))
	return nil
}
