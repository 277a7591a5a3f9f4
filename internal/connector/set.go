// Package connector runs sources and sinks.
//
// A connector works in steps. Each is one commit, which has its rows and its progress, so a step that
// is cut short leaves nothing and is simply done again. That serves for crashes, for failures, and for
// DDL: all connectors are halted while definitions change, and start again from their progress under
// the new definitions and privileges.
//
// A kind of connector is a [driver], listed in [newDriver]. It has only to make rows and say how far
// it has got. Timers, retries, constraints, commits and status are common to all.
package connector

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Engine is what connectors need of the engine.
type Engine interface {
	Begin(brief bool) *transaction.Transaction
	Admit(ctx context.Context, relation *catalog.Relation, rows int) error
	Reject(rejects.Reject)
	Bookmark(relation *catalog.Relation, sink string, done int64) (*stream.Bookmark, error)
	Head() int64
	Timeline() int64
}

// Host is what connectors run in.
type Host struct {
	Engine Engine
	Memory *memory.Budget
	Clock  clock.Clock
	Logger *slog.Logger
	// Plan translates a stored connector, if its owner has the privileges that it needs.
	Plan func(*catalog.Relation, *catalog.Snapshot) (*translate.ConnectorPlan, eval.Env, error)
	// Metadata returns the log's metadata, in which connectors store their progress.
	Metadata func() map[string][]byte
}

func (h *Host) now() int64 { return datetime.FromTime(h.Clock.Now()) }

// Set is the connectors of a database. Any goroutine may call Status. Its other methods need the lock that serializes
// DDL.
type Set struct {
	Host

	mu         sync.Mutex
	connectors map[uint64]*connector
}

// Halt stops all connectors, and returns when none will commit anything more.
func (s *Set) Halt() {
	all := s.all()
	for _, c := range all {
		c.run.cancel()
	}
	for _, c := range all {
		c.run.end()
	}
}

// Start runs the connectors of a catalog, and forgets any others. All must have been halted.
func (s *Set) Start(among *catalog.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone, metadata := s.connectors, sync.OnceValue(s.Metadata)
	s.connectors = map[uint64]*connector{}
	for _, relation := range among.Connectors() {
		c := gone[relation.ID]
		if delete(gone, relation.ID); c == nil {
			c = &connector{host: &s.Host, saved: loadRecords(metadata(), relation.ID)}
		}
		s.connectors[relation.ID] = c
		c.start(relation, among)
	}
	for _, c := range gone {
		c.driver.release()
	}
}

// Forget deletes a connector's progress, in the commit that drops it.
func (s *Set) Forget(store catalog.Store, id uint64) {
	for name := range loadRecords(s.Metadata(), id) {
		store.Delete(recordKey(id, name))
	}
}

// Status describes each connector, oldest first.
func (s *Set) Status() (list []Status) {
	for _, c := range s.all() {
		list = append(list, c.status())
	}
	return list
}

func (s *Set) all() (list []*connector) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.connectors)) {
		list = append(list, s.connectors[id])
	}
	return list
}
