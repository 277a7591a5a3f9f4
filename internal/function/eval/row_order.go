package eval

import "aurora-sql/internal/value/train"

// A program makes one call for all its rows before it makes the next. With two calls about sequences that order would show,
// as in nextval('s'), currval('s'), so such a program takes its rows one at a time.

// rowByRow gathers the results of a program that runs on one row at a time.
type rowByRow struct {
	results  *train.Train
	failures []RowError
}

func (r *rowByRow) run(p *Program, in *train.Train) ([]*train.Vector, []RowError) {
	r.results.Reset()
	r.failures = r.failures[:0]
	one := &train.Train{Columns: make([]*train.Vector, len(in.Columns)), Len: 1}
	for row := range in.Len {
		for _, input := range p.inputs {
			one.Columns[input.column] = train.NewVector(in.Columns[input.column].Type)
			one.Columns[input.column].AppendRow(in.Columns[input.column], row)
		}
		columns, failures := p.runColumns(one)
		for i, column := range columns {
			r.results.Columns[i].AppendRow(column, 0)
		}
		for _, failure := range failures {
			r.failures = append(r.failures, RowError{Row: row, Err: failure.Err})
		}
	}
	return r.results.Columns, r.failures
}
