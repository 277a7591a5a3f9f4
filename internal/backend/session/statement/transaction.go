package statement

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
)

// transactionControl compiles BEGIN, COMMIT, ROLLBACK and the statements of savepoints.
func (c *Compiler) transactionControl(control *pg.TransactionStmt) (*portal.Command, error) {
	transactions, savepoint := c.session.Transactions, control.SavepointName
	switch control.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return portal.Action("BEGIN", func(context.Context) error { return c.begin(control.Options) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return portal.Action("START TRANSACTION", func(context.Context) error { return c.begin(control.Options) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &portal.Command{Run: func(ctx context.Context) (string, error) {
			committed, err := transactions.EndBlock(ctx, control.Kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT, control.Chain)
			if committed {
				return "COMMIT", nil
			}
			return "ROLLBACK", err
		}}, nil
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return portal.Action("SAVEPOINT", func(context.Context) error { return transactions.Savepoint(savepoint) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return portal.Action("RELEASE", func(context.Context) error { return transactions.Release(savepoint) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return portal.Action("ROLLBACK", func(context.Context) error { return transactions.RollbackTo(savepoint) }), nil
	default:
		return nil, sqlerr.Unsupported("two-phase commit")
	}
}

func (c *Compiler) begin(options []*pg.Node) error {
	txn := c.session.Transactions.Current()
	if txn.Explicit() {
		c.session.Notices.Warn(sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	if err := setTransactionMode(c.session.Env, options, ""); err != nil {
		return err
	}
	txn.MakeExplicit()
	return nil
}
