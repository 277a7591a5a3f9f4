package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// A statement that names a plain view writes to the table or the stream beneath it. Its text sees the view's columns, which
// are expressions over a row of that.

// ViewCheck is a condition that WITH CHECK OPTION puts on each row that is written.
type ViewCheck struct {
	View      *catalog.Relation
	Condition *expr.Expr
}

// writeTo finds what a statement writes to. action is its verb as messages have it, such as "insert into".
func writeTo(name *pg.RangeVar, action string, env *Env) (*Write, error) {
	view, _ := Named(name, env)
	if view == nil || view.Kind != catalog.View {
		target, err := Target(name, env)
		return &Write{Target: target}, err
	}
	u, err := Updatable(view, env)
	if err == nil && u.Obstacle == nil && !u.IsInsertable() && action != "delete from" {
		u.Obstacle, u.Reason = view, "Views that have no updatable columns are not automatically updatable."
	}
	if err == nil && u.Obstacle != nil {
		err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, action, u.Obstacle.Name).WithDetail("%s", u.Reason)
	}
	return &Write{Target: u.Target, Views: u.Views, viewColumns: u.Columns}, err
}

// viewLevel is the text of one view, ready to be read over a row of the target.
type viewLevel struct {
	view   *catalog.Relation
	binder bind.Binder
	stmt   *pg.SelectStmt
}

func (l viewLevel) conditions() []*expr.Expr { return l.binder.Conditions(l.stmt.WhereClause, "WHERE") }

// overViews gives the columns that the statement's text sees, for a row of the target. It calls visit, unless that is nil, for each
// view from the innermost out.
func (w *writer) overViews(ids []int, allows bind.Allows, visit func(viewLevel)) scope.Fields {
	t, input := w.t, w.write.Target
	fields := t.plan.Columns.Fields(ids)
	if len(w.write.Views) == 0 {
		return fields
	}
	for _, view := range slices.Backward(w.write.Views) {
		t.library.InView(view, diag.Nowhere, func(text resolve.Text) {
			stmt := text.Query.Select
			name := stmt.FromClause[0].GetRangeVar()
			item := scope.Item{Name: name.Relname, Schema: text.Qualify(name), Fields: text.UseColumns(input, fields)}
			names := t.plan.Columns.Declare(item, syntax.Alias(name.Alias))
			b := t.queries.Binder(fromclause.Context{Text: text}.With(names)).In("a view that is written through", allows)
			if visit != nil {
				visit(viewLevel{view, b, stmt})
			}
			fields = nil
			for i, output := range b.SelectList(stmt.TargetList, names) {
				fields = append(fields, scope.Field{Name: view.Columns[i].Name, Value: scalar.AsColumn(t.typer.Typed(output.Operand))})
			}
		})
		input = view
	}
	return w.at.Text.UseColumns(input, fields)
}

// visibleRows keeps those rows of the target that its views show, and gives the names by which the text sees them.
func (w *writer) visibleRows(table rel.Relation) (rel.Relation, scope.Names) {
	rows, build := table, w.t.plan.Build
	if len(w.write.Views) > 0 {
		w.t.plan.Subqueries.Expose(table)
	}
	fields := w.overViews(table.IDs, bind.AllowSubqueries, func(l viewLevel) {
		// No condition of the statement's may see a row that the view hides.
		rows = build.BehindBarrier(l.view.ID, func() rel.Relation { return build.Filter(rows, l.conditions()...) })
	})
	return rows, w.name(fields, w.alias)
}

// viewChecks gives the conditions of the views that have a CHECK OPTION, and of all beneath one whose option is CASCADED.
func (w *writer) viewChecks() (checks []ViewCheck) {
	views := w.write.Views
	if !slices.ContainsFunc(views, func(view *catalog.Relation) bool { return view.Options.CheckOption != catalog.NoCheck }) {
		return nil
	}
	cascading := slices.IndexFunc(views, func(view *catalog.Relation) bool { return view.Options.CheckOption == catalog.CascadedCheck })
	ids := w.t.plan.Columns.NewStored(w.write.Target.Columns)
	w.overViews(ids, 0, func(l viewLevel) {
		if l.view.Options.CheckOption != catalog.NoCheck || cascading >= 0 && slices.Index(views, l.view) > cascading {
			checks = append(checks, ViewCheck{l.view, rel.Localize(scalar.AllOf(l.conditions()...), ids)})
		}
	})
	return checks
}

// onTarget gives a column list or a SET list with the target's names for the columns, in place of the view's.
func (w *writer) onTarget(list []*pg.Node, action string) []*pg.Node {
	if len(w.write.Views) == 0 {
		return list
	}
	return lists.Map(list, func(node *pg.Node) *pg.Node {
		item := node.GetResTarget()
		column, err := targetColumn(w.write.Views[0], item.Name, nil)
		if !w.t.report.Check(err, item.Location) || !w.checkShown(column, action) {
			return node
		}
		name := w.write.Target.Columns[w.write.viewColumns[column]].Name
		return &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: name, Indirection: item.Indirection, Val: item.Val, Location: item.Location}}}
	})
}

// checkShown refuses to give a value to a column that the view computes.
func (w *writer) checkShown(column int, action string) bool {
	if view := w.write.Views[0]; w.write.viewColumns[column] < 0 {
		w.t.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, action, view.Columns[column].Name, view.Name).
			WithDetail("View columns that are not columns of their base relation are not updatable."))
	}
	return !w.t.report.Failed()
}

// rowsOfView gives the function that makes a row of the target from values for the first columns of its view.
func (w *writer) rowsOfView(into rowMaker) func([]scalar.Operand) []*expr.Expr {
	return func(values []scalar.Operand) []*expr.Expr {
		into.columns = w.write.viewColumns[:min(len(values), len(w.write.viewColumns))]
		for i, column := range into.columns {
			if w.checkShown(i, "insert into") && slices.Index(into.columns, column) < i {
				w.t.report.Fail(sqlerr.New(sqlerr.SyntaxError, `multiple assignments to same column "%s"`, w.write.Target.Columns[column].Name))
			}
		}
		return into.row(values)
	}
}
