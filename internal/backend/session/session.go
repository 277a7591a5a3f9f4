// Package session is the SQL side of a client's connection. It knows no protocol: package wire and the HTTP
// API call a Session, and it answers through a frontend.Client.
//
// Every statement goes the same way. It is parsed, and compiled to a command, which has had no effect and
// knows its columns. A portal then runs the command and hands its rows to the client.
//
// A Session wires together the packages below, and frames each call with its implicit transaction, its
// statement_timeout and its entry in pg_stat_activity. Each imports only those below it.
//
//	statement    compiles each kind of statement to a command
//	prepared     prepared statements
//	write        INSERT, UPDATE, DELETE and COPY FROM
//	integrity    checks, foreign keys and deferred constraints
//	query        starts plans in the engine
//	environment  what SQL can see of the session
//	privilege    privilege checks, repeated while a statement runs
//	transaction  transaction blocks, savepoints and snapshots
//	portal       running commands, and cursors
//	frontend     the client, whichever protocol it speaks
//	settings     run-time parameters
//	quota        the session's share of the memory budget
//	result       columns, and rows as ranges of trains
package session

import (
	"context"

	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/prepared"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/statement"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Config is what all sessions share.
type Config struct {
	Database *database.Database
	Registry *activity.Registry
	Clock    clock.Clock
}

// Session is one client's settings, transaction, prepared statements and portals. Its methods must be
// called from one goroutine at a time. The caller must call Fail after any of them returns an error, unless
// it closes the session.
type Session struct {
	server Config
	client frontend.Client
	status *activity.Status

	memory       *quota.Account
	settings     *settings.State
	transactions *transaction.Manager
	portals      *portal.Table
	prepared     *prepared.Table
	env          *environment.Env
	writer       *write.Writer
	compiler     *statement.Compiler
}

func newSession(server Config, client frontend.Client, login Login, status *activity.Status, initial *settings.Values) *Session {
	db, statistics := server.Database, server.Registry.Statistics()
	s := &Session{server: server, client: client, status: status, memory: quota.Open(db.Memory(), memory.Owner(initial.Identity.Login))}
	s.settings = settings.NewState(initial, s.reportParameter)
	notices := frontend.NewNotices(client, s.settings)
	locks := db.Locks().NewHolder(memory.Owner(initial.Identity.Login))
	locks.PID = status.PID()
	locks.Waiting = func() { _ = client.Flush() } // so that a client which leaves is noticed, which ends the wait
	s.transactions = transaction.NewManager(db, server.Clock, s.settings, notices, statistics, locks)
	s.portals = portal.NewTable(client, server.Clock, s.memory, s.settings, s.transactions)
	s.transactions.SetPortals(s.portals)
	s.prepared = prepared.NewTable(s.memory)
	s.env = environment.New(environment.Config{
		Database: db, Registry: server.Registry, Clock: server.Clock, PID: status.PID(), Client: client, Notices: notices, Memory: s.memory,
		Settings: s.settings, Transactions: s.transactions, Statements: s.prepared.List, Cursors: s.portals.List,
		ClientAddress: login.Address, ServerAddress: login.ServerAddress,
	})
	privileges := privilege.NewChecker(db, s.transactions, s.settings)
	queries := query.NewRunner(db, s.env, s.transactions, privileges, notices, s.memory)
	s.writer = write.NewWriter(write.Config{
		Client: client, Notices: notices, Memory: s.memory, Settings: s.settings, Transactions: s.transactions,
		Privileges: privileges, Env: s.env, Queries: queries, Statistics: statistics, Rejects: db.RejectLog(),
	})
	s.transactions.SetConstraints(s.writer.Constraints())
	s.compiler = statement.NewCompiler(statement.Config{
		Database: db, Client: client, Notices: notices, Settings: s.settings, Transactions: s.transactions,
		Privileges: privileges, Env: s.env, Queries: queries, Writer: s.writer, Portals: s.portals, Prepared: s.prepared,
	})
	return s
}

// Close rolls back any transaction, and releases all that the session holds.
func (s *Session) Close() {
	defer s.server.Registry.LogOut(s.status)
	defer s.memory.Close()
	s.transactions.Rollback()
	s.portals.CloseAll()
	s.transactions.DropTemporary()
	s.transactions.Locks().ReleaseAllLasting()
}

// Status returns the transaction status.
func (s *Session) Status() transaction.Status { return s.transactions.Status() }

// Fail aborts the transaction after an error, whether the session or its caller raised it.
func (s *Session) Fail() {
	defer s.showIdle()
	s.transactions.Fail()
}

func (s *Session) parse(ctx context.Context, sql string) ([]sqlfront.Statement, error) {
	s.env.SetContext(ctx)
	take := func(bytes int) error { return s.memory.Take(bytes, "the statement's syntax tree") }
	if err := take(len(sql)); err != nil {
		return nil, err
	}
	return sqlfront.ParseWithin(sql, take)
}

var errStatementTimeout = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")

// runStatement calls run under statement_timeout, and then releases the transient memory that run took.
func (s *Session) runStatement(ctx context.Context, run func(context.Context) error) error {
	if timeout := s.settings.Current().StatementTimeout; timeout > 0 {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer s.server.Clock.AfterFunc(timeout, func() { cancel(errStatementTimeout) })()
	}
	defer s.memory.ReleaseTo(s.memory.Mark())
	s.env.SetContext(ctx)
	return run(ctx)
}

// commitImplicit commits the transaction in progress, unless it began with BEGIN.
func (s *Session) commitImplicit(ctx context.Context) error {
	switch {
	case !s.transactions.InProgress() || s.transactions.Current().Explicit():
		return nil
	case s.transactions.Staged() != nil: // a commit of DDL waits for its new queries to catch up, which may take long
		return s.runStatement(ctx, s.transactions.Commit)
	}
	return s.transactions.Commit(ctx)
}
