package locking

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/scalar"
)

// tracer follows the rows of locked tables through the boxes before a Lock. It writes each column on their way as a formula
// over inputs, of which there are two kinds. The columns of those rows may turn out to have changed. All else is pinned,
// as in PostgreSQL: an updated row is tested against the very rows to which it had been joined.
type tracer struct {
	*Planner
	tables     []*Table
	inputs     []input // the formulas number them as columns
	formulas   map[*graph.Box][]*expr.Expr
	carries    map[*graph.Box]*Table // for each box whose rows each come from one row of a locked table, such a table
	conditions []*expr.Expr
	on         []*expr.Expr // the conditions up to an outer join, if a table has a Mark; they then leave conditions
}

// input is a column of a locked table, or is pinned if the table is nil.
type input struct {
	table  *Table
	column int
}

func trace(p *Planner, tables []*Table, last *graph.Box) *tracer {
	t := &tracer{Planner: p, tables: tables, formulas: map[*graph.Box][]*expr.Expr{}, carries: map[*graph.Box]*Table{}}
	t.visit(last)
	return t
}

func (t *tracer) visit(box *graph.Box) {
	if _, visited := t.formulas[box]; visited || t.report.Failed() {
		return
	}
	t.report.Charge(len(box.Schema.Columns))
	var carried, scanned *Table
	for _, in := range box.Inputs {
		t.visit(in.Box)
		carried = cmp.Or(carried, t.carries[in.Box])
	}
	var formulas []*expr.Expr
	if i := slices.IndexFunc(t.tables, func(table *Table) bool { return table.scan == box }); i >= 0 {
		scanned, t.carries[box] = t.tables[i], t.tables[i]
	} else if carried != nil && !t.report.Failed() {
		if formulas = t.through(box); formulas != nil {
			t.carries[box] = carried
		}
	}
	for column := len(formulas); column < len(box.Schema.Columns); column++ {
		formulas = append(formulas, expr.NewColumn(len(t.inputs), box.Schema.Columns[column].Type))
		t.inputs = append(t.inputs, input{scanned, column})
	}
	t.formulas[box] = formulas
}

// through gives the formulas of a box's first columns, or nil if its rows are no longer those of the tables.
func (t *tracer) through(box *graph.Box) []*expr.Expr {
	in := t.formulas[box.Inputs[0].Box]
	switch spec := box.Spec.(type) {
	case *graph.Map:
		return lists.Map(spec.Exprs, func(e *expr.Expr) *expr.Expr { return t.substitute(e, in) })
	case *graph.Filter:
		t.conditions = append(t.conditions, t.substitute(spec.Predicate, in).Conjuncts()...)
		return lists.Pick(in, spec.Keep)
	case *graph.Join:
		return t.throughJoin(box, spec)
	case *graph.Sort: // as in PostgreSQL, a row keeps the place that it had before it was updated
		return slices.Clone(in)
	}
	width := len(in)
	box.Spec.Renumber(graph.Renumbering{OldLeftWidth: width, NewLeftWidth: width, To: func(port, column int) int {
		t.fix(t.formulas[box.Inputs[port].Box][column])
		return column
	}})
	if box.Spec.PassesOn(0) {
		return slices.Clone(in)
	}
	return nil
}

func (t *tracer) throughJoin(box *graph.Box, join *graph.Join) []*expr.Expr {
	left, right := t.formulas[box.Inputs[graph.Left].Box], t.formulas[box.Inputs[graph.Right].Box]
	both := slices.Concat(left, right)
	conditions := lists.Map(join.Expressions(), func(e *expr.Expr) *expr.Expr { return t.substitute(e, both) })
	for _, key := range join.Keys {
		if a, b := left[key.Left], right[key.Right]; key.NullsMatch {
			conditions = append(conditions, scalar.Not(expr.NewTest(expr.IsDistinct, a, b)))
		} else {
			conditions = append(conditions, t.typer.Apply("=", a, b))
		}
	}
	for side, in := range box.Inputs {
		switch table := t.carries[in.Box]; {
		case table == nil || !join.KeepsUnmatched(1-side):
		case table.Mark == nil:
			t.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", table.Strength))
		default:
			t.on, t.conditions = slices.Concat(t.conditions, conditions), nil
			return lists.Pick(both, join.Keep)
		}
	}
	if join.Type == graph.InnerJoin {
		t.conditions = append(t.conditions, conditions...)
	} else {
		t.fix(conditions...)
	}
	return lists.Pick(both, join.Keep)
}

func (t *tracer) substitute(e *expr.Expr, formulas []*expr.Expr) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return t.report.Reuse(formulas[node.Index])
	})
}

// fix notes that the columns of locked rows which some formulas read must not change.
func (t *tracer) fix(formulas ...*expr.Expr) {
	for _, number := range scalar.ColumnsIn(formulas...) {
		if in := t.inputs[number]; in.table != nil {
			in.table.Fixed = lists.Union(in.table.Fixed, []int{in.column})
		}
	}
}

// describe tells a Lock box that follows another what to do about a row that has changed.
func (t *tracer) describe(spec *graph.Lock, last *graph.Box) {
	if t.report.Failed() {
		return
	}
	formulas, places := t.formulas[last], map[int]int{} // for each input, the column that has it
	for column, formula := range formulas {
		if formula.Op == expr.Column {
			places[formula.Index] = column
		}
	}
	replaced := map[int]bool{}
	for _, table := range spec.Tables {
		for _, column := range table.Columns {
			places[formulas[column].Index], replaced[column] = column, true
		}
	}
	if spec.Recheck = t.localizeAll(t.conditions, places); spec.Outer != nil {
		spec.Outer.On = t.localizeAll(t.on, places)
	}
	for column, formula := range formulas {
		if local := t.localize(formula, places); local != nil && !replaced[column] {
			spec.Derived = append(spec.Derived, graph.DerivedColumn{Column: column, Value: local})
		}
	}
}

// localize writes a formula over the columns that the Lock box has. It gives nil if that need not or cannot compute it again.
func (t *tracer) localize(formula *expr.Expr, places map[int]int) *expr.Expr {
	mayChange, isAtHand := false, true
	formula.EachColumn(func(number int) {
		_, has := places[number]
		mayChange, isAtHand = mayChange || t.inputs[number].table != nil, isAtHand && has
	})
	if !mayChange || !isAtHand {
		t.fix(formula)
		return nil
	}
	return formula.Renumber(func(number int) int { return places[number] })
}

// localizeAll joins by AND those of some conditions that localize gives. It gives nil if there are none.
func (t *tracer) localizeAll(conditions []*expr.Expr, places map[int]int) *expr.Expr {
	var locals []*expr.Expr
	for _, condition := range conditions {
		if local := t.localize(condition, places); local != nil {
			locals = append(locals, local)
		}
	}
	if len(locals) == 0 {
		return nil
	}
	return expr.Conjoin(locals)
}
