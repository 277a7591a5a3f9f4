package session

import (
	"context"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

// What one session may have open.
const (
	maxPortals    = 10_000
	maxStatements = 100_000
	maxSavepoints = 100_000
)

func errTooMany(what string, limit int, hint string) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d %s", limit, what).WithHint("%s", hint)
}

// holdings is the memory of a session, apart from its queries' boxes and its changes to tables.
type holdings struct {
	account *memory.Account
	passing int64 // for the present message or statement
	kept    int64 // by prepared statements and portals
}

// take counts memory that the present statement needs for something.
func (s *Session) take(bytes int, what string) error {
	if !s.account.Hold(s.kept + s.passing + int64(bytes)) {
		return s.Database.Engine.Memory.Refuse(what, s.kept+s.passing+int64(bytes)).
			WithHint("Do the work in smaller parts, close cursors and prepared statements, or raise --memory.")
	}
	s.passing += int64(bytes)
	return nil
}

// keep hands over all that has been taken to something that outlasts the statement, and gives its size.
func (s *Session) keep() (bytes int64) {
	bytes, s.passing = s.passing, 0
	s.kept += bytes
	return bytes
}

// giveBack returns what has been taken beyond a mark.
func (s *Session) giveBack(mark int64) {
	s.passing = min(s.passing, mark)
	s.account.Hold(s.kept + s.passing)
}

func (s *Session) takeForSyntax(bytes int) error { return s.take(bytes, "the statement's syntax tree") }

// Poll and Grow implement builtin.Supervisor, for the expressions that run outside any box.
func (f functions) Poll() error { return context.Cause(f.session.statementCtx) }

func (f functions) Grow(bytes int) error { return f.session.take(bytes, "the value of an expression") }

var (
	errIdle              = sqlerr.New(sqlerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	errIdleInTransaction = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
)

// Idle implements pgwire.Session.
func (s *Session) Idle(end func(cause error)) (stop func()) {
	timeout, cause := s.settings.idleTimeout, errIdle
	if s.Status() != 'I' {
		timeout, cause = s.settings.idleInTransactionTimeout, errIdleInTransaction
	}
	if timeout == 0 {
		return nil
	}
	return s.Clock.AfterFunc(timeout, func() { end(cause) })
}
