package activity

import (
	"net/netip"
	"strings"
	"sync"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
)

// maxQueryBytes is how much of a query's text other sessions can see.
const maxQueryBytes = 1023

// IdleState is the state of a session that waits for its client, as pg_stat_activity words it.
type IdleState string

// The idle states.
const (
	Idle                    IdleState = "idle"
	IdleInTransaction       IdleState = "idle in transaction"
	IdleInFailedTransaction IdleState = "idle in transaction (aborted)"
)

// Status is a session's row of pg_stat_activity. The session writes it, and any other may read it.
// Its times are timestamps.
type Status struct {
	mu      sync.Mutex
	backend pgcatalog.Backend // its PID and Role never change, and may be read without the lock
}

// NewStatus returns the status of a session that starts now.
func NewStatus(pid int32, role access.RoleID, address netip.AddrPort, now int64) *Status {
	return &Status{backend: pgcatalog.Backend{PID: pid, Role: role, Address: address, State: string(Idle), Started: now, StateChanged: now}}
}

// PID returns the session's process ID.
func (s *Status) PID() int32 { return s.backend.PID }

// SetActive records that the session has begun a query.
func (s *Status) SetActive(sql string, now, transactionStarted int64) {
	if len(sql) > maxQueryBytes {
		sql = strings.Clone(strings.ToValidUTF8(sql[:maxQueryBytes], "")) // a copy, so that the full text can be freed
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b := &s.backend
	b.Query, b.State, b.QueryStarted, b.StateChanged, b.TransactionStarted = sql, "active", now, now, transactionStarted
}

// SetIdle records that the session waits for its client.
func (s *Status) SetIdle(state IdleState, now int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.backend.State, s.backend.StateChanged = string(state), now; state == Idle {
		s.backend.TransactionStarted = 0
	}
}

// SetApplication records the session's application_name.
func (s *Status) SetApplication(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backend.Application = name
}

func (s *Status) read() pgcatalog.Backend {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.backend
}
