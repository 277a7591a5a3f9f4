package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"aurora-sql/internal/backend/pgcatalog"
)

// maxShownQuery is how many bytes of a query other sessions can see.
const maxShownQuery = 1023

// activity is what other sessions can see of one.
type activity struct {
	mu sync.Mutex
	pgcatalog.Backend
}

func (a *activity) read() pgcatalog.Backend {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Backend
}

// showActive notes that the session has begun on a query.
func (s *Session) showActive(sql string) {
	if len(sql) > maxShownQuery {
		sql = strings.Clone(strings.ToValidUTF8(sql[:maxShownQuery], "")) // so that the rest can be freed
	}
	a, now := s.activity, s.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Query, a.State, a.QueryStarted, a.StateChanged, a.TransactionStarted = sql, "active", now, now, now
	if s.txn != nil {
		a.TransactionStarted = s.txn.started
	}
}

// showIdle notes that the session waits for its client.
func (s *Session) showIdle() {
	a, now := s.activity, s.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	switch a.StateChanged = now; s.Status() {
	case 'T':
		a.State = "idle in transaction"
	case 'E':
		a.State = "idle in transaction (aborted)"
	default:
		a.State, a.TransactionStarted = "idle", 0
	}
}

func (s *Session) showApplication() {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	s.activity.Application = s.settings.get("application_name")
}

// catalog is the system catalogs as the session sees them.
func (s *Session) catalog() *pgcatalog.Catalog {
	index := s.Database.Index
	if staged := s.staged(); staged != nil {
		index = staged.Index
	}
	return &pgcatalog.Catalog{Index: index(), Role: s.settings.identity.Current, Path: s.settings.path, Session: introspection{s}}
}

// introspection implements pgcatalog.Session.
type introspection struct{ *Session }

func (s introspection) Now() int64 { return s.now() }

func (s introspection) Backends() []pgcatalog.Backend {
	list := s.Roster.backends()
	slices.SortFunc(list, func(a, b pgcatalog.Backend) int { return cmp.Compare(a.PID, b.PID) })
	return list
}

func (s introspection) Statements() (list []pgcatalog.Statement) {
	for _, name := range slices.Sorted(maps.Keys(s.statements)) {
		if p := s.statements[name]; name != "" {
			list = append(list, pgcatalog.Statement{
				Name: name, SQL: p.sql, Parameters: p.parameters, Prepared: p.created, FromSQL: p.fromSQL, Plans: p.plans,
			})
		}
	}
	return list
}

func (s introspection) Cursors() (list []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		if p := s.portals[name]; name != "" {
			list = append(list, pgcatalog.Cursor{Name: name, SQL: p.sql, Hold: p.hold, Binary: p.binary, Created: p.created})
		}
	}
	return list
}
