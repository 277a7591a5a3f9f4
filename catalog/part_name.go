package catalog

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxNameBytes is the length at which PostgreSQL cuts a name.
const maxNameBytes = 63

// PartName is the name that PostgreSQL makes up for a part of a table, such as t_a_b_key. The label gets a number if
// that is what it takes to find a name which is free.
func PartName(table string, columns []string, label string, taken func(name string) bool) string {
	middle := strings.Join(columns, "_")
	name := joinName(table, middle, label)
	for n := 1; taken(name); n++ {
		name = joinName(table, middle, label+strconv.Itoa(n))
	}
	return name
}

// joinName shortens the longer of the first two pieces until all three fit in a name.
func joinName(first, middle, last string) string {
	room := maxNameBytes - len(last) - 1
	if middle != "" {
		room--
	}
	kept := min(len(middle), max(room/2, room-len(first)))
	if middle == "" {
		return clip(first, room) + "_" + last
	}
	return clip(first, room-kept) + "_" + clip(middle, kept) + "_" + last
}

// clip cuts a string to at most some bytes, between characters.
func clip(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	for bytes > 0 && !utf8.RuneStart(s[bytes]) {
		bytes--
	}
	return s[:bytes]
}

// Constraints lists the constraints of a schema that have some name, keys included. Each is of another table.
func (s *Snapshot) Constraints(schema, name string) (list []*Relation) {
	if index := s.Lookup(schema, name); index != nil && index.IsKey() {
		list = append(list, index)
	}
	prefix := constraintKey(schema, name, "")
	s.constraints.Ascend(prefix, func(key string, item treeItem) bool {
		if strings.HasPrefix(key, prefix) {
			list = append(list, item.relation)
		}
		return strings.HasPrefix(key, prefix)
	})
	return list
}

// Constraint finds a key, a check or a foreign key of a relation, or gives nil.
func (s *Snapshot) Constraint(of *Relation, name string) *Relation {
	if index := s.Lookup(of.Schema, name); index != nil && index.IsKey() && index.Of == of.ID {
		return index
	}
	for _, part := range s.Parts(of) {
		if part.IsConstraint() && part.Name == name {
			return part
		}
	}
	return nil
}

func constraintKey(schema, name, id string) string { return nameKey(schema, name) + "\x00" + id }

func (r *Relation) constraintKey() string {
	return constraintKey(r.Schema, r.Name, strconv.FormatUint(r.ID, 10))
}
