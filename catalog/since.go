package catalog

import "slices"

// edit is an entry in a snapshot's edit log: a linked list, newest first, of the relations that were added or removed
// on the way to it. Since uses the log to avoid comparing whole snapshots.
type edit struct {
	id      uint64
	earlier *edit
	length  int
}

// maxEdits is the length at which an edit log is dropped and begun again.
const maxEdits = 4096

func (s *Snapshot) noteEdit(id uint64) {
	if s.edits == nil || s.edits.length == maxEdits {
		s.edits = &edit{id: id, length: 1}
	} else {
		s.edits = &edit{id, s.edits, s.edits.length + 1}
	}
}

// editedSince returns sorted ids that include those of all the relations that differ between two snapshots.
func (s *Snapshot) editedSince(before *Snapshot) (ids []uint64) {
	e := s.edits
	for ; e != nil && e != before.edits; e = e.earlier {
		ids = append(ids, e.id)
	}
	if e == nil {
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
