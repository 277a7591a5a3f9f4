package typing

import (
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// Spread replaces the last argument of a call, the array after VARIADIC, by its elements, whose number must
// be known. isNull says that the array is NULL and makes the result NULL, as it does for all but format().
func (t *Typer) Spread(name string, args []scalar.Operand, location int32) (_ []scalar.Operand, isNull bool) {
	others, list := args[:len(args)-1], args[len(args)-1]
	elements, isConstant := t.ConstantElements(list.Expr), list.Op == expr.Const
	if list.Op == expr.Call && list.Name == expr.ArrayName {
		elements = list.Args
	}
	switch {
	case !builtin.IsVariadic(name, len(args)):
		t.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "function %s takes no VARIADIC argument in this place", name).At(location))
	case !list.Type.IsArray() && list.Type.Kind != types.Unknown:
		t.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "VARIADIC argument must be an array").At(list.Location))
	case len(elements) == 0 && !isConstant || !list.Type.IsArray():
		t.report.Fail(sqlerr.Unsupported("VARIADIC with anything but ARRAY[…] or a constant array").At(list.Location))
	case isConstant && list.Value.Null && name != "format":
		return append(others, scalar.Synthetic(scalar.Null(list.Type.Element()))), true
	case len(elements) == 0 && strings.HasPrefix(name, "concat"): // which needs an argument, and leaves out NULLs
		return append(others, scalar.Synthetic(scalar.Null(types.Text.Type()))), false
	case len(elements) == 0 && strings.Contains(name, "extract_path"):
		t.report.Fail(sqlerr.Unsupported("an empty path after VARIADIC").At(list.Location))
	default:
		return append(others, lists.Map(elements, func(e *expr.Expr) scalar.Operand { return scalar.At(e, list.Location) })...), false
	}
	return args, false
}
