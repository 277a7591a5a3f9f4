// Package catalog holds the definitions of schemas, streams, tables and views, what depends on what, and who
// may use them.
//
// Definitions are stored as metadata of the commit log, in the same commits that create and drop
// the streams' data, so that the two agree after any crash.
package catalog

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/editlog"
)

// Snapshot is the catalog at one moment. It is never changed, and the zero value is empty. It shares
// most of its trees with the snapshot before, so DDL costs little more in a large catalog.
type Snapshot struct {
	byName      btree.Map[string, treeItem] // see nameKey
	byID        btree.Map[uint64, treeItem]
	secrets     btree.Map[string, treeItem] // their names are apart from those of relations
	streams     btree.Map[string, treeItem] // by name and then by schema
	connectors  btree.Map[uint64, treeItem]
	routines    btree.Map[string, []*Relation]
	constraints btree.Map[string, treeItem] // checks and foreign keys; see constraintKey
	users       links                       // from each object to those that use it
	parts       links                       // from each relation to its parts
	keepers     links                       // from a stream to the views that keep rows made from it
	edits       *editlog.Log
	lastID      uint64
	policy      *access.Policy
}

// treeItem wraps a relation to hide its Copy method, which a B-tree would call whenever it copied a node.
type treeItem struct{ relation *Relation }

// nameKey joins a schema and a name by a byte that neither can have.
func nameKey(schema, name string) string { return schema + "\x00" + name }

// Lookup finds a relation of a schema, or gives nil.
func (s *Snapshot) Lookup(schema, name string) *Relation {
	k, _ := s.byName.Get(nameKey(schema, name))
	return k.relation
}

// ByID finds a relation, or gives nil.
func (s *Snapshot) ByID(id uint64) *Relation {
	k, _ := s.byID.Get(id)
	return k.relation
}

// All lists the relations oldest first, except that each comes after those that it uses.
func (s *Snapshot) All() []*Relation {
	return slices.DeleteFunc(s.Objects(), func(r *Relation) bool { return !r.IsInNetwork() })
}

// IsInNetwork is true of what rows flow through: tables, streams, views, sources and sinks.
func (r *Relation) IsInNetwork() bool { return r.IsStored() || r.Kind == View || r.IsConnector() }

// Objects is like All, but includes the objects of every other kind, except for schemas, indexes and constraints: see Parts.
func (s *Snapshot) Objects() []*Relation {
	return slices.DeleteFunc(s.inOrder(s.byID.Keys()), func(r *Relation) bool { return r.Kind == Schema || r.IsIndexOrConstraint() })
}

// inOrder lists some relations, whose ids ascend, and all that they use.
func (s *Snapshot) inOrder(ids []uint64) []*Relation {
	all, listed := make([]*Relation, 0, len(ids)), map[uint64]bool{}
	var visit func(id uint64)
	visit = func(id uint64) {
		r := s.ByID(id)
		if r == nil || listed[id] {
			return
		}
		listed[id] = true
		for _, used := range r.Uses() {
			visit(used)
		}
		all = append(all, r)
	}
	for _, id := range ids {
		visit(id)
	}
	return all
}

// With returns a snapshot in which relations are added, or replace those of the same ids.
func (s *Snapshot) With(relations ...*Relation) *Snapshot {
	next := *s // first, since Copy writes to its receiver
	next.byName, next.byID, next.connectors, next.routines = *next.byName.Copy(), *next.byID.Copy(), *next.connectors.Copy(), *next.routines.Copy()
	next.secrets, next.users, next.parts = *next.secrets.Copy(), *next.users.Copy(), *next.parts.Copy()
	next.constraints, next.streams, next.keepers = *next.constraints.Copy(), *next.streams.Copy(), *next.keepers.Copy()
	for _, r := range relations {
		next.add(r)
	}
	return &next
}

// add and remove are for a snapshot that is still being made.
func (s *Snapshot) add(r *Relation) {
	if old := s.ByID(r.ID); old != nil {
		s.remove(old)
	}
	s.edits = s.edits.With(r.ID, s.byID.Len())
	if r.IsConstraint() {
		s.constraints.Set(r.constraintKey(), treeItem{r})
	} else {
		s.namesOf(r).Set(nameKey(r.Schema, r.Name), treeItem{r})
	}
	for _, used := range r.Uses() {
		s.users.Set(link(used, r.ID), r.ID)
	}
	for stream := range r.keptStarts() {
		s.keepers.Set(link(stream, r.ID), r.ID)
	}
	if r.Of != 0 {
		s.parts.Set(link(r.Of, r.ID), r.ID)
	}
	s.byID.Set(r.ID, treeItem{r})
	if r.ID != access.PublicSchemaID {
		s.lastID = max(s.lastID, r.ID)
	}
	if r.IsStream() {
		s.streams.Set(nameKey(r.Name, r.Schema), treeItem{r})
	}
	if r.IsConnector() {
		s.connectors.Set(r.ID, treeItem{r})
	}
	if r.Routine != nil {
		overloads := append(slices.Clone(s.Routines(r.Routine.Name)), r)
		slices.SortFunc(overloads, func(a, b *Relation) int { return cmp.Compare(a.ID, b.ID) })
		s.routines.Set(r.Routine.Name, overloads)
	}
}

func (s *Snapshot) remove(r *Relation) {
	s.edits = s.edits.With(r.ID, s.byID.Len())
	if named, _ := s.namesOf(r).Get(nameKey(r.Schema, r.Name)); named.relation != nil && named.relation.ID == r.ID {
		s.namesOf(r).Delete(nameKey(r.Schema, r.Name))
	}
	for _, used := range r.Uses() {
		s.users.Delete(link(used, r.ID))
	}
	for stream := range r.keptStarts() {
		s.keepers.Delete(link(stream, r.ID))
	}
	if r.IsConstraint() {
		s.constraints.Delete(r.constraintKey())
	}
	if named, _ := s.streams.Get(nameKey(r.Name, r.Schema)); named.relation == r {
		s.streams.Delete(nameKey(r.Name, r.Schema))
	}
	s.parts.Delete(link(r.Of, r.ID))
	s.byID.Delete(r.ID)
	if s.connectors.Delete(r.ID); r.Routine == nil {
		return
	}
	others := slices.DeleteFunc(slices.Clone(s.Routines(r.Routine.Name)), func(other *Relation) bool { return other.ID == r.ID })
	if s.routines.Delete(r.Routine.Name); len(others) > 0 {
		s.routines.Set(r.Routine.Name, others)
	}
}

// Without returns a snapshot that lacks some relations.
func (s *Snapshot) Without(relations []*Relation) *Snapshot {
	next := s.With()
	for _, r := range relations {
		if present := next.ByID(r.ID); present != nil {
			next.remove(present)
		}
	}
	return next
}
