package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// closer is what closes the windows of an XSECTION.
type closer struct {
	until     *expr.Expr // or nil
	calls     []*call    // those in until
	committed int        // the column that times the rows of history, or graph.None
}

func (b binder) xsection(w *window, clause *sqlfront.Window, in relation) {
	until, timeout := clause.Option("UNTIL"), clause.Option("TIMEOUT")
	spec := &graph.XSection{Committed: graph.None}
	w.spec, w.closer = spec, closer{committed: graph.None}
	if until == nil && timeout == nil {
		b.fail(sqlerr.New(sqlerr.WindowingError, "WINDOW XSECTION needs the option UNTIL or TIMEOUT").At(clause.Location))
	}
	if until != nil {
		// Its aggregates are wanted after every row, so they are kept apart from those of the select list.
		own := *b.block
		own.isGrouped, b.block = true, &own
		w.closer.until = b.demand(b.in("UNTIL", aggregates).bind(until.Value), types.Bool, "UNTIL")
		w.closer.calls = own.calls
	}
	if timeout == nil {
		return
	}
	if spec.Timeout = b.positiveDuration(timeout.Value, types.Timestamptz, "TIMEOUT"); in.endless() {
		return
	}
	at := slices.IndexFunc(in.ids, func(id int) bool { return b.columns[id].name == catalog.CommitTimeName && in.isTime(id) })
	if at < 0 {
		b.fail(sqlerr.Unsupported("TIMEOUT over history that has no column _time").At(timeout.Location).
			WithHint("Select _time in the subquery, so that it is known when each row arrived."))
		return
	}
	w.closer.committed = in.ids[at]
}

// inputs lists what it reads of each row.
func (c closer) inputs(t *translator) []*expr.Expr {
	if c.until == nil {
		return nil
	}
	return append(callInputs(c.calls), t.refs(without(idsIn(c.until), callIDs(c.calls)))...)
}

func (t *translator) lowerCloser(spec *graph.XSection, c closer, in computed) {
	if spec.Committed = in.position(c.committed); c.until != nil {
		spec.UntilCalls = t.lowerCalls(c.calls, in, false)
		spec.Until = relation{ids: slices.Concat(callIDs(c.calls), in.ids)}.localize(c.until)
	}
}
