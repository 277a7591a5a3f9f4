package replay

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
)

// Replacement is a new query that is to take the place of a relation's present one.
type Replacement struct {
	Relation *catalog.Relation // the new definition
	Graph    *graph.Graph
	Since    graph.Since
	// These have the positions from which the old query has read each stream, and has looked up each table.
	// Nothing earlier counts as needed.
	ReadFrom, LookedUpFrom map[uint64]int64
}

// Plan is what a new query has to read again, to come by the state of the one that it replaces.
type Plan struct {
	// Expired names a relation that no longer has all of that, if there is one.
	Expired string
	// Unreadable is set if that relation could not be read, and so may have it after all.
	Unreadable error
	// Lookups has the position from which each table that rows have looked up is to be followed.
	Lookups map[uint64]int64
}

// PlanReplacement plans the replay of a query that starts after the head of the log, at some time.
func PlanReplacement(streams *stream.Registry, r Replacement, head, now int64) (plan Plan) {
	// DDL is staged with no lock, so a relation may just have been dropped. The commit then stages it again.
	running := streams.Find(r.Relation.ID)
	if running == nil {
		return plan
	}
	var live stream.Inputs
	for box, spec := range scans(r.Graph) {
		if s := streams.Find(spec.Stream); s != nil && r.ReadFrom[spec.Stream] > 0 {
			live = append(live, stream.Input{Stream: s, Box: box, Spec: spec})
		}
	}
	back := LookBack(r.Graph, r.Graph.Output(), head)
	// A view is computed again whole, while a stream needs only what is still to come.
	back.Bounded = back.Bounded && r.Relation.IsStream()
	for _, old := range handover.Windows(running.Producer().Graph()) {
		back.Span = saturating.Add(back.Span, old.Delay())
	}
	earliest := head + 1
	for i, needed := range back.Starts(live) {
		s := live[i].Stream
		if needed = max(needed, r.ReadFrom[live[i].Spec.Stream]); r.Since.Kind == graph.SinceAgo {
			needed = max(needed, s.Stored().PositionAtCommitTime(saturating.Sub(r.Relation.Query.Time, r.Since.Ago)))
		}
		if has, err := s.HasRowsBetween(needed, s.RetainedFrom(now)); has {
			return Plan{Expired: s.Relation().Name, Unreadable: err}
		}
		if s.Stored().RowsAfter(needed-1) > 0 {
			earliest = min(earliest, needed)
		}
	}
	for _, id := range r.Graph.LookedUp() {
		from, before := r.LookedUpFrom[id]
		s := streams.Find(id)
		if !before || s == nil {
			continue
		}
		// Even with nothing to read again, rows may come between now and the commit.
		if from = max(from, earliest-1); s.Stored().First() > from+1 {
			return Plan{Expired: s.Relation().Name}
		}
		if plan.Lookups == nil {
			plan.Lookups = map[uint64]int64{}
		}
		plan.Lookups[id] = from
	}
	return plan
}
