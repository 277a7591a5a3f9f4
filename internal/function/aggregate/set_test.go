package aggregate

import (
	"slices"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

func TestResolve(t *testing.T) {
	tests := []struct {
		name   string
		given  []types.Type
		args   []types.Type
		result types.Type
		code   sqlerr.Code
	}{
		{name: "count", result: types.Int8.Type()},
		{"count", []types.Type{types.Unknown.Type()}, []types.Type{types.Text.Type()}, types.Int8.Type(), ""},
		{"max", []types.Type{types.VarcharOf(3)}, []types.Type{types.Text.Type()}, types.Text.Type(), ""},
		{"max", []types.Type{types.Unknown.Type()}, []types.Type{types.Text.Type()}, types.Text.Type(), ""},
		{"sum", []types.Type{types.NumericOf(5, 2)}, []types.Type{types.Numeric.Type()}, types.Numeric.Type(), ""},
		{"last", []types.Type{types.VarcharOf(3)}, []types.Type{types.VarcharOf(3)}, types.VarcharOf(3), ""},
		{"interpolate", []types.Type{types.Int4.Type()}, []types.Type{types.Float8.Type()}, types.Float8.Type(), ""},
		{name: "sum", given: []types.Type{types.Unknown.Type()}, code: sqlerr.AmbiguousFunction},
		{name: "sum", given: []types.Type{types.Text.Type()}, code: sqlerr.UndefinedFunction},
		{name: "min", given: []types.Type{types.Bool.Type()}, code: sqlerr.UndefinedFunction},
		{name: "sum", code: sqlerr.UndefinedFunction},
	}
	for _, test := range tests {
		got, err := Resolve(test.name, test.given)
		if test.code != "" && !sqlerr.Is(err, test.code) || !slices.Equal(got.Args, test.args) || got.Result != test.result {
			t.Errorf("%s%v = %v, %v", test.name, test.given, got, err)
		}
	}
}
