package write

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// defaults gives each row the defaults of the columns that it has left out.
type defaults struct {
	program *eval.Program   // nil if no column has a default
	columns []int           // those that have
	absent  []*train.Vector // for each of those, as booleans that follow the columns in the program's input
}

func newDefaults(target *catalog.Relation, columns []format.Column, env *translate.Env) (_ *defaults, err error) {
	d, exprs := &defaults{}, make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = expr.NewColumn(i, column.Type)
		declared := target.Columns[target.ColumnIndex(column.Name)]
		if !declared.HasDefault() {
			continue
		}
		value, err := translate.Default(declared, env)
		if err != nil {
			return nil, err
		}
		exprs[i] = expr.NewCase(expr.NewColumn(len(columns)+len(d.columns), types.Bool.Type()), value, exprs[i])
		d.columns, d.absent = append(d.columns, i), append(d.absent, train.NewVector(types.Bool.Type()))
	}
	if len(d.columns) > 0 {
		d.program, err = eval.Compile(exprs, env.Eval)
	}
	return d, err
}

// fill gives a train that is valid until the next call.
func (d *defaults) fill(rows *format.Rows) (*train.Train, []eval.RowError) {
	if d.program == nil {
		return rows.Train, nil
	}
	for i, column := range d.columns {
		d.absent[i].Reset()
		for row := range rows.Len {
			d.absent[i].AppendValue(train.Bool(rows.Absent[column].Has(row)))
		}
	}
	columns, failures := d.program.Run(&train.Train{Columns: slices.Concat(rows.Columns, d.absent), Len: rows.Len})
	return &train.Train{Columns: columns, Len: rows.Len}, failures
}
