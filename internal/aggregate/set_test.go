package aggregate

import (
	"slices"
	"testing"

	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

func TestResolve(t *testing.T) {
	tests := []struct {
		name   string
		given  []types.Type
		args   []types.Kind
		result types.Type
		code   sqlerr.Code
	}{
		{name: "count", result: types.Int8.Type()},
		{"count", []types.Type{types.Unknown.Type()}, []types.Kind{types.Text}, types.Int8.Type(), ""},
		{"max", []types.Type{types.VarcharOf(3)}, []types.Kind{types.Text}, types.Text.Type(), ""},
		{"max", []types.Type{types.Unknown.Type()}, []types.Kind{types.Text}, types.Text.Type(), ""},
		{"sum", []types.Type{types.NumericOf(5, 2)}, []types.Kind{types.Numeric}, types.Numeric.Type(), ""},
		{"last", []types.Type{types.VarcharOf(3)}, []types.Kind{types.Varchar}, types.VarcharOf(3), ""},
		{"interpolate", []types.Type{types.Int4.Type()}, []types.Kind{types.Float8}, types.Float8.Type(), ""},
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

func TestSingleValue(t *testing.T) {
	text := types.Text.Type()
	set, err := New([]graph.AggregateCall{{Name: "single_value", Args: []int{0}, Filter: graph.None}}, []types.Type{text})
	if err != nil {
		t.Fatal(err)
	}
	input := train.New([]types.Type{text})
	input.AppendValues(train.Text("only"))
	input.AppendValues(train.Null(text))
	none, one, merged, two := set.Alloc(), set.Alloc(), set.Alloc(), set.Alloc()
	set.Add(input, []int32{0, 1, 1}, []int32{one, two, two})
	set.Merge(merged, one)
	set.Merge(merged, none)
	out := train.NewVector(text)
	failures := set.Results([]int32{none, one, merged, two}, []*train.Vector{out})
	if !out.IsNull(0) || string(out.Text(1)) != "only" || string(out.Text(2)) != "only" {
		t.Errorf("got %v, %v and %v", out.Value(0), out.Value(1), out.Value(2))
	}
	if len(failures) != 1 || failures[0].Row != 3 || !sqlerr.Is(failures[0].Err, sqlerr.CardinalityViolation) {
		t.Errorf("two NULL rows gave the failures %v", failures)
	}
}
