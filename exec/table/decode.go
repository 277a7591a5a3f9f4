package table

import (
	"iter"
	"slices"

	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// DecodeRows passes some slots of rows to a function, a train at a time, for as long as it wants more.
func DecodeRows(shape contents.Shape, rows iter.Seq2[contents.Row, int64], slots []int, consume func(*train.Train) (more bool, err error)) error {
	return DecodeFirstRows(shape, rows, slots, 0, consume)
}

// DecodeFirstRows is DecodeRows for a consumer that may be content with so many rows, unless that is 0. The trains begin
// with that size, and double.
func DecodeFirstRows(shape contents.Shape, rows iter.Seq2[contents.Row, int64], slots []int, first int64, consume func(*train.Train) (more bool, err error)) error {
	t, byColumn := &train.Train{}, make([]*train.Vector, len(shape.Columns))
	for _, slot := range slots {
		column := shape.Place(slot)
		if column < 0 {
			return errReshaped()
		}
		byColumn[column] = train.NewVector(shape.Columns[column])
		t.Columns = append(t.Columns, byColumn[column])
	}
	for row, count := range rows {
		for range count {
			shape.Decode(byColumn, row)
			if t.Len++; !t.Full() && int64(t.Len) != first {
				continue
			}
			if more, err := consume(t); err != nil || !more {
				return err
			}
			t.Reset()
			first = 2 * min(first, train.TargetRows)
		}
	}
	if t.Len == 0 {
		return nil
	}
	_, err := consume(t)
	return err
}

// EmitChange passes some slots of a change to a function, retractions first. A sign of -1 reverses the change.
func EmitChange(shape contents.Shape, change contents.Rows, slots []int, sign int64, emit func(*train.Train) error) error {
	return EmitCounts(shape, change.From(""), slots, sign, emit)
}

// EmitCounts is EmitChange for rows with the changes to their counts, which it goes through twice.
func EmitCounts(shape contents.Shape, counts iter.Seq2[contents.Row, int64], slots []int, sign int64, emit func(*train.Train) error) error {
	for _, diff := range []int8{-1, +1} {
		rows := func(yield func(contents.Row, int64) bool) {
			for row, count := range counts {
				if count *= sign * int64(diff); count > 0 && !yield(row, count) {
					return
				}
			}
		}
		err := DecodeRows(shape, rows, slots, func(rows *train.Train) (bool, error) {
			if diff < 0 {
				rows.Diffs = slices.Repeat([]int8{diff}, rows.Len)
			}
			return true, emit(rows)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
