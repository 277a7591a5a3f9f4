package catalog

import (
	"maps"
	"slices"
)

// Continues reports whether a reader that has followed an earlier definition can go on under this one.
// A stored relation tells its readers of a new query by its changes. A plain view or a block has no way to.
func (r *Relation) Continues(old *Relation) bool {
	sameColumn := func(a, b Column) bool { return a.Name == b.Name && a.Type == b.Type }
	switch {
	case old == nil:
		return false
	case r.IsStream():
		return true
	case !slices.EqualFunc(r.Columns, old.Columns, sameColumn):
		return false
	case r.IsStored() || r.Query == nil:
		return true
	}
	is, was := r.Query, old.Query
	return is.SQL == was.SQL && is.TimeZone == was.TimeZone && slices.Equal(is.Path, was.Path) &&
		slices.Equal(is.Uses, was.Uses) && maps.EqualFunc(is.Columns, was.Columns, slices.Equal)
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
