// Package generated computes the columns that are GENERATED ALWAYS AS (…) STORED.
//
// Every writer first makes the rest of each row, and then runs a Program over the rows. So a column's expression sees the very
// values that are stored, even those of random(). It runs in the time zone and the style in which its column was created, and
// so gives the same value whoever writes the row.
package generated

import (
	"cmp"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Column says how one column is computed.
type Column struct {
	Index int
	Value *expr.Expr // over the relation's columns
	Zone  *datetime.Zone
	Style codec.Style
}

// Failure says why a column of a row could not be computed.
type Failure struct {
	eval.RowError
	Column int
}

// Program computes the generated columns of one relation.
type Program struct {
	columns  []Column
	programs []*eval.Program
}

// Compile prepares some columns, which may be none, to be computed. The supervisor may be nil.
func Compile(columns []Column, supervisor builtin.Supervisor) (Program, error) {
	p := Program{columns: columns}
	for _, column := range columns {
		program, err := eval.Compile([]*expr.Expr{column.Value}, &eval.Env{Zone: column.Zone, Style: column.Style, Supervisor: supervisor})
		if err != nil {
			return Program{}, err
		}
		p.programs = append(p.programs, program)
	}
	return p, nil
}

// Run gives rows with their generated columns in place of whatever they have there. The result is valid until the next call.
// Failures are in order of row, and leave NULL.
func (p Program) Run(rows *train.Train) (whole *train.Train, failures []Failure) {
	if len(p.columns) == 0 {
		return rows, nil
	}
	whole = &train.Train{Columns: slices.Clone(rows.Columns), Len: rows.Len}
	for i, column := range p.columns {
		values, failed := p.programs[i].Run(rows)
		whole.Columns[column.Index] = values[0]
		for _, failure := range failed {
			failures = append(failures, Failure{failure, column.Index})
		}
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Row, b.Row) })
	return whole, failures
}
