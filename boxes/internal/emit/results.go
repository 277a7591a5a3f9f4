package emit

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// Results is a Buffer for rows that end in aggregates. It rejects and leaves out the rows whose aggregates fail.
type Results struct {
	Buffer
	failed train.Bitmap // by row of the buffer

	kept     *train.Train // scratch
	keptRows []int32
}

// NewResults returns an empty buffer for an output of the given schema.
func NewResults(schema graph.Schema, out operator.Outlet) *Results {
	return &Results{Buffer: NewBuffer(schema, out), kept: train.New(schema.Types())}
}

// Room is the number of rows that the train still takes. It is never 0.
func (r *Results) Room() int { return train.TargetRows - r.Rows.Len }

// Complete appends the aggregates of each slot to a row whose leading columns the caller has appended, and
// sends the train if it is then full. If cause is not nil, all those rows fail with it.
func (r *Results) Complete(set *aggregate.Set, slots []int32, cause error) error {
	first := r.Rows.Len
	failures := set.Results(slots, r.Rows.Columns[len(r.Rows.Columns)-set.Calls():])
	r.Rows.Len += len(slots)
	for row := first; cause != nil && row < r.Rows.Len; row++ {
		if err := r.fail(row, cause); err != nil {
			return err
		}
	}
	for _, failure := range failures {
		if err := r.fail(first+failure.Row, failure.Err); err != nil {
			return err
		}
	}
	if len(r.failed) > 0 {
		r.dropFailed(first)
		if err := r.Poll(); err != nil {
			return err
		}
	}
	if r.Rows.Full() {
		return r.Flush()
	}
	return nil
}

// LeaveOut rejects some rows of the buffer, and removes them. A row that is listed twice is rejected once.
func (r *Results) LeaveOut(failures []eval.RowError) error {
	for _, failure := range failures {
		if err := r.fail(failure.Row, failure.Err); err != nil {
			return err
		}
	}
	if len(r.failed) > 0 {
		r.dropFailed(0)
	}
	return nil
}

func (r *Results) fail(row int, cause error) error {
	if r.failed.Has(row) {
		return nil
	}
	r.failed.Add(row)
	return r.Reject(r.Rows, row, cause)
}

// dropFailed removes the failed rows, none of which is before the given one.
func (r *Results) dropFailed(first int) {
	r.keptRows = r.keptRows[:0]
	for row := first; row < r.Rows.Len; row++ {
		if !r.failed.Has(row) {
			r.keptRows = append(r.keptRows, int32(row))
		}
	}
	r.kept.Select(r.Rows, r.keptRows)
	r.Rows.Truncate(first)
	r.Rows.AppendRange(r.kept, 0, r.kept.Len)
	r.failed = r.failed[:0]
}
