package catalog

import (
	"encoding/json"
	"strconv"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// The keys of the log's metadata.
const (
	relationPrefix = "relation/"
	lastIDKey      = "last_id"
	noPublicKey    = "public_dropped"
)

// firstUserOID is where PostgreSQL's own OIDs end.
const firstUserOID = 16384

// OID is the number by which clients know a relation.
func OID(id uint64) uint32 { return firstUserOID + uint32(id) }

// ByOID finds a relation by the number by which clients know it, or gives nil.
func (s *Snapshot) ByOID(oid uint32) *Relation { return s.ByID(uint64(oid - firstUserOID)) }

// Store is where a change to the catalog is written: a transaction of the log.
type Store = access.Store

// Load reads the catalog from the log's metadata.
func Load(metadata map[string][]byte) (*Snapshot, error) {
	policy, err := access.Load(metadata)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{policy: policy}
	if metadata[noPublicKey] == nil {
		s.add(initialPublic)
	}
	for key, value := range metadata {
		var err error
		if key == lastIDKey {
			err = json.Unmarshal(value, &s.lastID)
		} else if strings.HasPrefix(key, relationPrefix) {
			r := &Relation{}
			err = json.Unmarshal(value, r)
			s.add(r)
		}
		if err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
	}
	return s, nil
}

// NextID is the id for a new relation. No id is used twice.
func (s *Snapshot) NextID() uint64 { return s.lastID + 1 }

// Save writes what differs from an earlier snapshot: the relations that Since gives, and the policy.
func (s *Snapshot) Save(store Store, before *Snapshot, changed, dropped []*Relation) error {
	for _, r := range changed {
		value, err := json.Marshal(r)
		if err != nil {
			return err
		}
		store.Put(relationKey(r), value)
	}
	for _, r := range dropped {
		if store.Delete(relationKey(r)); r.ID == initialPublic.ID {
			store.Put(noPublicKey, []byte("true"))
		}
	}
	if s.lastID != before.lastID {
		store.Put(lastIDKey, strconv.AppendUint(nil, s.lastID, 10))
	}
	return s.Policy().Save(store, before.Policy())
}

func relationKey(r *Relation) string { return relationPrefix + strconv.FormatUint(r.ID, 10) }
