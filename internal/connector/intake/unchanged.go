package intake

import (
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/format"
	"aurora-sql/internal/function/eval"
)

// An update may leave out the values that it has not changed, and a deletion all but its key. This file says what that
// means for the target's columns, of which some may be generated from others.

// fieldsOf lists, for each of the target's columns, the decoded ones from which it comes.
func fieldsOf(j *job.Job) [][]int {
	fields := make([][]int, len(j.Target.Columns))
	if j.Spec().Whole {
		return fields
	}
	for field, column := range j.Spec().Columns {
		fields[j.Spec().ColumnOf(column.Name)] = []int{field}
	}
	for _, column := range j.Plan.Generated {
		for _, read := range column.Value.Columns() {
			fields[column.Index] = append(fields[column.Index], fields[read]...)
		}
	}
	return fields
}

// isUnchanged reports whether a change leaves out any value from which a column comes.
func (s *shaper) isUnchanged(decoded *format.Rows, row, column int) bool {
	return slices.ContainsFunc(s.fieldsOf[column], func(field int) bool { return decoded.Unchanged[field].Has(row) })
}

// isSpared reports whether a change needs no value in a generated column.
func (s *shaper) isSpared(decoded *format.Rows, row, column int) bool {
	op := decoded.Op(row)
	return op.Removes() || op == format.Truncate || s.isUnchanged(decoded, row, column)
}

// checkGeneration fails the updates that have only some of the values from which a column is generated. One that has none
// of them keeps the column as it is.
func (s *shaper) checkGeneration(decoded *format.Rows, rows int, decodedRow func(int) int) (failures []eval.RowError) {
	for _, column := range s.job.Plan.Generated {
		for row := 0; row < rows; row++ {
			from := decodedRow(row)
			isGiven := func(field int) bool { return !decoded.Unchanged[field].Has(from) }
			if !decoded.Op(from).Removes() && s.isUnchanged(decoded, from, column.Index) && slices.ContainsFunc(s.fieldsOf[column.Index], isGiven) {
				failures = append(failures, eval.RowError{Row: row, Err: sqlerr.New(sqlerr.NullValueNotAllowed,
					`the update leaves out a value from which column "%s" is generated`, s.job.Target.Columns[column.Index].Name).
					WithHint("Set REPLICA IDENTITY FULL on the upstream table.")})
			}
		}
	}
	return failures
}
