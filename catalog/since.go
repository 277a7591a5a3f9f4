package catalog

import "slices"

// editedSince returns sorted ids that include those of all the relations that differ between two snapshots.
func (s *Snapshot) editedSince(before *Snapshot) []uint64 {
	ids, ok := s.edits.Since(before.edits)
	if !ok {
		ids = append(s.byID.Keys(), before.byID.Keys()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Since lists the relations that are new or changed since an earlier snapshot, and those that are gone.
// Each comes after those that it uses, directly or not.
func (s *Snapshot) Since(before *Snapshot) (changed, dropped []*Relation) {
	ids := s.editedSince(before)
	return s.where(ids, func(r *Relation) bool { return before.ByID(r.ID) != r }), before.where(ids, func(r *Relation) bool { return s.ByID(r.ID) == nil })
}

// where lists the relations with the given ids that pass a test, each after those that it uses.
func (s *Snapshot) where(ids []uint64, wanted func(*Relation) bool) []*Relation {
	return slices.DeleteFunc(s.inOrder(ids), func(r *Relation) bool { return !wanted(r) })
}
