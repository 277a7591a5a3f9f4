package mode

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// anyNode reports whether a test holds for any node of an expression, which may be nil. It does not enter subqueries.
func anyNode(node *pg.Node, test func(*pg.Node) bool) bool {
	if node == nil {
		return false
	}
	if test(node) {
		return true
	}
	in := func(operands ...*pg.Node) bool { return anyNodeIn(operands, test) }
	switch n := node.Node.(type) {
	case *pg.Node_ResTarget:
		return in(n.ResTarget.Val)
	case *pg.Node_SortBy:
		return in(n.SortBy.Node)
	case *pg.Node_List:
		return in(n.List.Items...)
	case *pg.Node_AExpr:
		return in(n.AExpr.Lexpr, n.AExpr.Rexpr)
	case *pg.Node_BoolExpr:
		return in(n.BoolExpr.Args...)
	case *pg.Node_FuncCall:
		return in(n.FuncCall.Args...)
	case *pg.Node_NamedArgExpr:
		return in(n.NamedArgExpr.Arg)
	case *pg.Node_TypeCast:
		return in(n.TypeCast.Arg)
	case *pg.Node_CollateClause:
		return in(n.CollateClause.Arg)
	case *pg.Node_NullTest:
		return in(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		return in(n.BooleanTest.Arg)
	case *pg.Node_CaseExpr:
		return in(n.CaseExpr.Arg, n.CaseExpr.Defresult) || in(n.CaseExpr.Args...)
	case *pg.Node_CaseWhen:
		return in(n.CaseWhen.Expr, n.CaseWhen.Result)
	case *pg.Node_CoalesceExpr:
		return in(n.CoalesceExpr.Args...)
	case *pg.Node_MinMaxExpr:
		return in(n.MinMaxExpr.Args...)
	case *pg.Node_RowExpr:
		return in(n.RowExpr.Args...)
	case *pg.Node_AArrayExpr:
		return in(n.AArrayExpr.Elements...)
	case *pg.Node_AIndirection:
		return in(n.AIndirection.Arg)
	case *pg.Node_SubLink:
		return in(n.SubLink.Testexpr)
	}
	return false
}

func anyNodeIn(nodes []*pg.Node, test func(*pg.Node) bool) bool {
	return slices.ContainsFunc(nodes, func(node *pg.Node) bool { return anyNode(node, test) })
}

// nodesIn lists the nodes of an expression for which a test holds.
func nodesIn(node *pg.Node, test func(*pg.Node) bool) (found []*pg.Node) {
	anyNode(node, func(node *pg.Node) bool {
		if test(node) {
			found = append(found, node)
		}
		return false
	})
	return found
}
