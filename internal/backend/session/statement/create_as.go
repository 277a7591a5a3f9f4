package statement

import (
	"context"
	"errors"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	exectable "aurora-sql/exec/table"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const createAsTag = "CREATE TABLE AS"

// createTable compiles CREATE TABLE, which is just DDL unless it has a query.
func (c *Compiler) createTable(create *sqlfront.CreateTable, params *translate.Params) (*portal.Command, error) {
	if !create.HasQuery() {
		return c.ddl(create)
	}
	plan, err := c.planRows(create, params)
	if err != nil {
		return nil, err
	}
	return &portal.Command{Run: func(ctx context.Context) (_ string, err error) {
		if err := c.session.Transactions.Current().CheckWritable(createAsTag); err != nil {
			return "", err
		}
		// The query starts first, so that a stale plan is made again before the table exists.
		var source *query.Source
		if !create.NoData {
			if source, err = c.session.Queries.Open(ctx, plan, create.SQL()); err != nil {
				return "", err
			}
			defer source.Close()
		}
		definition := &table.ForQuery{CreateTable: create, Results: plan.Columns}
		err = c.session.Transactions.Define(ctx, definition, ddlSession{&c.session, createAsTag})
		if err != nil || create.NoData || definition.Created == nil {
			return createAsTag, err
		}
		count, err := c.fill(ctx, definition.Created, source)
		return "SELECT " + strconv.FormatInt(count, 10), err
	}}, nil
}

// planRows translates the query of CREATE TABLE AS. As in an INSERT, a stream stands for its history.
func (c *Compiler) planRows(create *sqlfront.CreateTable, params *translate.Params) (_ *translate.Plan, err error) {
	syntax := create.Query
	if create.Execute != nil {
		if syntax, params, err = c.preparedQuery(create.Execute, params); err != nil {
			return nil, err
		}
	}
	if syntax.HasClosingClause() {
		return nil, sqlerr.Unsupported("EMIT CHANGES, SINCE or FOR in CREATE TABLE AS").
			WithHint("To keep a result current, use CREATE MATERIALIZED VIEW.")
	}
	env := c.session.Env.Translation(params)
	env.History = true
	return translate.Query(syntax, env)
}

func (c *Compiler) preparedQuery(execute *pg.ExecuteStmt, params *translate.Params) (*sqlfront.Query, *translate.Params, error) {
	statement, values, err := c.arguments(execute, params)
	if err != nil {
		return nil, nil, err
	}
	syntax, isQuery := statement.Syntax.(*sqlfront.Query)
	if !isQuery {
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	return syntax, translate.Bound(values), nil
}

func (c *Compiler) fill(ctx context.Context, target *catalog.Relation, source *query.Source) (count int64, err error) {
	_, err = result.Drain(ctx, source, c.session.Client.Flush, func(rows result.Rows) error {
		count += rows.Len()
		return c.session.Writer.Fill(ctx, target, rows.Train)
	})
	c.session.Transactions.Writes().NoteSources(source.Cursor(), target)
	if errors.Is(err, exectable.ErrMoved) { // the table has been staged, so the statement cannot start over
		return 0, sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").WithHint("Run the transaction again.")
	}
	return count, err
}
