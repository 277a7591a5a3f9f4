package exactjoin

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/rel"
)

// Unjoined is a stream whose joins to tables have been taken off, so that an operator can go before them.
type Unjoined struct {
	rel.Relation
	joined  *joinedStream // nil if there were no joins
	columns []int         // ids for all the columns that the joins may read
}

// WasJoined reports whether any joins were taken off.
func (u Unjoined) WasJoined() bool { return u.joined != nil }

// Unjoin takes the joins to tables off a stream. Any other relation stays as it is.
func (t *Tracker) Unjoin(in rel.Relation) Unjoined {
	j := t.asJoinedStream(in)
	if j == nil || len(in.Outer) > 0 {
		return Unjoined{Relation: in}
	}
	stream := rel.Relation{Port: j.spine.Stream, Time: graph.None}
	stream.IDs = lists.Map(stream.Box().Schema.Columns, func(c graph.Column) int { return t.columns.New(c.Name, c.Type) })
	copied := lists.Pick(stream.IDs, lists.Map(j.own, j.column))
	spec := &graph.Map{Exprs: lists.Map(t.columns.Refs(slices.Concat(stream.IDs, copied)), stream.Localize)}
	out := t.build.Add(spec, slices.Concat(stream.IDs, j.own), j.times, stream)
	out.Box().Barrier = stream.Box().Barrier
	t.build.SetReadsStream(out, true)
	return Unjoined{out, j, stream.IDs}
}

// Admits reports whether expressions may be evaluated before the joins, as far as the columns of this side go.
func (t *Tracker) Admits(u Unjoined, exprs ...*expr.Expr) bool {
	return u.joined == nil || !slices.ContainsFunc(exprs, func(e *expr.Expr) bool {
		return !u.HasAll(lists.Intersect(t.columns.Dependencies(e), u.joined.rows.IDs)) ||
			!u.joined.spine.MayEvaluateEarly(e, t.build.Barrier()) || t.columns.HasSubquery(e) && t.IsHidden(u)
	})
}

// IsHidden reports whether the joins that were taken off a stream are behind a security barrier.
func (t *Tracker) IsHidden(u Unjoined) bool {
	return u.joined != nil && u.joined.spine.HidesFrom(t.build.Barrier())
}

// Rejoin applies the joins that were taken off a stream to the rows that have been made of it.
func (t *Tracker) Rejoin(u Unjoined, rows rel.Relation) rel.Relation {
	if u.joined == nil || t.report.Failed() {
		return rows
	}
	added := lists.Without(rows.IDs, u.IDs)
	ids := slices.Concat(u.columns, added)
	values := t.columns.Refs(ids)
	for _, id := range u.joined.times {
		values[u.joined.column(id)] = t.columns.Ref(id) // the copy that has the watermark
	}
	rows = t.build.Map(rows, ids, values)
	if t.IsHidden(u) {
		hideBetween(u.Box(), rows.Box())
	}
	t.streams[rows.Box()] = rows.Position(rows.Time)
	out := rel.Relation{Port: u.joined.spine.Rejoin(rows.Port), IDs: slices.Concat(u.joined.rows.IDs, added), Time: graph.None}
	t.build.SetReadsStream(out, true)
	return out
}

// hideBetween puts the boxes that lead from one box to another behind the barrier of the first, whose rows they see.
func hideBetween(first, last *graph.Box) {
	sees := map[*graph.Box]bool{first: true}
	for _, box := range graph.New(last).Boxes {
		if slices.ContainsFunc(box.Inputs, func(in graph.Port) bool { return sees[in.Box] }) {
			sees[box], box.Barrier = true, cmp.Or(box.Barrier, first.Barrier)
		}
	}
}
