package translate

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/rewrite"
)

// An exact join of a stream to a table revises its rows, so they have no watermark. A box that needs one is
// put before the join instead, where that gives the same result. Otherwise the query is refused.

const lookupHint = "Write LOOKUP JOIN to have each row see the table as it is when the row arrives. " +
	"For a subquery, or a join inside a view, give the materialized view the option lookups = 'all'."

// errNeedsFinalRows refuses something that cannot be put before an exact join.
func errNeedsFinalRows(what string) *sqlerr.Error {
	return sqlerr.Unsupported("%s after an exact join to a table", what).
		WithDetail("It needs rows that are final, and a change to the table would revise them.").WithHint(lookupHint)
}

// NeedsFinalRows reports whether a stored query cannot run with its joins and subqueries where its text has them.
// Such a query is either refused, or has some box put before them.
func NeedsFinalRows(relation *catalog.Relation, env *Env) bool {
	env.Defines = relation
	_, found, err := continuous(env, func(t *translator) binder { return t.stored(relation.Query) })
	return err != nil || found.needsFinalRows
}

// noteExactJoin remembers the default time column of a stream that is about to lose it in a join to a table.
func (t *translator) noteExactJoin(left, right relation) {
	if t.appends(right) {
		left, right = right, left
	}
	if t.appends(left) && right.schema().Retracts && !t.flows(right) {
		t.joinedStreams[left.port.Box] = left.position(left.time)
	}
}

// mayBeJoined reports whether an exact join to a table may be why a relation is revised.
func (t *translator) mayBeJoined(in relation) bool {
	return len(t.joinedStreams) > 0 && in.schema().Retracts && t.flows(in)
}

// joinedStream is a relation that has been made of a stream by exact joins to tables.
type joinedStream struct {
	spine *rewrite.Spine
	rows  relation
	own   []int // those of its ids that are columns of the stream
	times []int // those of them that have a watermark there, the default one first
}

// asJoinedStream gives nil for any other relation.
func (t *translator) asJoinedStream(in relation) *joinedStream {
	if !t.mayBeJoined(in) || t.failed() {
		return nil
	}
	t.spendBox(len(in.ids))
	spine := rewrite.FindSpine(in.port)
	if spine == nil || slices.ContainsFunc(spine.Joined(), func(box *graph.Box) bool { return t.flowing[box] }) {
		return nil
	}
	j := &joinedStream{spine: spine, rows: in}
	for at, id := range in.ids {
		column := spine.StreamColumn(at)
		if column == graph.None {
			continue
		}
		switch j.own = append(j.own, id); {
		case column == t.joinedStreams[spine.Stream.Box] && !slices.ContainsFunc(j.times, func(other int) bool { return j.column(other) == column }):
			j.times = slices.Insert(j.times, 0, id)
		case spine.Stream.Box.Schema.Columns[column].IsTime:
			j.times = append(j.times, id)
		}
	}
	return j
}

func (j *joinedStream) column(id int) int { return j.spine.StreamColumn(j.rows.position(id)) }

// streamTimes lists the time columns of a relation, or those that it had before it was joined to tables.
func (t *translator) streamTimes(in relation) []int {
	if j := t.asJoinedStream(in); j != nil {
		return j.times
	}
	return in.times()
}

// defaultTime is the default one among a relation's streamTimes, or graph.None.
func (t *translator) defaultTime(in relation) int {
	if in.isTime(in.time) {
		return in.time
	}
	return append(t.streamTimes(in), graph.None)[0]
}

// withStreamTime gives a relation back the default time column that it had before it was joined to tables.
func (t *translator) withStreamTime(in relation) relation {
	if in.time == graph.None {
		in.time = t.defaultTime(in)
		t.needsFinalRows = t.needsFinalRows || in.time != graph.None
	}
	return in
}

// unjoined is the stream of a joinedStream, on which something is to be done before the joins are.
type unjoined struct {
	relation
	joined  *joinedStream // nil if there are no joins
	columns []int         // ids for all the columns that the joins may read
}

// unjoin takes the joins to tables off a stream. Any other relation stays as it is.
func (t *translator) unjoin(in relation) unjoined {
	j := t.asJoinedStream(in)
	if j == nil || len(in.outer) > 0 {
		return unjoined{relation: in}
	}
	stream := relation{port: j.spine.Stream, time: graph.None}
	stream.ids = mapped(stream.schema().Columns, func(c graph.Column) int { return t.newColumn(c.Name, c.Type) })
	copied := mapped(j.own, func(id int) int { return stream.ids[j.column(id)] })
	spec := &graph.Map{Exprs: mapped(t.refs(slices.Concat(stream.ids, copied)), stream.localize)}
	out := t.emit(spec, slices.Concat(stream.ids, j.own), j.times, stream)
	out.port.Box.Barrier, t.flowing[out.port.Box] = stream.port.Box.Barrier, true
	return unjoined{out, j, stream.ids}
}

// admits reports whether a condition may be tested before the joins, as far as the columns of this side go.
func (t *translator) admits(u unjoined, condition *expr.Expr) bool {
	if u.joined == nil {
		return true
	}
	hasSubquery := slices.ContainsFunc(idsIn(condition), func(id int) bool { return t.columns[id].subquery != nil })
	return u.hasAll(shared(t.dependencies(condition), u.joined.rows.ids)) &&
		u.joined.spine.Admits(condition, t.barrier) && (!hasSubquery || !t.isHidden(u))
}

func (t *translator) admitsAll(u unjoined, exprs []*expr.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return !t.admits(u, e) })
}

// isHidden reports whether the joins that were taken off a stream are behind a security barrier.
func (t *translator) isHidden(u unjoined) bool {
	return u.joined != nil && u.joined.spine.HidesFrom(t.barrier)
}

// rejoin does the joins that were taken off a stream, on what has been made of it.
func (t *translator) rejoin(u unjoined, rows relation) relation {
	if u.joined == nil || t.failed() {
		return rows
	}
	further := without(rows.ids, u.ids)
	ids := slices.Concat(u.columns, further)
	values := t.refs(ids)
	for _, id := range u.joined.times {
		values[u.joined.column(id)] = t.ref(id) // the copy that has the watermark
	}
	rows = t.mapTo(rows, ids, values)
	if t.isHidden(u) {
		hideBetween(u.port.Box, rows.port.Box)
	}
	t.joinedStreams[rows.port.Box] = rows.position(rows.time)
	out := relation{port: u.joined.spine.Rejoin(rows.port), ids: slices.Concat(u.joined.rows.ids, further), time: graph.None}
	t.flowing[out.port.Box] = true
	return out
}

// hideBetween puts the boxes that lead from one to another behind the barrier of the first, whose rows they see.
func hideBetween(first, last *graph.Box) {
	sees := map[*graph.Box]bool{first: true}
	for _, box := range graph.New(last).Boxes {
		if slices.ContainsFunc(box.Inputs, func(in graph.Port) bool { return sees[in.Box] }) {
			sees[box], box.Barrier = true, cmp.Or(box.Barrier, first.Barrier)
		}
	}
}

// joinStreamsFirst does a join with a time bound before the joins of its sides to tables. It reports false if there
// is no such bound, or if that would change the result.
func (t *translator) joinStreamsFirst(kind graph.JoinType, left, right relation, conditions []*expr.Expr, within *timeBound) (relation, bool) {
	if !t.mayBeJoined(left) && !t.mayBeJoined(right) || !t.flows(left) || !t.flows(right) {
		return left, false
	}
	// The rows of a side that is padded must be gone before the join, if no table matches them.
	l, r := unjoined{relation: left}, unjoined{relation: right}
	if kind == graph.InnerJoin || kind == graph.LeftJoin {
		l = t.unjoin(left)
	}
	if kind == graph.InnerJoin || kind == graph.RightJoin {
		r = t.unjoin(right)
	}
	first, rest := lists.Partition(conditions, func(e *expr.Expr) bool { return t.admits(l, e) && t.admits(r, e) })
	if !t.appends(l.relation) || !t.appends(r.relation) || len(rest) > 0 && kind != graph.InnerJoin {
		return left, false
	}
	if bound, _ := t.findTimeBound(l.relation, r.relation, first, within); bound == nil {
		return left, false
	}
	pairs := t.joinDisjoint(kind, l.relation, r.relation, first, within)
	return t.filter(t.rejoin(r, t.rejoin(l, pairs)), rest...), true
}

// windowFirst puts a window that was just added before the exact joins that lead to it, if there are any.
func (t *translator) windowFirst(out relation, location int32) relation {
	if !out.port.Box.Input(0).Retracts || t.failed() {
		return out
	}
	hasPrimaryKey := func(id uint64) bool {
		stored := t.env.Catalog.ByID(id)
		return stored.Kind == catalog.Table && len(stored.Key) > 0
	}
	if !rewrite.WindowFirst(out.port.Box, hasPrimaryKey) {
		t.checkNotByClock(relation{port: out.port.Box.Inputs[0]}, "a window", location)
		t.fail(errNeedsFinalRows("this window").At(location).
			WithDetail("A change to the table would move rows from one window to another. " +
				"That cannot happen if the rows are grouped by the key of the join, and the aggregates read only the stream."))
	}
	out.time = graph.None
	return out
}
