package statement

import (
	"context"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/prepared"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// insertTag begins INSERT's command tag. The 0 is where PostgreSQL once put the OID of a single row.
const insertTag = "INSERT 0"

// writes compiles INSERT, UPDATE, DELETE, MERGE and TRUNCATE.
type writes struct {
	database     *database.Database
	env          *environment.Env
	transactions *transaction.Manager
	privileges   *privilege.Checker
	writer       *write.Writer
	notices      *frontend.Notices
}

func (w *writes) insert(insert *sqlfront.Insert, params *translate.Params) (*portal.Command, error) {
	return w.planned("INSERT", insertTag, insert.SQL(), func() (*translate.Write, error) {
		return translate.Insert(insert, w.env.Translation(params))
	})
}

func (w *writes) update(update *pg.UpdateStmt, sql string, params *translate.Params) (*portal.Command, error) {
	return w.planned("UPDATE", "UPDATE", sql, func() (*translate.Write, error) { return translate.Update(update, w.env.Translation(params)) })
}

func (w *writes) delete(del *pg.DeleteStmt, sql string, params *translate.Params) (*portal.Command, error) {
	return w.planned("DELETE", "DELETE", sql, func() (*translate.Write, error) { return translate.Delete(del, w.env.Translation(params)) })
}

func (w *writes) merge(merge *pg.MergeStmt, sql string, params *translate.Params) (*portal.Command, error) {
	return w.planned("MERGE", "MERGE", sql, func() (*translate.Write, error) { return translate.Merge(merge, w.env.Translation(params)) })
}

// planned compiles a write that has a plan.
func (w *writes) planned(verb, tag, sql string, makePlan func() (*translate.Write, error)) (*portal.Command, error) {
	plan, err := makePlan()
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context) (outcome write.Outcome, err error) {
		err = w.transactions.RunWrite(ctx, verb, plan.Target, func() (err error) {
			outcome, err = w.writer.Modify(ctx, plan, sql)
			return w.privileges.Redact(err, plan.Target)
		})
		return outcome, err
	}
	if plan.Returning == nil {
		return &portal.Command{Run: func(ctx context.Context) (string, error) {
			outcome, err := run(ctx)
			return tag + " " + strconv.FormatInt(outcome.Count, 10), err
		}}, nil
	}
	return &portal.Command{Columns: query.Describe(plan.Columns), Verb: tag, Open: func(ctx context.Context) (result.Source, error) {
		outcome, err := run(ctx)
		if err != nil {
			return nil, err
		}
		return result.Materialized(outcome.Returned...), nil
	}}, nil
}

// literalInsert compiles an INSERT of constants, without a plan if it can.
func (w *writes) literalInsert(insert *sqlfront.LiteralInsert, params *translate.Params) (*portal.Command, error) {
	if target, rows := w.writer.LiteralRows(insert, params); rows != nil {
		return w.insertRows(target, rows), nil
	}
	full, err := insert.Full()
	if err != nil {
		return nil, err
	}
	return w.insert(full, params)
}

// templateInsert binds a prepared INSERT by its template. It returns nil if the statement has to be compiled instead.
func (w *writes) templateInsert(statement *prepared.Statement, values []train.Value) *portal.Command {
	_, isInsert := statement.Syntax.(*sqlfront.Insert)
	_, isLiteral := statement.Syntax.(*sqlfront.LiteralInsert)
	// Most statements are bound only once, which would not repay a template.
	if !isInsert && !isLiteral || statement.Binds == 1 || w.transactions.Status() == transaction.Failed {
		return nil
	}
	statement.Template = w.writer.Template(statement.Template, statement.Syntax, statement.Parameters)
	target, rows := w.writer.TemplateRows(statement.Template, values)
	if rows == nil {
		return nil
	}
	cmd := w.insertRows(target, rows)
	cmd.Statement = statement.Syntax
	return cmd
}

func (w *writes) insertRows(target *catalog.Relation, rows *train.Train) *portal.Command {
	return &portal.Command{Run: func(ctx context.Context) (string, error) {
		count, err := w.writer.Insert(ctx, target, rows)
		return insertTag + " " + strconv.Itoa(count), err
	}}
}
