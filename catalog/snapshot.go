// Package catalog holds the definitions of streams, tables and views, what depends on what, and who
// may use them.
//
// Definitions are stored as metadata of the commit log, in the same commits that create and drop
// the streams' data, so that the two agree after any crash.
package catalog

import (
	"maps"
	"slices"

	"aurora-sql/internal/access"
)

// Snapshot is the catalog at one moment. It is never changed, and the zero value is empty.
type Snapshot struct {
	byName   map[string]*Relation
	byID     map[uint64]*Relation
	routines map[string][]*Relation
	lastID   uint64
	policy   *access.Policy
}

// Lookup finds a relation of schema public, or gives nil.
func (s *Snapshot) Lookup(name string) *Relation { return s.byName[name] }

// ByID finds a relation, or gives nil.
func (s *Snapshot) ByID(id uint64) *Relation { return s.byID[id] }

// All lists the relations oldest first, except that each comes after those that it uses.
func (s *Snapshot) All() []*Relation { return slices.DeleteFunc(s.Objects(), (*Relation).IsBlock) }

// Objects is All with the building blocks.
func (s *Snapshot) Objects() []*Relation { return inOrder(maps.Clone(s.byID)) }

// inOrder uses up a set of relations.
func inOrder(waiting map[uint64]*Relation) []*Relation {
	all := make([]*Relation, 0, len(waiting))
	var visit func(id uint64)
	visit = func(id uint64) {
		r := waiting[id]
		if r == nil {
			return
		}
		delete(waiting, id)
		for _, used := range r.Uses() {
			visit(used)
		}
		all = append(all, r)
	}
	for _, id := range slices.Sorted(maps.Keys(waiting)) {
		visit(id)
	}
	return all
}

// With returns a snapshot in which relations are added, or replace those of the same names.
func (s *Snapshot) With(relations ...*Relation) *Snapshot {
	next := &Snapshot{byName: map[string]*Relation{}, byID: map[uint64]*Relation{}, lastID: s.lastID, policy: s.policy}
	maps.Copy(next.byName, s.byName)
	maps.Copy(next.byID, s.byID)
	for _, r := range relations {
		next.byName[r.Name], next.byID[r.ID], next.lastID = r, r, max(next.lastID, r.ID)
	}
	return next.indexed()
}

// Without returns a snapshot that lacks some relations.
func (s *Snapshot) Without(relations []*Relation) *Snapshot {
	next := s.With()
	for _, r := range relations {
		delete(next.byName, r.Name)
		delete(next.byID, r.ID)
	}
	return next.indexed()
}

// Since lists the relations that are new or changed since an earlier snapshot, and those that are gone.
// Each comes after those that it uses, directly or not.
func (s *Snapshot) Since(before *Snapshot) (changed, dropped []*Relation) {
	return s.where(func(r *Relation) bool { return before.byID[r.ID] != r }), before.where(func(r *Relation) bool { return s.byID[r.ID] == nil })
}

// where is a part of Objects, and orders no more than that part and what it uses.
func (s *Snapshot) where(wanted func(*Relation) bool) []*Relation {
	var found []*Relation
	for _, r := range s.byID {
		if wanted(r) {
			found = append(found, r)
		}
	}
	involved := s.Upstream(found)
	for _, r := range found {
		involved[r.ID] = r
	}
	return slices.DeleteFunc(inOrder(involved), func(r *Relation) bool { return !wanted(r) })
}

// Upstream gives, by id, all that some relations use, directly or not.
func (s *Snapshot) Upstream(relations []*Relation) map[uint64]*Relation {
	used := map[uint64]*Relation{}
	for queue := slices.Clone(relations); len(queue) > 0; queue = queue[1:] {
		for _, id := range queue[0].Uses() {
			if r := s.byID[id]; r != nil && used[id] == nil {
				used[id], queue = r, append(queue, r)
			}
		}
	}
	return used
}

// Dependents lists the other relations that use any of the given ones, directly or not, in the order of All.
func (s *Snapshot) Dependents(relations ...*Relation) []*Relation {
	used := map[uint64]bool{}
	for _, r := range relations {
		used[r.ID] = true
	}
	var dependents []*Relation
	for _, r := range s.Objects() {
		if !used[r.ID] && slices.ContainsFunc(r.Uses(), func(id uint64) bool { return used[id] }) {
			used[r.ID] = true
			dependents = append(dependents, r)
		}
	}
	return dependents
}
