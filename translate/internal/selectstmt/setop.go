package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// setOperation translates UNION, INTERSECT or EXCEPT.
func (t *Translator) setOperation(stmt *pg.SelectStmt, at fromclause.Context) rel.Relation {
	word, build := syntax.SetOperator(stmt), t.plan.Build
	left, right := t.Query(stmt.Larg, at), t.Query(stmt.Rarg, at)
	if len(left.Outputs) != len(right.Outputs) {
		err := sqlerr.New(sqlerr.SyntaxError, "each %s query must have the same number of columns", word)
		if len(right.Outputs) > 0 {
			err = err.At(right.Outputs[0].Location)
		}
		t.report.Fail(err)
		return left.In
	}
	var ids []int
	inputs, exprs := []rel.Relation{left.In, right.In}, make([][]*expr.Expr, 2)
	for i, o := range left.Outputs {
		pair, common := t.typer.Unify(word, o.Operand, right.Outputs[i].Operand)
		if stmt.Op != pg.SetOperation_SETOP_UNION || !stmt.All {
			t.typer.NeedEquality(common, o.Location)
		}
		ids, exprs[0], exprs[1] = append(ids, t.plan.Columns.NewOf(o.Name, common, pair...)), append(exprs[0], pair[0]), append(exprs[1], pair[1])
	}
	if stmt.Op == pg.SetOperation_SETOP_UNION {
		both := build.Union(ids, inputs, exprs)
		if stmt.All {
			return both
		}
		build.NoteHistorical(both, "UNION without ALL")
		return t.plan.Grouping.Distinct(both)
	}
	isLeft := t.plan.Columns.New("is_left", types.Bool.Type())
	exprs[0], exprs[1] = append(exprs[0], scalar.Bool(true)), append(exprs[1], scalar.Bool(false))
	both := build.Union(append(slices.Clip(ids), isLeft), inputs, exprs)
	build.NoteHistorical(both, word)
	out := t.plan.Grouping.CompareCounts(grouping.SetOperation{Except: stmt.Op == pg.SetOperation_SETOP_EXCEPT, All: stmt.All}, both, isLeft)
	return build.Project(out, slices.Concat(ids, out.Outer))
}
