package catalog

import (
	"encoding/binary"
	"slices"

	"github.com/tidwall/btree"
)

// Uses lists in order the objects that it depends on directly.
func (r *Relation) Uses() []uint64 {
	ids := r.typesUsed()
	if r.Query != nil && r.Of == 0 && len(ids) == 0 {
		return r.Query.Objects()
	}
	for _, text := range r.Texts() {
		ids = append(ids, text.Objects()...)
	}
	switch {
	case r.ForeignKey != nil:
		ids = append(ids, r.Of, r.ForeignKey.Parent, r.ForeignKey.Index)
	case r.Of != 0 && r.Kind != Sequence: // it is the table that uses a sequence, in a default
		ids = append(ids, r.Of)
	case r.RowType != 0:
		ids = append(ids, r.RowType)
	case r.Mirror != nil:
		ids = append(ids, r.Mirror.Source)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Texts lists the queries and the expressions in its definition.
func (r *Relation) Texts() (list []*Query) {
	list = append(list, r.Query)
	for _, column := range r.Columns {
		if column.Default != nil || column.Generated != nil {
			list = append(list, column.Default, column.Generated)
		}
	}
	if r.Index != nil {
		list = append(list, r.Index.Expressions()...)
	}
	if r.Check != nil {
		list = append(list, r.Check.Condition)
	}
	return slices.DeleteFunc(list, func(q *Query) bool { return q == nil })
}

// Users lists the objects that depend on one directly, oldest first. Those of a schema are its members.
func (s *Snapshot) Users(r *Relation) []*Relation {
	if r.Kind == Schema {
		return s.Members(r.Name)
	}
	return s.linked(&s.users, r.ID)
}

// Dependents lists the other objects that use any of the given ones, directly or not. Each comes after those that it uses.
// It leaves out the indexes and the constraints of the relations that are given or listed.
func (s *Snapshot) Dependents(relations ...*Relation) []*Relation {
	dependent := map[uint64]bool{} // false for those that were given
	for _, r := range relations {
		dependent[r.ID] = false
	}
	var ids []uint64
	for queue := slices.Clone(relations); len(queue) > 0; queue = queue[1:] {
		for _, user := range s.Users(queue[0]) {
			if _, seen := dependent[user.ID]; !seen {
				dependent[user.ID], ids, queue = true, append(ids, user.ID), append(queue, user)
			}
		}
	}
	slices.Sort(ids)
	return s.where(ids, func(r *Relation) bool {
		_, withItsRelation := dependent[r.Of]
		return dependent[r.ID] && (!withItsRelation || !r.IsIndexOrConstraint())
	})
}

// Upstream gives, by id, all that some relations use, directly or not.
func (s *Snapshot) Upstream(relations []*Relation) map[uint64]*Relation {
	used := map[uint64]*Relation{}
	for queue := slices.Clone(relations); len(queue) > 0; queue = queue[1:] {
		for _, id := range queue[0].Uses() {
			if r := s.ByID(id); r != nil && used[id] == nil {
				used[id], queue = r, append(queue, r)
			}
		}
	}
	return used
}

// links is a set of pairs of ids, in which those that have the same first id lie together.
type links = btree.Map[string, uint64]

func link(from, to uint64) string {
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), from), to))
}

func (s *Snapshot) linked(set *links, from uint64) (list []*Relation) {
	if set.Len() == 0 {
		return nil
	}
	end := link(from+1, 0)
	set.Ascend(link(from, 0), func(key string, to uint64) bool {
		if key < end {
			list = append(list, s.ByID(to))
		}
		return key < end
	})
	return list
}
