package catalog

import (
	"slices"

	"github.com/tidwall/btree"
)

// LookupSecret finds a secret of a schema, or gives nil.
func (s *Snapshot) LookupSecret(schema, name string) *Relation {
	k, _ := s.secrets.Get(nameKey(schema, name))
	return k.relation
}

// Secrets lists the secrets in the order of their names.
func (s *Snapshot) Secrets() (list []*Relation) {
	for _, k := range s.secrets.Values() {
		list = append(list, k.relation)
	}
	return list
}

// namesOf gives the tree in which an object is found by its name.
func (s *Snapshot) namesOf(r *Relation) *btree.Map[string, treeItem] {
	if r.Kind == Secret {
		return &s.secrets
	}
	return &s.byName
}

// Secrets lists in order the IDs of the secrets that the connector's options name.
func (c *Connector) Secrets() (ids []uint64) {
	for _, value := range c.Options {
		if value.Secret != 0 {
			ids = append(ids, value.Secret)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
