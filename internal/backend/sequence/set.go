package sequence

import (
	"encoding/json"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// Counters finds the counter of a sequence.
type Counters interface {
	Counter(sequence *catalog.Relation) (*Counter, error)
}

// Set has the counters of the committed sequences. Any goroutine may use it.
type Set struct {
	log  *commitlog.Log
	mu   sync.RWMutex
	byID map[uint64]*Counter
}

// Load reads how far each sequence of a catalog has counted.
func Load(log *commitlog.Log, metadata map[string][]byte, among *catalog.Snapshot) (*Set, error) {
	s := &Set{log: log, byID: map[uint64]*Counter{}}
	for _, sequence := range among.Objects() {
		if sequence.Kind != catalog.Sequence {
			continue
		}
		c := newCounter(sequence)
		if err := json.Unmarshal(metadata[c.key], &c.state); err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, `cannot read the state of sequence "%s": %w`, sequence.Name, err)
		}
		c.log, s.byID[sequence.ID] = log, c
	}
	return s, nil
}

// Counter implements Counters. If the sequence has been restarted since the caller found it, the counter is the new one.
func (s *Set) Counter(sequence *catalog.Relation) (*Counter, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if c := s.byID[sequence.ID]; c != nil {
		return c, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, `sequence "%s" has been dropped`, sequence.Name)
}

// Close gives back the values that have been reserved and not used. Nobody may use the counters any more.
func (s *Set) Close() error {
	txn, changed := s.log.Begin(), false
	defer txn.Abort()
	for _, c := range s.byID {
		if c.reserved == 0 {
			continue
		}
		if err := c.put(txn, c.state); err != nil {
			return err
		}
		changed = true
	}
	if !changed {
		return nil
	}
	_, err := txn.Commit(true)
	return err
}

// Staged has the counters of the sequences that one transaction has created or restarted. They store nothing until it commits.
type Staged struct {
	committed *Set
	byKey     map[string]*Counter
}

// Stage begins a transaction's counters.
func (s *Set) Stage() *Staged { return &Staged{s, map[string]*Counter{}} }

// Counter implements Counters, for a sequence as the transaction has it.
func (s *Staged) Counter(sequence *catalog.Relation) (*Counter, error) {
	key := keyOf(sequence)
	if c, err := s.committed.Counter(sequence); err == nil && c.key == key {
		return c, nil
	}
	if s.byKey[key] == nil {
		s.byKey[key] = newCounter(sequence)
	}
	return s.byKey[key], nil
}

// Write adds to the commit of some DDL what that does to counters. publish must be called if the commit succeeds, before
// any other session can know of its definitions.
func (s *Staged) Write(txn *commitlog.Txn, changed, dropped []*catalog.Relation) (publish func(), err error) {
	next := map[uint64]*Counter{} // nil for a sequence that is dropped
	for _, r := range dropped {
		if r.Kind == catalog.Sequence {
			next[r.ID] = nil
			txn.Delete(keyOf(r))
		}
	}
	for _, r := range changed {
		if r.Kind != catalog.Sequence {
			continue
		}
		old, _ := s.committed.Counter(r)
		if next[r.ID], _ = s.Counter(r); next[r.ID] == old {
			delete(next, r.ID)
			continue
		}
		if old != nil {
			txn.Delete(old.key)
		}
		if err := next[r.ID].put(txn, next[r.ID].state); err != nil {
			return nil, err
		}
	}
	return func() { s.committed.replace(next) }, nil
}

func (s *Set) replace(counters map[uint64]*Counter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, c := range counters {
		if delete(s.byID, id); c != nil {
			c.log, s.byID[id] = s.log, c
		}
	}
}
