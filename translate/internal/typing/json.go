package typing

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// JSONRow makes a json object of the fields of a row. It is NULL unless exists is true.
func (t *Typer) JSONRow(fields []scalar.Output, exists *expr.Expr) *expr.Expr {
	// The first argument says whether each field gets a line of its own, and is NULL if there is no row.
	args := []*expr.Expr{expr.NewCase(exists, scalar.Bool(false), scalar.Null(types.Bool.Type()))}
	for _, f := range fields {
		args = append(args, expr.NewConst(train.Text(f.Name)), t.Typed(t.NotRecord(f.Operand)))
	}
	return expr.NewCall(expr.JSONRowName, types.JSON.Type(), args...)
}

// IsJSONRow reports whether JSONRow has made an expression.
func IsJSONRow(e *expr.Expr) bool { return e.Op == expr.Call && e.Name == expr.JSONRowName }

// RowToJSON is row_to_json. Its row is json already, so it only sets whether each field gets a line.
func (t *Typer) RowToJSON(args []scalar.Operand, location int32) *expr.Expr {
	if len(args) == 0 || len(args) > 2 || !IsJSONRow(args[0].Expr) {
		return t.Function("row_to_json", location, args...) // for its error
	}
	row := args[0].Expr
	if len(args) == 1 {
		return row
	}
	pretty := expr.NewCase(scalar.Not(row.Args[0]), t.Require(args[1], types.Bool, "row_to_json"), scalar.Null(types.Bool.Type()))
	return expr.NewCall(row.Name, row.Type, append([]*expr.Expr{pretty}, row.Args[1:]...)...)
}
