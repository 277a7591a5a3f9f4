package rel

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scope"
)

// Window is a way to group rows by time.
type Window struct {
	Spec       graph.Windowed // without its Grouping; nil for WINDOW WSORT
	Time       int            // the column that it goes by
	Start, End int            // the columns of its bounds
	Slack      int64
	Early      bool
	Close      CloseCondition // of an XSECTION
	Location   int32
}

// CloseCondition is what closes the windows of an XSECTION.
type CloseCondition struct {
	Until     *expr.Expr // or nil
	Calls     []*Call    // the aggregates in Until
	Committed int        // the column that says when each row of history arrived, or graph.None
}

// IsBound reports whether an expression is window_start or window_end of this window.
func (w *Window) IsBound(e *expr.Expr) bool {
	return e.Op == expr.Column && (e.Index == w.Start || e.Index == w.End)
}

// Labels is what a relation was before tumble() or hop() repeated each row for its windows. A GROUP BY on
// those windows is cheaper from there.
type Labels struct {
	Input  Relation
	Window *Window
}

// NewWindow allots the bounds of a window that goes by a time column.
func (cs *Columns) NewWindow(time int) *Window {
	typ := cs.list[time].Type.WithMod(-1)
	return &Window{Location: diag.Nowhere, Time: time, Start: cs.New(scope.WindowStart, typ), End: cs.New(scope.WindowEnd, typ)}
}

// OtherBound finds the column of a relation that holds the other end of the windows that a column bounds.
func (cs *Columns) OtherBound(in Relation, id int) (int, bool) {
	if bound := cs.list[id].Bound; bound != nil {
		for _, other := range in.IDs {
			if b := cs.list[other].Bound; b != nil && b.Window == bound.Window && b.IsEnd != bound.IsEnd {
				return other, true
			}
		}
	}
	return 0, false
}

// WindowBoundAmong finds among some ids a window bound that is also one of some time columns. It prefers a start to an end.
func (cs *Columns) WindowBoundAmong(times, ids []int) (int, bool) {
	bounds := lists.Filter(ids, func(id int) bool { return cs.list[id].Bound != nil && slices.Contains(times, id) })
	if len(bounds) == 0 {
		return 0, false
	}
	return bounds[max(0, slices.IndexFunc(bounds, func(id int) bool { return !cs.list[id].Bound.IsEnd }))], true
}

// windowIDs gives new identities to the windows of a relation that is read once more. Columns that are marked
// under one key bound the same windows, which take the id of the first such column.
type windowIDs[Key comparable] map[Key]int

func (windows windowIDs[Key]) bound(id int, key Key, like catalog.WindowBound) *catalog.WindowBound {
	if _, seen := windows[key]; !seen {
		windows[key] = id
	}
	like.Window = windows[key]
	return &like
}
