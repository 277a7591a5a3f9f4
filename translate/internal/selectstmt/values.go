package selectstmt

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

func (t *Translator) values(nodes []*pg.Node, at fromclause.Context) rel.Relation {
	rows := t.ValueRows(nodes, t.Binder(at).In("VALUES", bind.AllowSubqueries).Bind)
	exprs := lists.Map(rows, func(row []scalar.Operand) []*expr.Expr { return make([]*expr.Expr, len(row)) })
	var ids []int
	for i := range rows[0] {
		column, common := t.typer.Unify("VALUES", lists.Map(rows, func(row []scalar.Operand) scalar.Operand { return row[i] })...)
		for row, e := range column {
			exprs[row][i] = e
		}
		ids = append(ids, t.plan.Columns.NewOf("column"+strconv.Itoa(i+1), common, column...))
	}
	return t.plan.Build.Values(ids, exprs)
}

// ValueRows reads the lists of a VALUES. It gives at least one row, and all are of the same length.
func (t *Translator) ValueRows(nodes []*pg.Node, value func(*pg.Node) scalar.Operand) [][]scalar.Operand {
	rows := lists.Map(nodes, func(list *pg.Node) []scalar.Operand { return lists.Map(list.GetList().Items, value) })
	syntax.CheckWidth(len(rows[0]), t.report)
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "VALUES lists must all be the same length").At(row[0].Location))
			return rows[:1]
		}
	}
	return rows
}
