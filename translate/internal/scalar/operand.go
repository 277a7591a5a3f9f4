package scalar

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
)

// Operand is an expression and its location in the text. Its type may still be Unknown, as that of a
// quoted literal is until its context gives it one.
type Operand struct {
	*expr.Expr
	Location int32
}

// At makes an operand of an expression that stands at a location.
func At(e *expr.Expr, location int32) Operand { return Operand{e, location} }

// Synthetic makes an operand of an expression that is not in the text.
func Synthetic(e *expr.Expr) Operand { return Operand{e, diag.Nowhere} }

// TypesOf lists the types of some operands.
func TypesOf(operands []Operand) []types.Type {
	return lists.Map(operands, func(o Operand) types.Type { return o.Type })
}

// Output is an item of a select list.
type Output struct {
	Name string
	Operand
}

// Operands lists the values of some outputs.
func Operands(outputs []Output) []Operand {
	return lists.Map(outputs, func(o Output) Operand { return o.Operand })
}
