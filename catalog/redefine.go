package catalog

import (
	"maps"
	"slices"
)

// IsCompatibleWith reports whether a reader of the old definition can go on reading under this one. A stored relation with a
// new query sends its readers the difference as changes. A plain view or a block cannot, so its query must be the same.
func (r *Relation) IsCompatibleWith(old *Relation) bool {
	switch {
	case old == nil:
		return false
	case r.keepsShapes():
		return true
	case !r.sameColumns(old):
		return false
	case r.IsStored() || r.Query == nil:
		return true
	}
	return r.Query.SameMeaning(old.Query)
}

// Matches reports whether two columns have one name and one type.
func (c Column) Matches(other Column) bool { return c.Name == other.Name && c.Type.Matches(other.Type) }

// SameMeaning reports whether two stored queries mean the same: they have the same text and time zone, and their names
// refer to the same objects and columns.
func (q *Query) SameMeaning(other *Query) bool {
	return q.SQL == other.SQL && q.TimeZone == other.TimeZone && q.SameBindings(&other.Bindings)
}

// Expanded lists the objects with the given ids and, recursively, those that the plain views and the blocks among them
// use. These are all the definitions that translation expands for a query.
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

// Invalidates reports whether DDL has made a plan stale: whether anything that the query uses, directly or through
// persistent queries, has been dropped, renamed or redefined between the snapshot planned and s.
func (s *Snapshot) Invalidates(planned *Snapshot, named []uint64) bool {
	if s == planned {
		return false
	}
	parts := planned.Expanded(named)
	return slices.ContainsFunc(slices.AppendSeq(parts, maps.Values(planned.Upstream(parts))), func(was *Relation) bool {
		is := s.ByID(was.ID)
		return !was.IsCompatibleWith(is) || !was.SameNames(is) && slices.Contains(named, was.ID) ||
			was.IsStored() && !was.IsPersistent() && !was.SameLayout(is) ||
			was.IsPersistent() && (was.Query.Generation != is.Query.Generation || !was.Query.SameMeaning(is.Query))
	})
}

// RedefinedSince finds a relation that keeps a query from being answered as of an earlier position, or gives nil. It is
// either one that has been redefined since earlier, the snapshot of that position, or a materialized view upstream that
// has since been replaced.
func (s *Snapshot) RedefinedSince(earlier *Snapshot, position int64, named []uint64) *Relation {
	parts := s.Expanded(named)
	for _, r := range parts {
		if r.Defined > position && (earlier.ByID(r.ID) != nil || earlier.Lookup(r.Schema, r.Name) != nil) {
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
