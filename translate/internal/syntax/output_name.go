package syntax

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// OutputName is what PostgreSQL calls a column that has no alias. subqueries has the names of the
// subqueries that have been translated, since those depend on what * stands for.
func OutputName(node *pg.Node, subqueries map[*pg.SubLink]string) string {
	name, _ := outputName(node, subqueries)
	return name
}

// outputName also says whether the name is firm. One that is not gives way to that of a cast or a CASE around it.
func outputName(node *pg.Node, subqueries map[*pg.SubLink]string) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		if IsStar(n.ColumnRef) {
			return LastWord(n.ColumnRef.Fields[:max(len(n.ColumnRef.Fields)-1, 1)]), true
		}
		return LastWord(n.ColumnRef.Fields), true
	case *pg.Node_FuncCall:
		return LastWord(n.FuncCall.Funcname), true
	case *pg.Node_TypeCast:
		if name, firm = outputName(n.TypeCast.Arg, subqueries); firm {
			return name, true
		}
		return LastWord(n.TypeCast.TypeName.Names), false
	case *pg.Node_CollateClause:
		return outputName(n.CollateClause.Arg, subqueries)
	case *pg.Node_CaseExpr:
		if name, firm = outputName(n.CaseExpr.Defresult, subqueries); firm {
			return name, true
		}
		return "case", false
	case *pg.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if field := step.GetString_(); field != nil {
				return field.Sval, true
			}
		}
		return outputName(n.AIndirection.Arg, subqueries)
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		return MinMaxName(n.MinMaxExpr), true
	case *pg.Node_SqlvalueFunction:
		return valueFunctions[n.SqlvalueFunction.Op].keyword, true
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_SubLink:
		name, firm = subqueries[n.SubLink]
		if firm {
			return name, true
		}
	}
	return "?column?", false
}

// MinMaxName gives greatest or least.
func MinMaxName(e *pg.MinMaxExpr) string {
	if e.Op == pg.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}

// valueFunctions are the functions that are written without parentheses.
var valueFunctions = map[pg.SQLValueFunctionOp]struct{ keyword, function string }{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"current_date", "current_date"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"current_timestamp", "current_timestamp"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"current_timestamp", "current_timestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"localtimestamp", "localtimestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"localtimestamp", "localtimestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"localtime", "localtime"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"localtime", "localtime"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {"current_role", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {"current_user", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_USER:                {"user", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_SESSION_USER:        {"session_user", "session_user"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {"current_catalog", "current_database"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {"current_schema", "current_schema"},
}

// ValueFunctionName gives the built-in function that a keyword such as CURRENT_DATE calls, or "" if there is none.
func ValueFunctionName(f *pg.SQLValueFunction) string { return valueFunctions[f.Op].function }
