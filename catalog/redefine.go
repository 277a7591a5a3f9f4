package catalog

import (
	"maps"
	"slices"
)

// Continues reports whether a reader that has followed an earlier definition can go on under this one.
// A stored relation tells its readers of a new query by its changes. A plain view or a block has no way to.
func (r *Relation) Continues(old *Relation) bool {
	switch {
	case old == nil:
		return false
	case r.IsStream():
		return true
	case !slices.EqualFunc(r.Columns, old.Columns, Column.Matches):
		return false
	case r.IsStored() || r.Query == nil:
		return true
	}
	return r.Query.ReadsAs(old.Query)
}

// Matches reports whether two columns have one name and one type.
func (c Column) Matches(other Column) bool { return c.Name == other.Name && c.Type == other.Type }

// ReadsAs reports whether two stored queries are written alike, and their names and times stand for the same things.
func (q *Query) ReadsAs(other *Query) bool {
	return q.SQL == other.SQL && q.TimeZone == other.TimeZone && slices.Equal(q.Path, other.Path) &&
		slices.Equal(q.Uses, other.Uses) && maps.EqualFunc(q.Columns, other.Columns, slices.Equal)
}

// Expanded lists what a query that names some objects is made of: those, and in turn all that the plain
// views and the blocks among them use.
func (s *Snapshot) Expanded(ids []uint64) (list []*Relation) {
	seen := map[uint64]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		r := s.ByID(queue[0])
		if r == nil || seen[r.ID] {
			continue
		}
		if seen[r.ID], list = true, append(list, r); !r.IsStored() {
			queue = append(queue, r.Uses()...)
		}
	}
	return list
}

// Overtakes reports whether anything that a query is made of, or reads through persistent queries, has been
// dropped or given another meaning since the query was planned.
func (s *Snapshot) Overtakes(planned *Snapshot, named []uint64) bool {
	if s == planned {
		return false
	}
	parts := planned.Expanded(named)
	return slices.ContainsFunc(slices.AppendSeq(parts, maps.Values(planned.Upstream(parts))), func(was *Relation) bool {
		is := s.ByID(was.ID)
		return !was.Continues(is) || was.IsPersistent() && (was.Query.Generation != is.Query.Generation || !was.Query.ReadsAs(is.Query))
	})
}

// RedefinedSince finds why a query cannot be answered at a position: a name that has taken another meaning than
// it had in the snapshot of that time, or a materialized view upstream that has since been replaced.
func (s *Snapshot) RedefinedSince(earlier *Snapshot, position int64, named []uint64) *Relation {
	parts := s.Expanded(named)
	for _, r := range parts {
		if r.Defined > position && (earlier.ByID(r.ID) != nil || earlier.Lookup(r.Name) != nil) {
			return r
		}
	}
	upstream := s.Upstream(slices.DeleteFunc(parts, func(r *Relation) bool { return !r.IsStored() }))
	for _, id := range slices.Sorted(maps.Keys(upstream)) {
		if r := upstream[id]; r.Kind == MaterializedView && r.Query.Generation > 0 && r.Query.Position >= position {
			return r
		}
	}
	return nil
}
