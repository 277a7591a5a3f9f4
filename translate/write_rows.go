package translate

import (
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// RETURNING and ON CONFLICT are evaluated as rows are written, outside the plan. Their subqueries need boxes, and must not see those
// writes. So the plan computes them, and carries their results in its last columns. They can read only what the plan knows of a row.

// carrier is the rows of a plan, and what they carry.
type carrier struct {
	rows    func() rel.Relation // with a column for each id that targetRow has allotted; built only for a subquery
	order   scalar.Order        // in which they came
	unknown []int               // those of the ids that are NULL there
	carried []int               // subqueries, and the columns of FROM or USING that RETURNING reads
}

func (w *writer) startWith(rows rel.Relation) {
	w.rows = sync.OnceValue(func() (numbered rel.Relation) {
		numbered, w.order = w.t.plan.Ordering.Numbered(rows)
		return numbered
	})
}

// targetRow allots ids for a row of the target as it is written, and declares them. known gives the value in the plan of
// one of its columns, or nil.
func (w *writer) targetRow(alias *scope.Alias, known func(column int) *expr.Expr) ([]int, scope.Names) {
	plan, target := w.t.plan, w.write.Target
	ids, values := plan.Columns.NewStored(target.Columns), make([]*expr.Expr, len(target.Columns))
	for i, id := range ids {
		plan.Columns.At(id).Origin = Origin{Relation: target.ID, Number: target.Number(i)}
		if values[i] = known(i); values[i] == nil {
			w.unknown = append(w.unknown, id)
		}
	}
	before := w.rows
	w.rows = sync.OnceValue(func() rel.Relation {
		for i, value := range values {
			if value == nil {
				values[i] = scalar.Null(target.Columns[i].Type)
			}
		}
		in := plan.Subqueries.Supply(before(), values...)
		return plan.Build.Map(in, slices.Concat(in.IDs, ids), slices.Concat(plan.Columns.Refs(in.IDs), values))
	})
	plan.Subqueries.ExposeLater(ids, w.rows)
	return ids, w.declare(ids, alias)
}

// newValues is the argument of targetRow for a row that the plan makes, whose generated columns are yet to be computed.
func (w *writer) newValues(row []*expr.Expr) func(int) *expr.Expr {
	return func(column int) *expr.Expr {
		if w.write.Target.Columns[column].IsGenerated() {
			return nil
		}
		return row[column]
	}
}

func unknownValues(int) *expr.Expr { return nil }

// localize restates some expressions over a row that has the given ids, followed by those that the plan carries.
func (w *writer) localize(exprs []*expr.Expr, ids []int, clause string) []*expr.Expr {
	columns := w.t.plan.Columns
	for _, id := range lists.Without(scalar.ColumnsIn(exprs...), slices.Concat(ids, w.carried)) {
		w.carried = append(w.carried, id)
		if sub := columns.At(id).Subquery; sub != nil {
			w.t.report.Refuse(w.write.Target.Kind != catalog.Table, "a subquery in the RETURNING of an INSERT into a stream", sub.Location)
			if read := lists.Intersect(columns.Dependencies(columns.Ref(id)), w.unknown); len(read) > 0 {
				w.t.report.Fail(sqlerr.Unsupported("a subquery in %s that reads column %s", clause, columns.QualifiedName(read[0])).At(sub.Location).
					WithHint("It cannot read a generated column of a new row, nor more of a conflicting row than the key on which it conflicts."))
			}
		}
	}
	row := slices.Concat(ids, w.carried)
	return lists.Map(exprs, func(e *expr.Expr) *expr.Expr { return rel.Localize(e, row) })
}

// carriesSubqueries reports whether the plan has to be made of subqueryRows.
func (w *writer) carriesSubqueries() bool {
	return !w.t.report.Failed() && slices.ContainsFunc(w.carried, func(id int) bool { return w.t.plan.Columns.At(id).Subquery != nil })
}

// subqueryRows gives the rows with the results of their subqueries. It restores their order, which decides between rows that conflict.
func (w *writer) subqueryRows() rel.Relation {
	plan := w.t.plan
	rows := plan.Subqueries.Supply(w.rows(), plan.Columns.Refs(w.carried)...)
	return plan.Ordering.SortAndLimit(rows, w.order, ordering.NoLimit, 0)
}
