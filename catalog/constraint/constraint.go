// Package constraint checks the rows that are about to be written, whoever writes them.
package constraint

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// maxRowBytes bounds the strings of a row that is stored or sent.
const maxRowBytes = 256 << 20

// Check makes sure that a relation may hold the rows from start up to end.
func Check(target *catalog.Relation, t *train.Train, start, end int, zone *datetime.Zone) error {
	for i, column := range target.Columns {
		if values := t.Columns[i]; column.NotNull && values.MayHaveNulls() {
			for row := start; row < end; row++ {
				if values.IsNull(row) {
					return errNull(target, i, rowformat.DescribeRow(t, row, zone))
				}
			}
		}
	}
	if err := CheckSizes(t, start, end); err != nil || !target.TimeKind().IsTimestamp() || target.Time == catalog.ByCommitTime {
		return err
	}
	for _, time := range t.Columns[target.Time].Ints[start:end] {
		if time == datetime.Infinity || time == datetime.NegInfinity { // it would belong to no window
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, `the event time of stream "%s" cannot be infinite`, target.Name)
		}
	}
	return nil
}

func errNull(target *catalog.Relation, column int, row string) error {
	name := target.Columns[column].Name
	err := sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, target.Name).
		WithDetail("Failing row contains (%s).", row)
	if column == target.Time {
		err = err.WithHint("This column is the stream's event time, which every row needs.")
	}
	err.Table, err.Column = target.Name, name
	return err
}

// TextBytes is the size of the strings in some rows.
func TextBytes(t *train.Train, start, end int) (bytes int) {
	for _, column := range t.Columns {
		if len(column.Bytes) > 0 {
			bytes += int(column.Offsets[end] - column.Offsets[start])
		}
	}
	return bytes
}

// CheckSizes makes sure that none of some rows is too big to be stored or sent.
func CheckSizes(t *train.Train, start, end int) error {
	if TextBytes(t, start, end) <= maxRowBytes {
		return nil
	}
	for row := start; row < end; row++ {
		if size := TextBytes(t, row, row+1); size > maxRowBytes {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "row is too big: size %d, maximum size %d", size, maxRowBytes)
		}
	}
	return nil
}
