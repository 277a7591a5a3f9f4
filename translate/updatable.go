package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
)

// Updatability says how a plain view can be written to. It can if each of its rows is one row of a table or a stream.
type Updatability struct {
	// Views has the view and those beneath it, each of which reads the next. The last reads Target.
	Views   []*catalog.Relation
	Target  *catalog.Relation
	Columns []int // for each column of the view, that of Target which it shows, or -1 if it is computed

	// Obstacle is the view that cannot be written through, if there is one, and Reason says why.
	Obstacle *catalog.Relation
	Reason   string
}

// Updatable finds out whether a plain view can be written to.
func Updatable(view *catalog.Relation, env *Env) (Updatability, error) {
	u := Updatability{Target: view, Columns: lists.UpTo[int](len(view.Columns))}
	for u.Target.Kind == catalog.View {
		t, view := newTranslation(env, fromHistory), u.Target
		var shown []int
		t.library.InView(view, diag.Nowhere, func(text resolve.Text) { u.Target, shown, u.Reason = t.viewInput(text) })
		if u.Reason != "" { // any error has come from what stood in for an aggregate or its like
			return Updatability{Obstacle: view, Reason: u.Reason}, nil
		} else if t.report.Failed() {
			return Updatability{Obstacle: view}, t.report.Err()
		}
		for i, column := range u.Columns {
			if column >= 0 {
				u.Columns[i] = shown[column]
			}
		}
		u.Views = append(u.Views, view)
	}
	return u, nil
}

// IsInsertable reports whether the view shows any column that can be given a value.
func (u Updatability) IsInsertable() bool {
	return slices.ContainsFunc(u.Columns, func(column int) bool { return column >= 0 })
}

// viewInput gives the one relation that a view reads, and which of its columns each of the view's is; or else why it has no such input.
func (t *translation) viewInput(text resolve.Text) (input *catalog.Relation, shown []int, obstacle string) {
	stmt := text.Query.Select
	if obstacle = clauseObstacle(text.Query); obstacle != "" {
		return nil, nil, "Views containing " + obstacle + " are not automatically updatable."
	}
	if len(stmt.FromClause) == 1 && stmt.FromClause[0].GetRangeVar() != nil {
		name := stmt.FromClause[0].GetRangeVar()
		if schema := text.Qualify(name); schema != catalog.HistorySchema {
			input, _ = text.Relation(name, schema)
		}
	}
	if input == nil || input.Kind != catalog.View && (input.Kind != catalog.Table && input.Kind != catalog.Stream || input.Mirror != nil) {
		return nil, nil, "Views that do not select from a single table or view are not automatically updatable."
	}
	at, found := fromclause.Context{Text: text}, new(collected)
	from := t.queries.From().From(stmt.FromClause, at)
	t.plan.Subqueries.ExposeAll(from.Set)
	b := t.queries.Binder(at.With(from.Names)).CollectingIn(found).
		In("SELECT", bind.AllowSubqueries|bind.AllowAggregates|bind.AllowWindowFunctions|bind.AllowSetFunctions)
	outputs := b.SelectList(stmt.TargetList, from.Names)
	for _, item := range stmt.SortClause { // a call there changes the rows just as much
		if key := item.GetSortBy().Node; key.GetColumnRef() == nil {
			b.Bind(key)
		}
	}
	if *found != "" {
		return nil, nil, "Views that return " + string(*found) + " functions are not automatically updatable."
	}
	return input, lists.Map(outputs, func(o scalar.Output) int {
		isBare := o.Op == expr.Column && (o.Collation == nil || !o.Collation.Explicit)
		if !isBare || t.plan.Columns.At(o.Index).Origin.Relation != input.ID || !from.Set.Has(o.Index) {
			return -1
		}
		return input.Numbered(t.plan.Columns.At(o.Index).Origin.Number)
	}), ""
}

// clauseObstacle names a clause that keeps a query's rows from being those of its input, or is "".
func clauseObstacle(query *sqlfront.Query) string {
	switch stmt := query.Select; {
	case len(stmt.DistinctClause) > 0:
		return "DISTINCT"
	case len(stmt.GroupClause) > 0:
		return "GROUP BY"
	case stmt.HavingClause != nil:
		return "HAVING"
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return "UNION, INTERSECT, or EXCEPT"
	case stmt.WithClause != nil:
		return "WITH"
	case stmt.LimitCount != nil || stmt.LimitOffset != nil:
		return "LIMIT or OFFSET"
	case query.Window(stmt) != nil:
		return "a streaming WINDOW"
	}
	return ""
}

// collected is a bind.Collector that only notes the sort of call that it was given.
type collected string

func (c *collected) note(sort string) *expr.Expr {
	*c = collected(sort)
	return scalar.Null(types.Unknown.Type())
}

func (c *collected) Aggregate(bind.Binder, string, *pg.FuncCall) *expr.Expr {
	return c.note("aggregate")
}
func (c *collected) Grouping(bind.Binder, *pg.GroupingFunc) *expr.Expr { return c.note("aggregate") }
func (c *collected) WindowFunction(bind.Binder, string, *pg.FuncCall) *expr.Expr {
	return c.note("window")
}

func (c *collected) SetFunction(*expr.Expr, []builtin.Column, int32) *expr.Expr {
	return c.note("set-returning")
}
