package pgcatalog

import (
	"net/netip"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/inet"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Session is the connection that is asking.
type Session interface {
	Backends() []Backend // all sessions, its own included
	Locks() []lock.Status
	Settings() []Setting
	Statements() []Statement
	Cursors() []Cursor
	Totals() Totals
	WritesTo(table *catalog.Relation) Writes // since the server started
	Count(sequence *catalog.Relation) Count
	Now() int64
}

// Backend is what a session is doing. Its times are timestamps, or 0 for none.
type Backend struct {
	PID                       int32
	Role                      access.RoleID // that logged in
	Address                   netip.AddrPort
	Application, State, Query string
	WaitEvent                 string // "" unless it waits for a lock

	Started, TransactionStarted, QueryStarted, StateChanged int64
}

// Setting is a run-time parameter. Its values are in Unit, if it has one.
type Setting struct {
	Name, Description, Type, Unit string
	Value, Initial, Reset         string
	Choices                       []string
	Fixed                         bool
}

// Statement is a prepared statement.
type Statement struct {
	Name, SQL  string
	Parameters []types.Type
	Prepared   int64
	FromSQL    bool
	Plans      int64
}

// Cursor is a portal that gives rows.
type Cursor struct {
	Name, SQL    string
	Hold, Binary bool
	Created      int64
}

// HiddenText stands for a text that the role may not see.
const HiddenText = "<insufficient privilege>"

func sessionSources() map[string]source {
	return map[string]source{
		"pg_stat_activity": list(func(c *Catalog) []Backend { return c.Session.Backends() }, activityFields()),
		"pg_settings": list(func(c *Catalog) []Setting { return c.Session.Settings() }, fields[Setting]{
			"name":    func(_ *Catalog, s Setting) any { return s.Name },
			"setting": func(_ *Catalog, s Setting) any { return s.Value },
			"unit":    func(_ *Catalog, s Setting) any { return orNull(s.Unit) },
			"category": func(_ *Catalog, s Setting) any {
				return choose(s.Fixed, "Preset Options", "Client Connection Defaults")
			},
			"short_desc": func(_ *Catalog, s Setting) any { return s.Description },
			"context":    func(_ *Catalog, s Setting) any { return choose(s.Fixed, "internal", "user") },
			"vartype":    func(_ *Catalog, s Setting) any { return s.Type },
			"enumvals":   func(_ *Catalog, s Setting) any { return nonEmpty(s.Choices) },
			"boot_val":   func(_ *Catalog, s Setting) any { return s.Initial },
			"reset_val":  func(_ *Catalog, s Setting) any { return s.Reset },
			"source": func(_ *Catalog, s Setting) any {
				return choose(s.Value != s.Reset, "session", choose(s.Value != s.Initial, "client", "default"))
			},
			"pending_restart": always[Setting](false),
		}),
		"pg_prepared_statements": list(func(c *Catalog) []Statement { return c.Session.Statements() }, fields[Statement]{
			"name":         func(_ *Catalog, s Statement) any { return s.Name },
			"statement":    func(_ *Catalog, s Statement) any { return sqlfront.HidePassword(s.SQL) },
			"prepare_time": func(_ *Catalog, s Statement) any { return s.Prepared },
			"from_sql":     func(_ *Catalog, s Statement) any { return s.FromSQL },
			"custom_plans": func(_ *Catalog, s Statement) any { return s.Plans },
			"parameter_types": func(_ *Catalog, s Statement) any {
				return lists.Map(s.Parameters, func(t types.Type) string { return string(codec.AppendReference(nil, t.OID(), t.Kind.String())) })
			},
			"generic_plans": always[Statement](0),
		}),
		"pg_cursors": list(func(c *Catalog) []Cursor { return c.Session.Cursors() }, fields[Cursor]{
			"name":          func(_ *Catalog, c Cursor) any { return c.Name },
			"statement":     func(_ *Catalog, c Cursor) any { return sqlfront.HidePassword(c.SQL) },
			"is_holdable":   func(_ *Catalog, c Cursor) any { return c.Hold },
			"is_binary":     func(_ *Catalog, c Cursor) any { return c.Binary },
			"creation_time": func(_ *Catalog, c Cursor) any { return c.Created },
			"is_scrollable": always[Cursor](false),
		}),
	}
}

func activityFields() fields[Backend] {
	mayWatch := func(c *Catalog, b Backend) bool {
		return c.policy.HasRightsOf(c.Role, b.Role) || c.policy.HasRightsOf(c.Role, access.ReadAllStats)
	}
	private := func(field func(Backend) any) func(*Catalog, Backend) any {
		return func(c *Catalog, b Backend) any { return when(field(b), mayWatch(c, b)) }
	}
	return fields[Backend]{
		"pid":              func(_ *Catalog, b Backend) any { return b.PID },
		"usesysid":         func(_ *Catalog, b Backend) any { return b.Role },
		"usename":          func(c *Catalog, b Backend) any { return orNull(c.policy.Name(b.Role)) },
		"application_name": func(_ *Catalog, b Backend) any { return b.Application },
		"query": func(c *Catalog, b Backend) any {
			return choose(mayWatch(c, b), sqlfront.HidePassword(b.Query), HiddenText)
		},
		"client_addr": private(func(b Backend) any {
			return when(string(inet.Append(nil, inet.Host(b.Address.Addr().Unmap()))), b.Address.IsValid())
		}),
		"client_port":     private(func(b Backend) any { return when(b.Address.Port(), b.Address.IsValid()) }),
		"backend_start":   private(func(b Backend) any { return b.Started }),
		"xact_start":      private(func(b Backend) any { return orNull(b.TransactionStarted) }),
		"query_start":     private(func(b Backend) any { return orNull(b.QueryStarted) }),
		"state_change":    private(func(b Backend) any { return b.StateChanged }),
		"state":           private(func(b Backend) any { return b.State }),
		"wait_event_type": private(func(b Backend) any { return when("Lock", b.WaitEvent != "") }),
		"wait_event":      private(func(b Backend) any { return orNull(b.WaitEvent) }),
		"backend_type":    private(func(Backend) any { return "client backend" }),
	}.with(constants{"datid": databaseOID, "datname": access.Database.Name})
}
