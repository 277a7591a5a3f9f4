package translate

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
)

// keep adds the rows of the closed windows that a view keeps when it is replaced with SINCE NOW.
func (t *translator) keep(out relation) relation {
	view := t.env.Defines
	if view == nil || view.Query == nil || view.Query.Kept == nil || t.failed() {
		return out
	}
	renew := func(id int) int { return t.newColumnFor(t.columns[id].name, t.ref(id)) }
	kept := t.emit(&graph.System{Name: graph.KeptRows, Columns: upTo(len(out.ids))}, mapped(out.ids, renew), nil)
	return t.union(mapped(out.ids, renew), []relation{out, kept}, [][]*expr.Expr{t.refs(out.ids), t.refs(kept.ids)})
}
