package builtin_test

import (
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestReadingAndTakingApartJSONAllocatesNothing(t *testing.T) {
	const rows = 100
	document := []byte(`{"user": {"name": "p\u00e4y", "id": 12.50}, "b": [1e2, null], "a": true}`)
	for _, kind := range []types.Kind{types.JSON, types.JSONB} {
		user := expr.NewCall("->", kind.Type(), expr.NewColumn(0, kind.Type()), expr.NewConst(train.Text("user")))
		program, err := eval.Compile([]*expr.Expr{expr.NewCall("->>", types.Text.Type(), user, expr.NewConst(train.Text("name")))}, &eval.Env{})
		if err != nil {
			t.Fatal(err)
		}
		in, parse := train.New([]types.Type{kind.Type()}), codec.TextParser(kind.Type(), nil)
		allocations := testing.AllocsPerRun(5, func() {
			for in.Reset(); in.Len < rows; in.Len++ {
				if err := parse(in.Columns[0], document); err != nil {
					t.Fatal(err)
				}
			}
			if out, _ := program.Run(in); string(out[0].Text(rows-1)) != "päy" {
				t.Fatalf("got %s", out[0].Text(rows-1))
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations for %d rows", kind, allocations, rows)
		}
	}
}
