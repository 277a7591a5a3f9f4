package commitlog

import (
	"slices"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// NewTrain makes an empty train of the columns that the reader gives.
func (r *Reader) NewTrain() *train.Train { return r.newTrain(r.columns) }

func (r *Reader) newTrain(columns []int) *train.Train {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		switch column {
		case CommitTime:
			list[i] = types.Timestamptz.Type()
		case RowNumber:
			list[i] = types.Int8.Type()
		default:
			list[i] = r.def.Columns[column]
		}
	}
	return train.New(list)
}

// decode fills a train from the block that Next last took.
func (r *Reader) decode(t *train.Train, columns []int, w *fileWindow) (err error) {
	b := r.last
	t.Reset()
	t.Len = b.rows
	if b.diffs.size > 0 {
		t.Diffs = resized(t.Diffs, b.rows)
		err = w.fetch(bytesOf(t.Diffs), b.diffs.offset, b.diffs.sum)
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		err = r.decodeColumn(t.Columns[i], columns[i], w)
	}
	if err != nil {
		return r.stream.explain(err, b.file, b.entry)
	}
	return nil
}

func (r *Reader) decodeColumn(v *train.Vector, column int, w *fileWindow) error {
	b := r.last
	switch {
	case column == CommitTime:
		v.Ints, v.Watermark = resized(v.Ints, b.rows), b.stamp.Time
		for row := range v.Ints {
			v.Ints[row] = b.stamp.Time
		}
		return nil
	case column == RowNumber:
		err := r.number()
		v.Ints = append(v.Ints, r.numbers...)
		return err
	case column >= len(b.columns) || b.columns[column].size == 0:
		for range b.rows {
			v.AppendNull()
		}
	default:
		if err := readColumn(v, w, &b.columns[column], b.rows); err != nil {
			return err
		}
	}
	switch i := slices.Index(r.def.TimeColumns, column); {
	case i < 0:
	case r.def.Derived:
		v.Watermark = b.watermarks[i]
	default:
		v.Watermark = b.times.after(b.before, b.rule)
		if b.times.mayHaveLateRows(b.before, b.rule) {
			markLateRows(v, b.before, b.rule, b.horizon)
		}
	}
	return nil
}
