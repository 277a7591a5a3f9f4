package eval

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Kernels have loops of their own for constant arguments, which must give what columns of them do.
func TestConstantArgumentsGiveWhatColumnsDo(t *testing.T) {
	zone, err := datetime.LoadZone("Australia/Lord_Howe")
	if err != nil {
		t.Fatal(err)
	}
	g := generator{rand.New(rand.NewPCG(1, 2))}
	path := func() train.Value {
		var s strings.Builder
		for range g.IntN(pick(g, 3, 8, 80)) {
			s.WriteString(pick(g, "/", ".", "a", "é", "abcdefgh"))
		}
		return train.Text(s.String())
	}
	number := func() train.Value {
		d := decimal.New(pick[int64](g, 0, 1, -1, 10, 100, 1<<62, -1<<62, -1<<63), pick(g, 0, 0, 1, 2, 20))
		return train.Value{Type: types.Numeric.Type(), Decimal: pick(g, d, d, d, d, decimal.NaN(), decimal.Inf(-1))}
	}
	clockChange := 84*datetime.Day + 15*datetime.Hour
	instant := func(kind types.Kind) func() train.Value {
		return func() train.Value {
			at := pick(g, 0, clockChange) + (g.Int64N(6)-3)*pick(g, 1, datetime.Second/2, datetime.Hour/3)
			return train.Int(kind, pick(g, at, at, at, at, datetime.Infinity))
		}
	}
	among := func(texts ...string) func() train.Value {
		return func() train.Value { return train.Text(pick(g, texts...)) }
	}
	template := among("YYYY-MM-DD", "HH24 OF", "MI", "SS", "US", "")
	for _, c := range []struct {
		names []string
		args  []func() train.Value
	}{
		{[]string{"split_part"}, []func() train.Value{path, among("/", "/", "a", "é", ""), func() train.Value { return train.Int(types.Int4, g.Int64N(16)-2) }}},
		{[]string{"=", "<>"}, []func() train.Value{path, path}},
		{[]string{"=", "<", ">=", "+", "-", "*"}, []func() train.Value{number, number}},
		{[]string{"to_char"}, []func() train.Value{instant(types.Timestamp), template}},
		{[]string{"to_char"}, []func() train.Value{instant(types.Timestamptz), template}},
	} {
		for range 400 {
			var values []train.Value
			var columns, mixed []*expr.Expr
			in := &train.Train{}
			for i, draw := range c.args {
				value := draw()
				values, in.Columns = append(values, value), append(in.Columns, train.NewVector(value.Type))
				columns, mixed = append(columns, expr.NewColumn(i, value.Type)), append(mixed, expr.NewConst(value))
			}
			for range pick(g, 2, 2, 3, 70) {
				values[0] = pick(g, c.args[0](), c.args[0](), values[0], train.Null(values[0].Type))
				in.AppendValues(values...)
			}
			mixed[0] = columns[0]
			name, env := pick(g, c.names...), &Env{Zone: zone}
			got, want := outcomes(mustCompile(t, env, call(name, mixed...)), in), outcomes(mustCompile(t, env, call(name, columns...)), in)
			if !slices.Equal(got, want) {
				t.Fatalf("%s:\n got %q\nwant %q", sql(call(name, mixed...)), got, want)
			}
		}
	}
}
