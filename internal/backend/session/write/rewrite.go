package write

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// Rewrite gives every row of a table that has just been altered the values of some columns, by their numbers. Each is an expression
// over the old columns, or nil for a column that is generated. Of the constraints it checks only NOT NULL.
func (w *Writer) Rewrite(ctx context.Context, old, table *catalog.Relation, values map[int]*expr.Expr) error {
	row := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		switch number := table.Number(i); {
		case values[number] != nil:
			row[i] = values[number]
		case old.Numbered(number) < len(old.Columns):
			row[i] = expr.NewColumn(old.Numbered(number), column.Type)
		default:
			row[i] = expr.NewConst(column.BackfillValue())
		}
	}
	env := w.session.Env.Evaluation()
	program, err := eval.Compile(row, &env)
	if err != nil {
		return err
	}
	columns, err := translate.Generated(table, w.session.Transactions.Catalog())
	if err != nil {
		return err
	}
	generation, err := generated.Compile(slices.DeleteFunc(columns, func(column generated.Column) bool {
		value, computed := values[table.Number(column.Index)]
		return !computed || value != nil
	}), env.Supervisor)
	if err != nil {
		return err
	}
	return w.session.Transactions.Writes().Rewrite(ctx, old, table, func(rows *train.Train) (*train.Train, error) {
		converted, err := compute(program, rows)
		if err != nil {
			return nil, err
		}
		return generate(generation, converted)
	})
}

// Fill adds rows to the table that CREATE TABLE AS has made, which has no constraints.
func (w *Writer) Fill(ctx context.Context, table *catalog.Relation, rows *train.Train) error {
	writer, err := w.session.Transactions.Writes().Table(ctx, table)
	if err != nil {
		return err
	}
	w.session.Statistics.CountWrites(table, pgcatalog.Writes{Inserted: int64(rows.Len)})
	return writer.Refill(rows)
}
