package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
)

// A column such as now() - ts cannot be kept current, but the query around it may only compare it with something,
// or not read it at all. So a subquery, a view or a superbox does not compute such a column. It passes on the
// columns that the expression reads, and the column's name stands for the expression.

// materializeView is materializeFrom for a view or a superbox. A security barrier lets no operand out.
func (t *translator) materializeView(r result) relation {
	if t.barrier != 0 {
		return t.materialize(r)
	}
	for _, o := range r.outputs {
		t.notRecord(o.operand)
	}
	return t.materializeFrom(r)
}

// materializeFrom is materializeInner for a result that is read through fieldsOf.
func (t *translator) materializeFrom(r result) relation {
	width, formulas := len(r.outputs), map[int]*expr.Expr{}
	r.outputs = slices.Clone(r.outputs)
	for i, o := range r.outputs {
		if !t.mayBeCompared(o.Expr) || t.failed() {
			continue
		}
		operands, first := idsIn(o.Expr), len(r.outputs)
		for _, id := range operands {
			r.outputs = append(r.outputs, output{operand: unwritten(t.ref(id))})
		}
		// The column itself is a mark, which is NULL where an outer join has found no row.
		r.outputs[i].Expr = boolean(true)
		formula := o.Renumber(func(id int) int { return first + slices.Index(operands, id) })
		formulas[i] = expr.NewCase(expr.NewColumn(i, r.outputs[i].Type), formula, null(formula.Type))
	}
	rows := t.materializeInner(r)
	for i, id := range rows.own() {
		t.columns[id].formula, t.columns[id].isOperand = formulas[i], i >= width
	}
	return rows
}

// mayBeCompared reports whether an expression, such as now() - ts, reads the present and cannot have a column of its own.
func (t *translator) mayBeCompared(e *expr.Expr) bool {
	return t.keepsCurrent() && e.Any(builtin.IsPresent) && !t.followsClock(e) && !isVolatile(e)
}
