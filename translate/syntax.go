package translate

import (
	"strings"

	"aurora-sql/internal/base/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// What can be told from the syntax tree alone.

func stringsOf(nodes []*pg.Node) []string {
	return mapped(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

// builtinName is the name of a function or operator, all of which are in a system schema.
func (t *translator) builtinName(nodes []*pg.Node, location int32) string {
	words, schema := stringsOf(nodes), "pg_catalog"
	if strings.HasPrefix(lastOf(words), "_pg_") {
		schema = "information_schema"
	}
	if len(words) > 2 || len(words) == 2 && words[0] != schema {
		t.fail(sqlerr.New(sqlerr.UndefinedFunction, "function or operator %s does not exist", strings.Join(words, ".")).At(location))
	}
	return words[len(words)-1]
}

// bareName gives the name in a reference to a column that has no qualifier, or "".
func bareName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

// locationOf is where the text of an expression begins.
func locationOf(node *pg.Node) int32 {
	switch n := node.GetNode().(type) {
	case nil:
		return nowhere
	case *pg.Node_AExpr:
		return leftmost(n.AExpr.Lexpr, n.AExpr.Location)
	case *pg.Node_BoolExpr:
		return leftmost(n.BoolExpr.Args[0], n.BoolExpr.Location)
	case *pg.Node_TypeCast:
		if literal := n.TypeCast.Arg.GetAConst(); literal.GetSval() != nil {
			return literal.Location // PostgreSQL makes one constant of the two
		}
		return earlier(leftmost(n.TypeCast.Arg, n.TypeCast.Location), n.TypeCast.TypeName.Location)
	case *pg.Node_NullTest:
		return locationOf(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		return locationOf(n.BooleanTest.Arg)
	case *pg.Node_SubLink:
		return leftmost(n.SubLink.Testexpr, n.SubLink.Location)
	case *pg.Node_AIndirection:
		return locationOf(n.AIndirection.Arg)
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	}
	if located, ok := inner(node).(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return nowhere
}

// inner unwraps a node of any type.
func inner(node *pg.Node) any {
	message := node.ProtoReflect()
	return message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
}

func leftmost(first *pg.Node, location int32) int32 { return earlier(locationOf(first), location) }

func earlier(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

const anonymous = "?column?"

// OutputName is what an expression that has no alias is called, unless a subquery decides that.
func OutputName(node *pg.Node) string {
	name, _ := (&translator{}).outputName(node)
	return name
}

// outputName is what PostgreSQL calls a column that has no alias. A name that is not firm gives way
// to that of a cast or a CASE around it.
func (t *translator) outputName(node *pg.Node) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return lastOf(stringsOf(n.ColumnRef.Fields)), true
	case *pg.Node_FuncCall:
		return lastOf(stringsOf(n.FuncCall.Funcname)), true
	case *pg.Node_TypeCast:
		if name, firm = t.outputName(n.TypeCast.Arg); firm {
			return name, true
		}
		return lastOf(stringsOf(n.TypeCast.TypeName.Names)), false
	case *pg.Node_CollateClause:
		return t.outputName(n.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		if name, firm = t.outputName(n.CaseExpr.Defresult); firm {
			return name, true
		}
		return "case", false
	case *pg.Node_AIndirection:
		if field := n.AIndirection.Indirection[0].GetString_(); field != nil {
			return field.Sval, true
		}
		return t.outputName(n.AIndirection.Arg)
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		return extremeName(n.MinMaxExpr), true
	case *pg.Node_SqlvalueFunction:
		return valueFunctions[n.SqlvalueFunction.Op].keyword, true
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_SubLink:
		name, firm = t.subqueryNames[n.SubLink]
		if firm {
			return name, true
		}
	}
	return anonymous, false
}

func lastOf(words []string) string { return words[len(words)-1] }
