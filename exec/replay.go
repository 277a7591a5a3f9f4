package exec

import (
	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/window"
)

// Replay is what a new query has to read again, to come by the state of the one that it replaces.
type Replay struct {
	// Expired names a relation that no longer has all of that, if there is one.
	Expired string
	// Lookups has the position from which each table that rows have looked up is to be followed.
	Lookups map[uint64]int64
}

// PlanReplay takes the positions from which the old query has read each stream, and has looked up each table.
// Nothing earlier counts as needed.
func (e *Engine) PlanReplay(relation *catalog.Relation, query Query, readFrom, lookedUpFrom map[uint64]int64) (r Replay) {
	// DDL is staged with no lock, so a relation may just have been dropped. The commit then stages it again.
	running := e.findStream(relation.ID)
	if running == nil {
		return r
	}
	var live []*scan
	for _, box := range query.Graph.Boxes {
		if spec, ok := box.Spec.(*graph.Scan); ok && readFrom[spec.Stream] > 0 {
			if input := e.findStream(spec.Stream); input != nil {
				live = append(live, &scan{node: &node{box: box}, spec: spec, stream: input})
			}
		}
	}
	// A view is computed again whole, while a stream needs only what is still to come.
	reach, bounded := reachBefore(query.Graph, query.Graph.Output())
	for _, old := range windowings(running.producer().Graph) {
		reach.time = sum(reach.time, old.slack, old.wait)
	}
	head := e.log.Head().Position
	earliest := head + 1
	for i, needed := range lookBack(live, reach, bounded && relation.IsStream(), head, never) {
		s := live[i].stream
		if needed = max(needed, readFrom[live[i].spec.Stream]); query.Since.Kind == graph.SinceAgo {
			needed = max(needed, s.stored.PositionAtCommitTime(window.Sub(relation.Query.Time, query.Since.Ago)))
		}
		if retained := s.retainedFrom(e.now()); needed < retained && s.hasRowsBetween(needed, retained) {
			return Replay{Expired: s.relation().Name}
		}
		if s.stored.RowsAfter(needed-1) > 0 {
			earliest = min(earliest, needed)
		}
	}
	for _, id := range query.Graph.LookedUp() {
		from, before := lookedUpFrom[id]
		table := e.findStream(id)
		if !before || table == nil {
			continue
		}
		// Even with nothing to read again, rows may come between now and the commit.
		if from = max(from, earliest-1); table.stored.First() > from+1 {
			return Replay{Expired: table.relation().Name}
		}
		if r.Lookups == nil {
			r.Lookups = map[uint64]int64{}
		}
		r.Lookups[id] = from
	}
	return r
}
