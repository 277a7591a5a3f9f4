// Package exactjoin gets operators that need a watermark past exact joins of a stream to tables.
//
// An exact join, unlike a lookup, revises its rows when the table changes, so they have no watermark. An
// operator that needs one is put before the join instead, where that gives the same result. Otherwise the
// query is refused.
package exactjoin

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/rewrite"
)

// LookupHint is the advice for a query that an exact join gets in the way of.
const LookupHint = "Write LOOKUP JOIN to have each row see the table as it is when the row arrives. " +
	"For a subquery, or a join inside a view, give the materialized view the option lookups = 'all'."

// ErrNeedsFinalRows refuses something that cannot be put before an exact join.
func ErrNeedsFinalRows(what string) *sqlerr.Error {
	return sqlerr.Unsupported("%s after an exact join to a table", what).
		WithDetail("It needs rows that are final, and a change to the table would revise them.").WithHint(LookupHint)
}

// Tracker knows the exact joins of one translation.
type Tracker struct {
	report  *diag.Reporter
	columns *rel.Columns
	build   *rel.Builder
	catalog *catalog.Snapshot
	// streams has the boxes whose rows go into an exact join to a table, with the position of their default time column.
	streams map[*graph.Box]int
}

// NewTracker makes a Tracker.
func NewTracker(report *diag.Reporter, columns *rel.Columns, build *rel.Builder, among *catalog.Snapshot) *Tracker {
	return &Tracker{report, columns, build, among, map[*graph.Box]int{}}
}

// NoteJoin is told of the sides of each join that is not a lookup. If they are a stream and a table, it
// remembers the default time column that the stream is about to lose.
func (t *Tracker) NoteJoin(left, right rel.Relation) {
	if right.IsAppendOnly() {
		left, right = right, left
	}
	if left.IsAppendOnly() && right.Retracts() && !t.build.ReadsStream(right) {
		t.streams[left.Box()] = left.Position(left.Time)
	}
}

// HasJoins reports whether the query has any exact join of a stream to a table.
func (t *Tracker) HasJoins() bool { return len(t.streams) > 0 }

// MayBeJoined reports whether such a join may be why a relation retracts rows.
func (t *Tracker) MayBeJoined(in rel.Relation) bool {
	return t.HasJoins() && in.Retracts() && t.build.ReadsStream(in)
}

// joinedStream is a relation that exact joins to tables have made of a stream.
type joinedStream struct {
	spine *rewrite.Spine
	rows  rel.Relation
	own   []int // those of its ids that are columns of the stream
	times []int // those of own that have a watermark before the joins, the default one first
}

// column gives the position in the stream of one of own.
func (j *joinedStream) column(id int) int { return j.spine.StreamColumn(j.rows.Position(id)) }

// asJoinedStream gives nil for any other relation.
func (t *Tracker) asJoinedStream(in rel.Relation) *joinedStream {
	if !t.MayBeJoined(in) || t.report.Failed() {
		return nil
	}
	t.report.ChargeBox(len(in.IDs))
	spine := rewrite.FindSpine(in.Port)
	readsStream := func(box *graph.Box) bool { return t.build.ReadsStream(rel.Relation{Port: graph.Port{Box: box}}) }
	if spine == nil || slices.ContainsFunc(spine.Joined(), readsStream) {
		return nil
	}
	j := &joinedStream{spine: spine, rows: in}
	for at, id := range in.IDs {
		column := spine.StreamColumn(at)
		if column == graph.None {
			continue
		}
		switch j.own = append(j.own, id); {
		case column == t.streams[spine.Stream.Box] && !slices.ContainsFunc(j.times, func(other int) bool { return j.column(other) == column }):
			j.times = slices.Insert(j.times, 0, id)
		case spine.Stream.Box.Schema.Columns[column].IsTime:
			j.times = append(j.times, id)
		}
	}
	return j
}

// StreamTimes lists the time columns of a relation, or those that it had before it was joined to tables.
func (t *Tracker) StreamTimes(in rel.Relation) []int {
	if j := t.asJoinedStream(in); j != nil {
		return j.times
	}
	return in.Times()
}

// DefaultTime is the default one among a relation's StreamTimes, or graph.None.
func (t *Tracker) DefaultTime(in rel.Relation) int {
	if in.IsTime(in.Time) {
		return in.Time
	}
	return append(t.StreamTimes(in), graph.None)[0]
}

// WithStreamTime gives a relation back the default time column that it had before it was joined to tables.
// The operator that goes by that column must then be put before the joins.
func (t *Tracker) WithStreamTime(in rel.Relation) rel.Relation {
	if in.Time == graph.None {
		if in.Time = t.DefaultTime(in); in.Time != graph.None {
			t.build.Findings.NeedsFinalRows = true
		}
	}
	return in
}

// NeedTime reports whether a relation has a default time column. If not, it fails with the likeliest cause.
func (t *Tracker) NeedTime(in rel.Relation, what string, location int32) bool {
	if in.Time != graph.None {
		t.columns.CheckUnambiguous(in.Time, what, location)
		return true
	}
	if t.build.CheckNotByClock(in.Port, what, location); t.MayBeJoined(in) {
		t.report.Fail(ErrNeedsFinalRows(what).At(location))
	}
	t.report.Fail(sqlerr.New(sqlerr.WindowingError, "%s needs an input with a time column", what).At(location).
		WithHint("A subquery must select the time column of its stream unchanged. A join with no time bound, and a result that is revised, have none."))
	return false
}

// WindowFirst moves a window box that was just added before the exact joins that lead to it, if there are any.
func (t *Tracker) WindowFirst(out rel.Relation, location int32) rel.Relation {
	if !out.Box().Input(0).Retracts || t.report.Failed() {
		return out
	}
	hasPrimaryKey := func(id uint64) bool {
		stored := t.catalog.ByID(id)
		return stored.Kind == catalog.Table && len(stored.Key) > 0
	}
	if !rewrite.WindowFirst(out.Box(), hasPrimaryKey) {
		t.build.CheckNotByClock(out.Box().Inputs[0], "a window", location)
		t.report.Fail(ErrNeedsFinalRows("this window").At(location).
			WithDetail("A change to the table would move rows from one window to another. " +
				"That cannot happen if the rows are grouped by the key of the join, and the aggregates read only the stream."))
	}
	out.Time = graph.None
	return out
}
