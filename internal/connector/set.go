// Package connector runs sources and sinks, and keeps them in step with the catalog.
//
// DDL halts only the connectors that it concerns, and starts them again from their stored progress. The packages below
// are these, and each imports only those in the rows below its own:
//
//	kinds                                         the list of the outside systems
//	files, kafka, mqtt, nats, postgres, webhook   a driver for each
//	generator                                     the source that makes up its rows
//	intake, outflow                               what a source has read, as commits; the log, as what a sink has to write
//	job, mailbox                                  one attempt to run a connector; single messages on their way
//	apply, message                                changes to tables; the formats and envelopes of messages
//	driver                                        the contract between the server and a driver
package connector

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/notify"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
)

// closingTime is how long a server that is shutting down waits for its drivers to close their connections.
const closingTime = 5 * time.Second

// Set is the connectors of a database. Any goroutine may call Status, Await, Watch, ForgetErrors and DropSavedRejects. Its other methods
// need the lock that serializes DDL.
type Set struct {
	host    *job.Host
	holds   intake.Holds
	changed notify.Broadcast // of the connectors, or of the health of any

	mu         sync.Mutex
	connectors map[uint64]*connector
	cleanups   map[uint64]*cleanup
}

// Open starts the connectors of a catalog, and goes on cleaning up after those that have been dropped.
func Open(host *job.Host, among *catalog.Snapshot) *Set {
	s := &Set{host: host, connectors: map[uint64]*connector{}, cleanups: map[uint64]*cleanup{}}
	s.Start(among)
	s.startCleanups(nil)
	return s
}

// Halt stops the connectors that a change of the catalog concerns, and returns when none of them will commit anything more.
func (s *Set) Halt(before, after *catalog.Snapshot) {
	changed, dropped := after.Since(before)
	touched := map[uint64]bool{}
	for _, r := range slices.Concat(changed, dropped) {
		if touched[r.ID], touched[r.Of] = true, true; r.Mirror != nil {
			touched[r.Mirror.Source] = true
		}
	}
	// A change of privileges could matter to any connector, unless they are those of an object that comes or goes.
	sameRights := after.Policy().DiffersOnlyIn(before.Policy(), func(id uint64) bool { return before.ByID(id) == nil || after.ByID(id) == nil })
	halt(slices.DeleteFunc(s.all(), func(c *connector) bool {
		if slices.ContainsFunc(c.uses, func(id uint64) bool { return touched[id] }) {
			return false
		}
		return sameRights || isPermitted(c.relation, before) == isPermitted(c.relation, after)
	}))
}

func isPermitted(relation *catalog.Relation, among *catalog.Snapshot) bool {
	return CheckPrivileges(relation, among.Owner(relation), among) == nil
}

func halt(connectors []*connector) {
	for _, c := range connectors {
		c.run.cancel()
	}
	for _, c := range connectors {
		c.fence()
	}
}

// Start runs the connectors of a catalog that are new or have been halted, and forgets those that it lacks.
func (s *Set) Start(among *catalog.Snapshot) {
	gone := map[uint64]*connector{}
	var starts []func()
	s.mu.Lock()
	for _, relation := range among.Connectors() {
		c := s.connectors[relation.ID]
		if c == nil {
			c = newConnector(s.host, &s.holds, s.changed.Notify, relation, job.LoadProgress(s.host, relation.ID))
			s.connectors[relation.ID] = c
		} else if c.run.ctx.Err() == nil {
			continue
		}
		starts = append(starts, c.define(relation, among))
	}
	for _, start := range starts { // only now, since a source must not move a watermark before the others hold it
		start()
	}
	for id, c := range s.connectors {
		if among.ByID(id) == nil {
			c.release()
			gone[id] = c
			delete(s.connectors, id)
		}
	}
	s.mu.Unlock()
	if s.changed.Notify(); len(gone) > 0 {
		s.startCleanups(gone)
	}
}

// Forget deletes a halted connector's progress, in the commit that drops it, and notes what it has left outside.
func (s *Set) Forget(store catalog.Store, relation *catalog.Relation, among *catalog.Snapshot) error {
	for _, key := range job.LoadProgress(s.host, relation.ID).Keys() {
		store.Delete(key)
	}
	return noteLeftovers(store, s.host, relation, among)
}

// ForgetErrors has some connectors forget their past errors, which may quote rows.
func (s *Set) ForgetErrors(concerns func(connector uint64) bool) {
	for _, c := range s.all() {
		if concerns(c.id) {
			c.meter.ForgetPast()
		}
	}
}

// DropSavedRejects removes the connectors' own copies of the rejects that have been saved.
func (s *Set) DropSavedRejects() error {
	for _, c := range s.all() {
		if err := intake.DropSavedRejects(s.host, c.id, c.progress); err != nil {
			return err
		}
	}
	return nil
}

// Await waits until DDL has taken effect on a connector to another system: until it is ready, has been paused, or has been
// cleaned up after. It gives the failure that came first instead, if any.
func (s *Set) Await(ctx context.Context, id uint64) error {
	s.mu.Lock()
	c, leftovers := s.connectors[id], s.cleanups[id]
	s.mu.Unlock()
	switch {
	case c != nil:
		return c.await(ctx)
	case leftovers != nil:
		return leftovers.await(ctx)
	}
	return nil
}

// Close stops everything, for good.
func (s *Set) Close() {
	all := s.all()
	halt(all)
	s.mu.Lock()
	runs := lists.Map(all, func(c *connector) *run { return c.run })
	for _, leftovers := range s.cleanups {
		leftovers.run.cancel()
		runs = append(runs, leftovers.run)
	}
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), closingTime)
	defer cancel()
	for _, r := range runs {
		_ = wait(ctx, r.done) // a driver that is late can commit nothing
	}
}

// Status describes each connector, oldest first.
func (s *Set) Status() []Status { return lists.Map(s.all(), (*connector).status) }

func (s *Set) all() (list []*connector) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.connectors)) {
		list = append(list, s.connectors[id])
	}
	return list
}
