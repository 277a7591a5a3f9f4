package rel

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/scalar"
)

// Result is a query whose select list is yet to be computed, so that a UNION or an INSERT around it can
// still give its literals a type.
type Result struct {
	In      Relation
	Outputs []scalar.Output
	Order   scalar.Order // over In
}

// Materialize computes the outputs of a result. They are the own columns of the relation, in order.
func (b *Builder) Materialize(r Result) Relation {
	exprs := lists.Map(r.Outputs, func(o scalar.Output) *expr.Expr { return b.typer.Typed(o.Operand) })
	in := b.supplier.Supply(r.In, exprs...)
	ids := make([]int, len(exprs))
	for i, e := range exprs {
		ids[i] = b.columns.NewFor(r.Outputs[i].Name, e)
	}
	return b.Map(in, slices.Concat(ids, in.Outer), slices.Concat(exprs, b.columns.Refs(in.Outer)))
}

// MaterializeFrom is Materialize for a result that is read through Columns.Fields, as a subquery in FROM is.
//
// An output such as now() - ts cannot be kept current, but the enclosing query may only compare it with
// something, or not read it at all. So such an output is deferred: the relation has the columns that the
// expression reads, and the output's name stands for the expression.
func (b *Builder) MaterializeFrom(r Result) Relation {
	width, formulas := len(r.Outputs), map[int]*expr.Expr{}
	r.Outputs = slices.Clone(r.Outputs)
	for i, o := range r.Outputs {
		if !b.clock.NeedsComparison(o.Expr) || b.report.Failed() {
			continue
		}
		operands, first := scalar.ColumnsIn(o.Expr), len(r.Outputs)
		for _, id := range operands {
			r.Outputs = append(r.Outputs, scalar.Output{Operand: scalar.Synthetic(b.columns.Ref(id))})
		}
		// The column itself is a mark, which is NULL where an outer join has found no row.
		r.Outputs[i].Expr = scalar.Bool(true)
		formula := o.Renumber(func(id int) int { return first + slices.Index(operands, id) })
		formulas[i] = expr.NewCase(expr.NewColumn(i, r.Outputs[i].Type), formula, scalar.Null(formula.Type))
	}
	rows := b.Materialize(r)
	for i, id := range rows.Own() {
		b.columns.At(id).formula, b.columns.At(id).isOperand = formulas[i], i >= width
	}
	return rows
}

// MaterializeView is MaterializeFrom for a view or a superbox. Behind a security barrier no output is
// deferred, since its operands would be exposed.
func (b *Builder) MaterializeView(r Result) Relation {
	if b.barrier != 0 {
		return b.Materialize(r)
	}
	return b.MaterializeFrom(r)
}
