package statement

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/explain"
)

// write explains an INSERT, an UPDATE or a DELETE by the query that finds or makes its rows.
func (e *explainer) write(statement *sqlfront.Explain, params *translate.Params) (func(context.Context) (explain.Plan, error), error) {
	plan, err := translateWrite(statement.Statement, e.env.Translation(params))
	switch name := commandName(statement.Statement.SQL()); {
	case err != nil:
		return nil, err
	case plan == nil:
		return nil, sqlerr.Unsupported("EXPLAIN of %s", name).
			WithHint("EXPLAIN takes a query, an INSERT, an UPDATE or a DELETE, or STREAM or MATERIALIZED VIEW and a name.")
	case statement.Analyze:
		return nil, sqlerr.Unsupported("EXPLAIN ANALYZE of %s", name).WithHint("Leave out ANALYZE, or analyze a SELECT of the same rows.")
	}
	return func(context.Context) (explain.Plan, error) {
		guard := e.privileges.RelationGuard(plan.Target, plan.Needs)
		if err := guard.Verify(); err != nil {
			return explain.Plan{}, err
		}
		return e.optimize(plan.Plan)
	}, nil
}

// translateWrite gives nil for any other kind of statement.
func translateWrite(statement sqlfront.Statement, env *translate.Env) (*translate.Write, error) {
	switch st := statement.(type) {
	case *sqlfront.Insert:
		return translate.Insert(st, env)
	case *sqlfront.LiteralInsert:
		full, err := st.Full()
		if err != nil {
			return nil, err
		}
		return translate.Insert(full, env)
	case *sqlfront.Plain:
		if merge := st.Node.GetMergeStmt(); merge != nil {
			return translate.Merge(merge, env)
		}
		if update := st.Node.GetUpdateStmt(); update != nil {
			return translate.Update(update, env)
		} else if del := st.Node.GetDeleteStmt(); del != nil {
			return translate.Delete(del, env)
		}
	}
	return nil, nil
}
