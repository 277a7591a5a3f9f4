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
