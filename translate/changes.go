package translate

import (
	"slices"

	"aurora-sql/internal/builtin"
	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"

	"aurora-sql/internal/retention"
	pg "github.com/pganalyze/pg_query_go/v5"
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
		var exprs []*expr.Expr
		switch spec := box.Spec.(type) {
		case *graph.Filter:
			exprs = spec.Predicate.Conjuncts()
		case *graph.Map:
			exprs = spec.Exprs
		case *graph.Join:
			exprs = spec.Other.Conjuncts()
		}
		if box.Schema.Retracts && slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return builtin.ReadsClock(e) || isVolatile(e) }) {
			t.fail(sqlerr.Unsupported("now() or random() over rows that can be taken back").
				WithHint("Call it in the query that reads the result. WHERE ts > now() - interval '…' is allowed, and is a moving window."))
		}
	}
}

// movingWindow is a condition that says time > now() - age, or >=.
type movingWindow struct {
	time      *expr.Expr
	added     []*expr.Expr // the intervals that make up the age
	deducted  []*expr.Expr
	inclusive bool
}

func (t *translator) isMovingWindow(condition *expr.Expr) bool {
	return t.emitsChanges && asMovingWindow(condition) != nil
}

// asMovingWindow reads a comparison of sums, however its terms are arranged, or gives nil.
func asMovingWindow(condition *expr.Expr) *movingWindow {
	if !isComparison(condition) || condition.Name == "=" || condition.Name == "<>" || !builtin.ReadsClock(condition) {
		return nil
	}
	w, clocks, times := &movingWindow{inclusive: len(condition.Name) == 2}, 0, 0
	// The form wanted is: time - now() + age > 0.
	var add func(e *expr.Expr, plus bool) bool
	add = func(e *expr.Expr, plus bool) bool {
		inner := uncast(e)
		switch {
		case namesNoColumn(e) && !builtin.ReadsClock(e) && plus:
			w.added = append(w.added, e)
			return e.Type.Kind == types.Interval
		case namesNoColumn(e) && !builtin.ReadsClock(e):
			w.deducted = append(w.deducted, e)
			return e.Type.Kind == types.Interval
		case !builtin.ReadsClock(e):
			w.time, times = e, times+1
			return plus && (e.Type.IsTimestamp() || e.Type.Kind == types.Date)
		case e.Op == expr.Call && len(e.Args) == 2 && (e.Name == "+" || e.Name == "-"):
			return add(e.Args[0], plus) && add(e.Args[1], plus == (e.Name == "+"))
		}
		clocks++
		return !plus && inner.Op == expr.Call && len(inner.Args) == 0 && inner.Type.IsTimestamp() && e.Type.IsTimestamp()
	}
	greater := condition.Name[0] == '>'
	if !add(condition.Args[0], greater) || !add(condition.Args[1], !greater) || clocks != 1 || times != 1 {
		return nil
	}
	return w
}

// expire keeps the rows that are inside a moving window.
func (t *translator) expire(in relation, condition *expr.Expr, where *pg.Node) relation {
	if !in.endless() {
		return t.filter(in, condition)
	}
	w := asMovingWindow(condition)
	length := func(terms []*expr.Expr) (sum int64) {
		const what = "the length of a moving window"
		for _, term := range terms {
			if sum += t.lengthOf(t.constantOf(term, where, what).Interval, where, what); max(sum, -sum) > maxDuration {
				t.outOfRange(where, what, "is too long")
			}
		}
		return sum
	}
	return t.expireBy(in, w.time, &graph.Expire{Age: length(w.added) - length(w.deducted), Inclusive: w.inclusive})
}

func (t *translator) expireBy(in relation, time *expr.Expr, spec *graph.Expire) relation {
	instant := t.coerce(unwritten(time), types.Timestamptz.Type())
	c := t.compute(in, []*expr.Expr{instant})
	spec.Time = c.at(instant)
	return t.revises(t.emit(spec, c.ids, nil, c.relation), "a moving window", "Use a time window, such as WINDOW SLIDE.")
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
	bounds, rest := split(out.ids, func(id int) bool { return t.columns[id].bound != nil })
	key, _ := split(rest, func(id int) bool { return t.columns[id].isKey })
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
