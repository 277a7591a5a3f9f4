// Package environment presents a session to its SQL: the names that a statement can use, the functions that
// ask about the session, and the system catalogs that list its state.
package environment

import (
	"context"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Config is the parts of a session that its SQL can see.
type Config struct {
	Database                     *database.Database
	Registry                     *activity.Registry
	Clock                        clock.Clock
	PID                          int32
	ClientAddress, ServerAddress netip.AddrPort // the zero value if it is unknown
	Client                       frontend.Client
	Notices                      *frontend.Notices
	Memory                       *quota.Account
	Settings                     *settings.State
	Transactions                 *transaction.Manager
	// Statements and Cursors return the rows of pg_prepared_statements and pg_cursors.
	Statements func() []pgcatalog.Statement
	Cursors    func() []pgcatalog.Cursor
}

// Env is the environment of one session's statements.
type Env struct {
	session Config
	// ctx is that of the current statement. It cannot be passed to expressions, since those of a cursor
	// are compiled by one statement and evaluated by later ones.
	ctx       context.Context
	sequences *sequence.Functions
}

// New returns the environment of a session.
func New(config Config) *Env {
	e := &Env{session: config, ctx: context.Background()}
	e.sequences = sequence.NewFunctions(sequenceCaller{e})
	return e
}

// SetContext gives the context of the statement that is about to run. Its end interrupts long expressions and pg_sleep.
func (e *Env) SetContext(ctx context.Context) { e.ctx = ctx }

// Context returns that of the statement which is running.
func (e *Env) Context() context.Context { return e.ctx }

// PID returns the session's process ID.
func (e *Env) PID() int32 { return e.session.PID }

// Now returns the time on the clock, as a timestamp.
func (e *Env) Now() int64 { return datetime.FromTime(e.session.Clock.Now()) }

// Role returns the role that the session acts as.
func (e *Env) Role() access.RoleID { return e.session.Settings.Current().Identity.Current }

// Zone returns the session's time zone.
func (e *Env) Zone() *datetime.Zone { return e.session.Settings.Current().Zone }

// Translation returns what a statement is translated in. params may be nil.
func (e *Env) Translation(params *translate.Params) *translate.Env {
	values, constants := e.session.Settings.Current(), e.unseeded()
	env := stored.Environment(e.session.Transactions.Catalog(), &constants)
	env.Params, env.History, env.Path = params, values.History, e.session.Transactions.Path()
	return env
}

// Evaluation returns what a statement's expressions are evaluated in.
func (e *Env) Evaluation() eval.Env {
	env := e.unseeded()
	env.Seed = rand.Uint64()
	return env
}

func (e *Env) unseeded() eval.Env {
	values := e.session.Settings.Current()
	return eval.Env{
		Zone: values.Zone, Style: values.Style, Now: e.session.Transactions.Current().Started(),
		Session: functions{e}, Sequences: e.sequences, Supervisor: supervisor{e},
	}
}

// SystemCatalog returns pg_catalog and information_schema as the session sees them.
func (e *Env) SystemCatalog() *pgcatalog.Catalog {
	index, values := e.session.Database.Index, e.session.Settings.Current()
	if staged := e.session.Transactions.Staged(); staged != nil {
		index = staged.Index
	}
	return &pgcatalog.Catalog{Index: index(), Role: values.Identity.Current, Path: e.session.Transactions.Path(), Zone: values.Zone, Session: introspection{e}}
}

// Reader writes stored texts as the session would have to write them now.
func (e *Env) Reader() translate.Reader {
	return stored.Reader(e.session.Transactions.Catalog(), e.session.Transactions.Path(), e.Zone())
}

// Setting returns the value of a run-time parameter, whether the session, the transaction or the server keeps it.
func (e *Env) Setting(name string) (value string, ok bool) {
	switch {
	case settings.IsMode(name):
		return e.session.Transactions.Current().Mode().Get(name), true
	case strings.ToLower(name) == settings.MaxConnections:
		return strconv.Itoa(e.session.Registry.MaxSessions()), true
	}
	return e.session.Settings.Current().Lookup(name)
}

// Set changes a run-time parameter for the session or, if local, until the transaction ends.
func (e *Env) Set(name, value string, local bool) error {
	if settings.IsMode(name) {
		return e.session.Transactions.Current().SetMode(name, value)
	}
	return e.session.Settings.Set(name, value, local, e.session.Transactions.Policy())
}
