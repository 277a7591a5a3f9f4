package statement

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// ddl compiles any statement that dispatch has no case for. It refuses those that are not DDL.
func (c *Compiler) ddl(statement sqlfront.Statement) (*portal.Command, error) {
	tag := ddl.Tag(statement)
	if tag == "" {
		return nil, sqlerr.Unsupported("%s", commandName(statement.SQL()))
	}
	return portal.Action(tag, func(ctx context.Context) error {
		if err := c.session.Transactions.Current().CheckWritable(tag); err != nil {
			return err
		}
		if constraint.IsConcurrent(statement) && c.session.Transactions.Current().InBlock() {
			return sqlerr.New(sqlerr.ActiveTransaction, "%s CONCURRENTLY cannot run inside a transaction block", tag)
		}
		defer c.session.Writer.Constraints().Suspend()()
		session, before := ddlSession{&c.session, tag}, c.session.Transactions.Catalog()
		if err := c.session.Transactions.Define(ctx, statement, session); err != nil {
			return err
		}
		return session.checkNonePending(statement, before)
	}), nil
}

// ddlSession implements staging.Session.
type ddlSession struct {
	session *Config
	tag     string
}

func (s ddlSession) Environment() *translate.Env {
	env := s.session.Env.Translation(nil)
	env.History = true
	return env
}

func (s ddlSession) Query(ctx context.Context, plan *translate.Plan, each func(*train.Train) error) error {
	source, err := s.session.Queries.Open(ctx, plan, s.tag)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = result.Drain(ctx, source, s.session.Client.Flush, func(rows result.Rows) error { return each(rows.Train) })
	return err
}

func (s ddlSession) Write(ctx context.Context, plan *translate.Write) (int64, error) {
	plan.Needs = 0
	outcome, err := s.session.Writer.Modify(ctx, plan, s.tag)
	return outcome.Count, err
}

func (s ddlSession) CheckRows(ctx context.Context, old, relation *catalog.Relation) error {
	return s.session.Transactions.Writes().CheckRows(ctx, old, relation)
}

func (s ddlSession) Rewrite(ctx context.Context, old, table *catalog.Relation, values map[int]*expr.Expr) error {
	return s.session.Writer.Rewrite(ctx, old, table, values)
}
