package portal

import (
	"maps"
	"slices"

	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

const maxPortals = 10_000

// Transaction is what portals need to know of the transaction in progress.
type Transaction interface {
	Depth() int // the number of savepoints in force
	HasWrites() bool
}

// Table is the portals of one session, by name. The name "" is the protocol's unnamed portal.
// It implements transaction.Portals.
type Table struct {
	client      frontend.Client
	clock       clock.Clock
	memory      *quota.Account
	settings    *settings.State
	transaction Transaction

	portals map[string]*Portal
}

// NewTable returns an empty table.
func NewTable(client frontend.Client, clk clock.Clock, memory *quota.Account, state *settings.State, transaction Transaction) *Table {
	return &Table{client, clk, memory, state, transaction, map[string]*Portal{}}
}

// Add gives a portal a name. The portal retains the session's transient memory until it is closed.
func (t *Table) Add(name string, p *Portal) error {
	if t.portals[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	if len(t.portals) >= maxPortals && name != "" {
		return quota.TooMany("cursors and portals", maxPortals, "CLOSE those that are no longer needed.")
	}
	p.uncommitted, p.depth = true, t.transaction.Depth()
	p.bytes, p.created = t.memory.RetainSince(0), datetime.FromTime(t.clock.Now())
	t.portals[name] = p
	return nil
}

// Lookup returns a portal, or nil.
func (t *Table) Lookup(name string) *Portal { return t.portals[name] }

// Find returns a portal. The error calls it by the client's noun, which is "portal" or "cursor".
func (t *Table) Find(noun, name string) (*Portal, error) {
	if p := t.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, `%s "%s" does not exist`, noun, name)
}

// List returns the rows of pg_cursors.
func (t *Table) List() (list []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(t.portals)) {
		if p := t.portals[name]; name != "" {
			list = append(list, pgcatalog.Cursor{Name: name, SQL: p.SQL, Hold: p.Hold, Binary: p.Binary, Created: p.created})
		}
	}
	return list
}

// Close closes a portal, if there is one of that name.
func (t *Table) Close(name string) {
	if p := t.portals[name]; p != nil {
		p.Close()
		t.memory.Free(p.bytes)
		delete(t.portals, name)
	}
}

// CloseCursors closes the portals that return rows. That spares the portal of the statement which asks for this.
func (t *Table) CloseCursors() { t.closeIf(func(p *Portal) bool { return p.Command.Open != nil }) }

// CloseAll closes every portal.
func (t *Table) CloseAll() { t.closeIf(func(*Portal) bool { return true }) }

// Committed closes all portals but the cursors WITH HOLD.
func (t *Table) Committed() {
	t.closeIf(func(p *Portal) bool {
		p.uncommitted = false
		return !p.Hold
	})
}

// RolledBack closes the portals that the transaction made.
func (t *Table) RolledBack() { t.closeIf(func(p *Portal) bool { return p.uncommitted }) }

// Released hands the portals of a savepoint to the one before it.
func (t *Table) Released(depth int) {
	for _, p := range t.portals {
		p.depth = min(p.depth, depth)
	}
}

// RolledBackTo closes the portals that came after a savepoint.
func (t *Table) RolledBackTo(depth int) {
	t.closeIf(func(p *Portal) bool { return p.uncommitted && p.depth > depth })
}

func (t *Table) closeIf(ends func(*Portal) bool) {
	for name, p := range t.portals {
		if ends(p) {
			t.Close(name)
		}
	}
}
