package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

// A record is packed as an array is. Only the planner knows the types of its fields.
func recordFunctions() []function {
	return []function{
		def(expr.RowName, types.Record, kernel(packRecord), AnyKind).variadic().nonStrict(),
		def(expr.FieldName, AnyKind, kernel(subscript), types.Record, types.Int4),
	}
}

func packRecord(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		for _, arg := range c.args {
			dst = array.Append(dst, arg.Vector, row&arg.Mask())
		}
		return dst, nil
	})
}
