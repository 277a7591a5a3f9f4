package catalog

import (
	"encoding/json"
	"strconv"
	"strings"

	"aurora-sql/internal/access"
	"aurora-sql/internal/sqlerr"
)

// The keys of the log's metadata.
const (
	relationPrefix = "relation/"
	lastIDKey      = "last_id"
)

// firstUserOID is where PostgreSQL's own OIDs end.
const firstUserOID = 16384

// OID is the number by which clients know a relation.
func OID(id uint64) uint32 { return firstUserOID + uint32(id) }

// Store is where a change to the catalog is written: a transaction of the log.
type Store = access.Store

// Load reads the catalog from the log's metadata.
func Load(metadata map[string][]byte) (*Snapshot, error) {
	policy, err := access.Load(metadata)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{byName: map[string]*Relation{}, byID: map[uint64]*Relation{}, policy: policy}
	for key, value := range metadata {
		var err error
		if key == lastIDKey {
			err = json.Unmarshal(value, &s.lastID)
		} else if strings.HasPrefix(key, relationPrefix) {
			r := &Relation{}
			err = json.Unmarshal(value, r)
			s.byName[r.Name], s.byID[r.ID] = r, r
		}
		if err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
	}
	return s.indexed(), nil
}

// NextID is the id for a new relation. No id is used twice.
func (s *Snapshot) NextID() uint64 { return s.lastID + 1 }

// Put stores a new or changed relation, and returns the snapshot that will hold once that commits.
func (s *Snapshot) Put(store Store, r *Relation) (*Snapshot, error) {
	value, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	next := s.With(r)
	store.Put(relationKey(r), value)
	store.Put(lastIDKey, strconv.AppendUint(nil, next.lastID, 10))
	return next, nil
}

// Delete removes relations, and returns the snapshot that will hold once that commits.
func (s *Snapshot) Delete(store Store, relations []*Relation) *Snapshot {
	next := s.With()
	for _, r := range relations {
		store.Delete(relationKey(r))
		delete(next.byName, r.Name)
		delete(next.byID, r.ID)
	}
	return next.indexed()
}

func relationKey(r *Relation) string { return relationPrefix + strconv.FormatUint(r.ID, 10) }
