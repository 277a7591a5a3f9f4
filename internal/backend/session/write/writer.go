// Package write puts rows into streams and tables, within a session's transaction.
//
// Rows come in three ways. Modify runs the plan of any INSERT, UPDATE or DELETE. LiteralRows and Template
// make the rows of a simple INSERT without a plan, for Insert to write. Copy decodes them from the client,
// and Load is a Copy from JSON or CSV whose fields have names.
package write

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/integrity"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// Config is the parts of a session that its writes use.
type Config struct {
	Client       frontend.Client
	Notices      *frontend.Notices
	Memory       *quota.Account
	Settings     *settings.State
	Transactions *transaction.Manager
	Privileges   *privilege.Checker
	Env          *environment.Env
	Queries      *query.Runner
	Statistics   *activity.Statistics
	Rejects      database.RejectLog
}

// Writer writes the rows of one session.
type Writer struct {
	session     Config
	constraints *integrity.Enforcer
	translated  translatedGeneration
}

// NewWriter returns the writer of a session.
func NewWriter(config Config) *Writer {
	w := &Writer{session: config}
	w.constraints = integrity.New(integrity.Config{
		Memory: config.Memory, Transactions: config.Transactions, Privileges: config.Privileges, Env: config.Env, Change: w.cascade,
	})
	return w
}

// Constraints returns what holds the session's rows to their constraints.
func (w *Writer) Constraints() *integrity.Enforcer { return w.constraints }

// Insert carries out an INSERT whose rows are already made, and counts those that it has written.
func (w *Writer) Insert(ctx context.Context, target *catalog.Relation, rows *train.Train) (count int, err error) {
	err = w.session.Transactions.RunInsert(ctx, "INSERT", target, func() error {
		if err := w.session.Privileges.Check(target, access.Insert); err != nil {
			return err
		}
		if err := w.session.Transactions.Lock(ctx, target, lock.RowExclusive); err != nil {
			return err
		}
		generation, err := w.generation(target)
		if err != nil {
			return err
		}
		written, err := generate(generation, rows)
		if err == nil {
			written, err = w.append(ctx, target, written)
		}
		if err == nil {
			count = written.Len
		}
		return w.session.Privileges.Redact(err, target)
	})
	return count, err
}

// append adds rows to a stream or a table, if they all meet its constraints. It checks no privileges. It gives
// the rows that it has written, which lack those that repeat a stream's unique_key.
func (w *Writer) append(ctx context.Context, target *catalog.Relation, rows *train.Train) (written *train.Train, err error) {
	if err := w.admit(ctx, target, rows); err != nil {
		return nil, err
	}
	writes := w.session.Transactions.Writes()
	if target.IsStream() {
		if err := w.constraints.Appending(ctx, target, rows); err != nil {
			return nil, err
		}
		if rows, err = writes.AppendNew(target, rows); err != nil {
			return nil, err
		}
	}
	if w.session.Statistics.CountWrites(target, pgcatalog.Writes{Inserted: int64(rows.Len)}); target.IsStream() {
		return rows, nil
	}
	table, err := writes.Table(ctx, target)
	for row := 0; row < rows.Len && err == nil; row++ {
		err = table.Insert(table.Encode(rows.Columns, row))
	}
	return rows, err
}

// admit checks the constraints of rows that are about to be written. It then applies backpressure: it
// waits until the queries that read the target can take more.
func (w *Writer) admit(ctx context.Context, target *catalog.Relation, rows *train.Train) error {
	if _, err := w.constraints.Check(target, rows); err != nil {
		return err
	}
	return w.session.Transactions.Writes().Admit(ctx, target, rows.Len)
}

// compute runs a program, and fails if any row does. The result is valid until the program runs again.
func compute(program *eval.Program, t *train.Train) (*train.Train, error) {
	columns, failures := program.Run(t)
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	return &train.Train{Columns: columns, Len: t.Len}, nil
}
