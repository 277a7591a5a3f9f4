// Package eval compiles expressions and runs them a column at a time.
//
// A Program is a flat list of steps, each of which fills one vector that it keeps from train to
// train. Every step sees all the rows of the train, along with a set of rows to skip: that is how
// CASE, COALESCE, AND and OR keep an argument from rows that must not evaluate it. A constant is a
// vector of one row, and an expression that is written twice is computed once.
package eval

import (
	"cmp"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Env is all that an expression may know besides its input.
type Env = builtin.Env

// RowError says why one row could not be computed.
type RowError = builtin.RowError

type operand = builtin.Operand

// A step does its part for a train of so many rows.
type step func(rows int)

// Program computes a list of expressions.
type Program struct {
	inputs  []input
	steps   []step
	results []*operand

	columns  []*train.Vector
	failures []RowError
	failed   train.Bitmap
	blanked  []train.Vector // stand-ins for the columns, with the failed rows NULL
	rowByRow *rowByRow      // nil unless the order of rows matters
}

// input is an operand that stands for a column of the train.
type input struct {
	column int
	*operand
}

// Compile prepares expressions to be run. The Program reads env each time that it runs.
func Compile(exprs []*expr.Expr, env *Env) (*Program, error) {
	c := newCompiler(env)
	p := c.program
	for _, e := range exprs {
		result, err := c.compile(e, c.root)
		if err != nil {
			return nil, err
		}
		p.results = append(p.results, c.asColumn(result, e.Type))
	}
	p.columns = make([]*train.Vector, len(exprs))
	if c.sequenceCalls > 1 {
		p.rowByRow = &rowByRow{results: train.New(lists.Map(exprs, func(e *expr.Expr) types.Type { return e.Type }))}
	}
	return p, nil
}

// Run gives a column for each expression, valid until the next call. That of a bare column reference is the input's own
// vector. Failures are in order of row, and have the first error of each; in those rows every computed column is NULL.
func (p *Program) Run(in *train.Train) (columns []*train.Vector, failures []RowError) {
	if p.rowByRow != nil && in.Len > 1 {
		return p.rowByRow.run(p, in)
	}
	return p.runColumns(in)
}

func (p *Program) runColumns(in *train.Train) ([]*train.Vector, []RowError) {
	p.failures, p.failed = p.failures[:0], p.failed[:0]
	for _, input := range p.inputs {
		input.Vector = in.Columns[input.column]
	}
	for _, step := range p.steps {
		step(in.Len)
	}
	for i, result := range p.results {
		p.columns[i] = result.Vector
	}
	if len(p.failures) > 0 {
		slices.SortFunc(p.failures, func(a, b RowError) int { return cmp.Compare(a.Row, b.Row) })
		p.blankFailedRows(in)
	}
	return p.columns, p.failures
}

// fail records an error, unless the row already has one.
func (p *Program) fail(row int, err error) {
	if !p.failed.Has(row) {
		p.failed.Add(row)
		p.failures = append(p.failures, RowError{Row: row, Err: err})
	}
}

func (p *Program) failAll(rows int, except train.Bitmap, err error) {
	for row := range rows {
		if !except.Has(row) {
			p.fail(row, err)
		}
	}
}

// blankFailedRows works on copies, since a result may share its memory with the input or keep its
// rows for the next train.
func (p *Program) blankFailedRows(in *train.Train) {
	if p.blanked == nil {
		p.blanked = make([]train.Vector, len(p.columns))
	}
	for i, column := range p.columns {
		if slices.Contains(in.Columns, column) {
			continue
		}
		p.columns[i] = &p.blanked[i]
		shareValues(p.columns[i], column)
		p.columns[i].Nulls.AddAll(p.failed)
	}
}

// shareValues makes one vector a view of another, with NULLs of its own.
func shareValues(view, of *train.Vector) {
	nulls := view.Nulls[:0]
	nulls.AddAll(of.Nulls)
	*view = *of
	view.Nulls = nulls
}
