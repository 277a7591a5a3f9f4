package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// Order reads an ORDER BY. value reads each expression, which in some clauses may be the name or number of an output.
func (b Binder) Order(nodes []*pg.Node, value func(*pg.Node) *expr.Expr) scalar.Order {
	syntax.CheckWidth(len(nodes), b.report)
	return lists.Map(nodes, func(node *pg.Node) scalar.SortTerm {
		by := node.GetSortBy()
		term := scalar.SortTerm{Value: value(by.Node), Descending: by.SortbyDir == pg.SortByDir_SORTBY_DESC}
		b.typer.NeedOrdering(term.Value.Type, syntax.Location(by.Node))
		if by.SortbyDir == pg.SortByDir_SORTBY_USING {
			op, err := syntax.BuiltinName(by.UseOp)
			b.report.Check(err, by.Location)
			if term.Descending = op == ">"; op != "<" && op != ">" {
				b.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", op).At(by.Location))
			}
		}
		term.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
			term.Descending && by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
		return term
	})
}
