package eval

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
)

// Predicate picks out rows by a boolean expression. What it returns is valid until the next call. A row that fails is
// neither true nor false.
type Predicate struct {
	program             *Program
	trueRows, falseRows []int32
}

// CompilePredicate prepares a boolean expression to be run.
func CompilePredicate(e *expr.Expr, env *Env) (*Predicate, error) {
	program, err := Compile([]*expr.Expr{e}, env)
	if err != nil {
		return nil, err
	}
	return &Predicate{program: program}, nil
}

// Select gives the rows for which the predicate is true, in order.
func (p *Predicate) Select(in *train.Train) (rows []int32, failures []RowError) {
	columns, failures := p.program.Run(in)
	p.trueRows = rowsWith(p.trueRows, columns[0], 1)
	return p.trueRows, failures
}

// Split gives the rows for which the predicate is true, and those for which it is false.
func (p *Predicate) Split(in *train.Train) (trueRows, falseRows []int32, failures []RowError) {
	columns, failures := p.program.Run(in)
	p.trueRows = rowsWith(p.trueRows, columns[0], 1)
	p.falseRows = rowsWith(p.falseRows, columns[0], 0)
	return p.trueRows, p.falseRows, failures
}

// rowsWith lists the rows of a boolean column that have a value. It writes every row down and
// moves on only after a match, so that there is no branch to mispredict.
func rowsWith(rows []int32, column *train.Vector, value int64) []int32 {
	rows = slices.Grow(rows[:0], len(column.Ints))[:len(column.Ints)]
	count := 0
	for row, v := range column.Ints {
		rows[count] = int32(row)
		count += int(^(v ^ value) & 1)
	}
	if column.MayHaveNulls() {
		return slices.DeleteFunc(rows[:count], func(row int32) bool { return column.IsNull(int(row)) })
	}
	return rows[:count]
}
