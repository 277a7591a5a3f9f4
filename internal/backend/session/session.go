// Package session is the SQL side of a connection: its settings, transaction, prepared statements
// and portals.
//
// Every statement, by either protocol, goes the same way. It is compiled to a command, which has no
// effect and tells what columns it will give. A portal holds the command while it runs, and pumps
// its rows to the client.
package session

import (
	"context"
	"net"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/pgwire"
)

// Backends lets one session stop another. Its methods report whether there is such a session.
type Backends interface {
	Cancel(pid int32) bool
	Terminate(pid int32) bool
}

// Config is what all sessions share.
type Config struct {
	Database *database.Database
	Clock    clock.Clock
	Backends Backends
	Roster   *Roster
}

// Session implements pgwire.Session.
type Session struct {
	Config
	client   pgwire.Client
	pid      int32
	activity *activity

	settings   settings // in force now
	lasting    settings // as they will be once the transaction commits, which ends SET LOCAL
	defaults   settings // what RESET goes back to
	reported   map[string]string
	statements map[string]*prepared
	portals    map[string]*portal
	txn        *transaction // nil between transactions

	holdings
	statementCtx context.Context // for the functions that wait
	buffer       []byte          // of encoded rows
	advisedPsql  bool            // it has been told how to see the rows of a continuous query
}

// Open starts the session of a client that has authenticated.
func Open(config Config, client pgwire.Client, startup pgwire.Startup) (*Session, error) {
	policy := config.Database.Policy()
	initial, err := logIn(policy, startup, func(warning *sqlerr.Error) { client.Notify(pgwire.Warning, warning) })
	if err != nil {
		return nil, err
	}
	now := datetime.FromTime(config.Clock.Now())
	shown := &activity{Backend: pgcatalog.Backend{PID: startup.PID, Role: initial.identity.Login, State: "idle", Started: now, StateChanged: now}}
	if address, ok := startup.Address.(*net.TCPAddr); ok {
		shown.Address = address.AddrPort()
	}
	if err := config.Roster.join(shown, policy.Role(initial.identity.Login)); err != nil {
		return nil, err
	}
	return newSession(config, client, shown, initial), nil
}

// OpenOwn starts a session for the server itself, as the first superuser. No attribute or setting of
// that role applies, so the session can repair any of them.
func OpenOwn(config Config, client pgwire.Client) *Session {
	return newSession(config, client, &activity{}, initialSettings.as(access.As(access.Founder), noRole, config.Database.Policy()))
}

func newSession(config Config, client pgwire.Client, shown *activity, initial settings) *Session {
	s := &Session{
		Config: config, client: client, pid: shown.PID, activity: shown,
		settings: initial, lasting: initial, defaults: initial, reported: map[string]string{},
		statements: map[string]*prepared{}, portals: map[string]*portal{},
		statementCtx: context.Background(), holdings: holdings{account: config.Database.Engine.Memory.Open(memory.Owner(initial.identity.Login), nil)},
	}
	s.reportSettings()
	return s
}

// Close implements pgwire.Session.
func (s *Session) Close() {
	defer s.Roster.leave(s.pid)
	defer s.account.Release()
	if s.txn != nil {
		s.rollback()
	}
	s.closePortals(func(*portal) bool { return true })
}

var errStatementTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")

// timed runs a statement under statement_timeout.
func (s *Session) timed(ctx context.Context, run func(context.Context) error) error {
	if timeout := s.settings.statementTimeout; timeout > 0 {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer s.Clock.AfterFunc(timeout, func() { cancel(errStatementTimeout) })()
	}
	defer s.giveBack(s.passing)
	s.statementCtx = ctx
	return run(ctx)
}

// after returns a channel that is closed once some time has passed, and a way to stop its timer.
func (s *Session) after(d time.Duration) (passed chan struct{}, stop func()) {
	passed = make(chan struct{})
	if d <= 0 {
		close(passed)
		return passed, func() {}
	}
	return passed, s.Clock.AfterFunc(d, func() { close(passed) })
}

func (s *Session) now() int64 { return datetime.FromTime(s.Clock.Now()) }

func (s *Session) notice(notice *sqlerr.Error) {
	if s.settings.showsNotices {
		s.client.Notify(pgwire.Notice, notice)
	}
}

// notify sends a warning or a notice, as its code says.
func (s *Session) notify(message *sqlerr.Error) {
	if message.Code.IsWarning() {
		s.warn(message)
	} else {
		s.notice(message)
	}
}

func (s *Session) warn(warning *sqlerr.Error) {
	if s.settings.showsWarnings {
		s.client.Notify(pgwire.Warning, warning)
	}
}
