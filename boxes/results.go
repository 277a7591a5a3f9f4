package boxes

import (
	"math"
	"slices"

	"aurora-sql/internal/aggregate"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// resultSender gathers the rows of a grouping box into trains, and leaves out those that fail.
type resultSender struct {
	out        Outlet
	rows, kept *train.Train
	failed     train.Bitmap
	good       []int32

	// Trains carry the old watermarks until flush, which puts the new ones in their place.
	promised, next []int64
}

func newResultSender(schema graph.Schema, out Outlet) *resultSender {
	none := slices.Repeat([]int64{train.NoWatermark}, len(schema.Columns))
	return &resultSender{
		out: out, rows: train.New(schema.Types()), kept: train.New(schema.Types()),
		promised: none, next: slices.Clone(none),
	}
}

// room is the number of rows that the train still takes. It is never 0.
func (s *resultSender) room() int { return train.TargetRows - s.rows.Len }

// complete finishes a row for each slot, whose leading columns the caller has appended. If cause is
// not nil, it is why they all fail.
func (s *resultSender) complete(set *aggregate.Set, slots []int32, cause error) error {
	first := s.rows.Len
	failures := set.Results(slots, s.rows.Columns[len(s.rows.Columns)-set.Calls():])
	s.rows.Len += len(slots)
	for row := first; cause != nil && row < s.rows.Len; row++ {
		if err := s.reject(row, cause); err != nil {
			return err
		}
	}
	for _, failure := range failures {
		if err := s.reject(first+failure.Row, failure.Err); err != nil {
			return err
		}
	}
	if s.rows.Full() {
		return s.send()
	}
	return nil
}

func (s *resultSender) reject(row int, cause error) error {
	if s.failed.Has(row) {
		return nil
	}
	s.failed.Add(row)
	return s.out.Reject(s.rows, row, cause)
}

// promise raises the watermark that a column is to have after the next flush.
func (s *resultSender) promise(column int, watermark int64) {
	s.next[column] = max(s.next[column], watermark)
}

// flush sends the remaining rows and the new watermarks, if there are any.
func (s *resultSender) flush() error {
	if s.rows.Len == 0 && slices.Equal(s.promised, s.next) {
		return nil
	}
	copy(s.promised, s.next)
	return s.send()
}

func (s *resultSender) send() error {
	t := s.rows
	if len(s.failed) > 0 {
		s.good = s.good[:0]
		for row := range t.Len {
			if !s.failed.Has(row) {
				s.good = append(s.good, int32(row))
			}
		}
		s.kept.Select(t, s.good)
		t, s.failed = s.kept, s.failed[:0]
	}
	for i, column := range t.Columns {
		column.Watermark = s.promised[i]
	}
	err := s.out.Send(0, t)
	s.rows.Reset()
	return err
}

var (
	errTimeIsNull = sqlerr.New(sqlerr.NullValueNotAllowed, "the time of a row in a window must not be null").
			WithHint("After an outer join, use the time column of the side that is always there, or filter out the NULLs.")
	errBoundOutOfRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "window bound out of range").
				WithHint("Make the time column a bigint.")
)

// checkBounds fails if the bounds of a window are not values of the time column's type.
func checkBounds(kind types.Kind, start, end int64) error {
	switch {
	case kind == types.Int2 && (start < math.MinInt16 || end > math.MaxInt16),
		kind == types.Int4 && (start < math.MinInt32 || end > math.MaxInt32):
		return errBoundOutOfRange
	case !kind.IsTimestamp():
		return nil
	}
	if err := datetime.CheckTimestamp(start); err != nil {
		return err
	}
	return datetime.CheckTimestamp(end)
}

func columnTypes(schema graph.Schema, columns []int) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = schema.Columns[column].Type
	}
	return list
}

// countTo extends a list 0, 1, 2, … if need be, and cuts it to n numbers.
func countTo(list []int32, n int) []int32 {
	for len(list) < n {
		list = append(list, int32(len(list)))
	}
	return list[:n]
}
