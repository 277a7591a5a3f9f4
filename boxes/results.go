package boxes

import (
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// resultSender is the outbox of a grouping box. It leaves out the rows whose aggregates fail.
type resultSender struct {
	outbox
	failed train.Bitmap
	kept   *train.Train
	good   []int32
}

func newResultSender(schema graph.Schema, out Outlet) *resultSender {
	return &resultSender{outbox: newOutbox(schema, out), kept: train.New(schema.Types())}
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
	if len(s.failed) > 0 {
		s.dropFailed(first)
		if err := s.Poll(); err != nil {
			return err
		}
	}
	if s.rows.Full() {
		return s.flush()
	}
	return nil
}

func (s *resultSender) reject(row int, cause error) error {
	if s.failed.Has(row) {
		return nil
	}
	s.failed.Add(row)
	return s.Reject(s.rows, row, cause)
}

// dropFailed removes the failed rows, none of which is before the given one.
func (s *resultSender) dropFailed(first int) {
	s.good = s.good[:0]
	for row := first; row < s.rows.Len; row++ {
		if !s.failed.Has(row) {
			s.good = append(s.good, int32(row))
		}
	}
	s.kept.Select(s.rows, s.good)
	s.rows.Truncate(first)
	s.rows.AppendRange(s.kept, 0, s.kept.Len)
	s.failed = s.failed[:0]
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
