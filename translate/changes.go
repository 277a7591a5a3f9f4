package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/types"
)

// What concerns results that are kept current.

// netChanges has a result that retracts send only the net effect of each commit.
func (t *translator) netChanges(out relation) relation {
	if !out.schema().Retracts {
		return out
	}
	return t.emit(&graph.Net{}, out.ids, nil, out)
}

// checkRetractions refuses an expression that would give a row one value when it is added and
// another when it is taken back.
func (t *translator) checkRetractions(g *graph.Graph) {
	if g.Output().Schema.Retracts && !t.emitsChanges {
		return // there is more amiss than that
	}
	for _, box := range g.Boxes {
		switch box.Spec.(type) {
		case *graph.Clock, *graph.XSection: // these take back the rows that they hold, and compute nothing anew
			continue
		}
		if box.Schema.Retracts && slices.ContainsFunc(box.Exprs(), func(e *expr.Expr) bool { return builtin.ReadsClock(e) || isVolatile(e) }) {
			hint := "Call it in the query that reads the result, or on a stream's rows before they are grouped or joined."
			if len(t.joinedStreams) > 0 {
				hint += " " + lookupHint
			}
			t.fail(sqlerr.Unsupported("the time of a commit, or random(), over rows that can be taken back").WithHint("%s", hint))
		}
	}
}

func (t *translator) expireBy(in relation, time *expr.Expr, spec *graph.Expire) relation {
	instant := t.coerce(unwritten(time), types.Timestamptz.Type())
	c := t.compute(in, []*expr.Expr{instant})
	spec.Time = c.at(instant)
	return t.revises(t.emit(spec, c.ids, nil, c.relation), "a retention", "Leave the option out.")
}

// retain applies the retention of a materialized view.
func (t *translator) retain(out relation) relation {
	view := t.env.Defines
	if view == nil || !view.HasContents() || view.Options.Retention == retention.Off || t.failed() {
		return out
	}
	time := out.time
	if at := slices.IndexFunc(out.ids, func(id int) bool { return t.columns[id].bound != nil || t.columns[id].ordersStream }); time == graph.None && at >= 0 {
		time = out.ids[at]
	}
	if time == graph.None || !t.columns[time].typ.IsTimestamp() {
		t.fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "retention" needs a view that has a time column`).
			WithHint("Select a stream's event time or window_start, of a timestamp type."))
		return out
	}
	period := view.Options.Retention
	return t.mapTo(t.expireBy(out, t.ref(time), &graph.Expire{Age: period.Micros, Months: period.Months}), out.ids, t.refs(out.ids))
}

// likelyKey chooses the columns by which the rows of a result are best found: what they are grouped
// by, and then their window.
func (t *translator) likelyKey(out relation) []int {
	bounds, rest := lists.Partition(out.ids, func(id int) bool { return t.columns[id].bound != nil })
	key, _ := lists.Partition(rest, func(id int) bool { return t.columns[id].isKey })
	if key = append(key, bounds[:min(1, len(bounds))]...); len(key) == 0 {
		key = out.ids[:min(1, len(out.ids))]
	}
	return out.positions(key)
}

// arrange puts the columns of a replaced query where the log has them.
func (t *translator) arrange(out relation) relation {
	if t.env.Defines == nil || t.env.Defines.Layout == nil || len(t.env.Defines.Layout.Slots) != len(out.ids) {
		return out
	}
	layout := t.env.Defines.Layout
	exprs := mapped(layout.Stored, null)
	ids := mapped(layout.Stored, func(typ types.Type) int { return t.newColumn("", typ) })
	for i, slot := range layout.Slots {
		ids[slot], exprs[slot] = out.ids[i], t.ref(out.ids[i])
	}
	return t.mapTo(out, ids, exprs)
}
