package session

import (
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
)

// showActive shows in pg_stat_activity that the session has begun a query.
func (s *Session) showActive(sql string) {
	now := s.env.Now()
	transactionStarted := now
	if s.transactions.InProgress() {
		transactionStarted = s.transactions.Current().Started()
	}
	s.status.SetActive(sql, now, transactionStarted)
}

var idleStates = [...]activity.IdleState{
	transaction.Idle: activity.Idle, transaction.InBlock: activity.IdleInTransaction, transaction.Failed: activity.IdleInFailedTransaction,
}

// showIdle shows in pg_stat_activity that the session waits for its client.
func (s *Session) showIdle() { s.status.SetIdle(idleStates[s.Status()], s.env.Now()) }

func (s *Session) reportParameter(name, value string) {
	if name == settings.ApplicationName {
		s.status.SetApplication(value)
	}
	s.client.ReportParameter(name, value)
}

var (
	errIdle              = sqlerr.New(sqlerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	errIdleInTransaction = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
)

// Idle starts the timeout of a session that waits for its client. If that expires before stop is called, another
// goroutine calls end. stop is nil if there is no timeout.
func (s *Session) Idle(end func(cause error)) (stop func()) {
	values := s.settings.Current()
	timeout, cause := values.IdleTimeout, errIdle
	if s.Status() != transaction.Idle {
		timeout, cause = values.IdleInTransactionTimeout, errIdleInTransaction
	}
	if timeout == 0 {
		return nil
	}
	return s.server.Clock.AfterFunc(timeout, func() { end(cause) })
}
