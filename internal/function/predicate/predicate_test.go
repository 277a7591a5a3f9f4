package predicate

import (
	"fmt"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestDemands(t *testing.T) {
	integer := types.Int8.Type()
	a, b := expr.NewColumn(0, integer), expr.NewColumn(1, integer)
	equals := func(e *expr.Expr, n int64) *expr.Expr {
		return expr.NewCall("=", types.Bool.Type(), e, expr.NewConst(train.Value{Type: integer, Int: n}))
	}
	mayFail := equals(expr.NewCall("/", integer, a, b), 1)
	for name, c := range map[string]struct {
		predicate *expr.Expr
		want      string
	}{
		"both of an AND":               {expr.NewTest(expr.And, equals(a, 1), equals(b, 2)), "$0: 1 $1: 2 "},
		"an OR on one column":          {expr.NewTest(expr.Or, equals(a, 1), equals(a, 2)), "$0: 1 2 "},
		"an OR on two columns":         {expr.NewTest(expr.Or, equals(a, 1), equals(b, 2)), ""},
		"NULL reaches a later failure": {expr.NewTest(expr.And, equals(a, 1), mayFail), "$0: 1 NULL "},
		"a failure comes first":        {expr.NewTest(expr.And, mayFail, equals(a, 1)), ""},
	} {
		var got string
		for _, demand := range Demands(c.predicate) {
			got += fmt.Sprintf("$%d: ", demand.Column)
			for _, value := range demand.Values {
				if value.Null {
					got += "NULL "
				} else {
					got += fmt.Sprint(value.Int, " ")
				}
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
