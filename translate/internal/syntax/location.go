package syntax

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/translate/internal/diag"
)

// Location is where the text of an expression begins.
func Location(node *pg.Node) int32 {
	switch n := node.GetNode().(type) {
	case nil:
		return diag.Nowhere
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
		return Location(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		return Location(n.BooleanTest.Arg)
	case *pg.Node_SubLink:
		return leftmost(n.SubLink.Testexpr, n.SubLink.Location)
	case *pg.Node_AIndirection:
		return Location(n.AIndirection.Arg)
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	}
	if located, ok := inner(node).(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return diag.Nowhere
}

// inner unwraps a node of any type.
func inner(node *pg.Node) any {
	message := node.ProtoReflect()
	return message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
}

func leftmost(first *pg.Node, location int32) int32 { return earlier(Location(first), location) }

func earlier(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}
