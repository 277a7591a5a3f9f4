// Package eventtime decides which rows a box that works in event time can still use.
package eventtime

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// AppendOnTime appends to a list the rows of a train that have a time and are not late, and reports the others
// to the outlet. A row is late if it arrived more than slack behind its stream's watermark.
func AppendOnTime(rows []int32, t *train.Train, time int, slack int64, out operator.Outlet) ([]int32, error) {
	times := t.Columns[time]
	if !times.MayHaveNulls() && len(times.Arrivals) == 0 {
		return lists.AppendUpTo(rows, t.Len), nil
	}
	for row := range t.Len {
		switch {
		case times.IsNull(row):
			if err := out.Reject(t, row, ErrNull); err != nil {
				return nil, err
			}
		case saturating.Add(times.Ints[row], slack) < times.Arrival(row):
			out.Late(t, row, time)
		default:
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}

// ErrNull is the cause for which a row without a time is rejected.
var ErrNull = sqlerr.New(sqlerr.NullValueNotAllowed, "the time of a row in a window must not be null").
	WithHint("After an outer join, use the time column of the side that is always there, or filter out the NULLs.")
