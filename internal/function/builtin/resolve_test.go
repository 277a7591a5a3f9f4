package builtin_test

import (
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

func TestResolutionErrorsNameTheCall(t *testing.T) {
	for _, c := range []struct{ name, args, want string }{
		{"+", "int4 text", "operator does not exist: integer + text"},
		{"-", "bool", "operator does not exist: - boolean"},
		{"+", "unknown unknown", "operator is not unique: unknown + unknown"},
		{"nothing", "int4 unknown", "function nothing(integer, unknown) does not exist"},
		{"to_hex", "int2", "function to_hex(smallint) is not unique"},
		{"least", "int4 text", "LEAST types integer and text cannot be matched"},
	} {
		if _, err := resolveEither(c.name, namedTypes(strings.Fields(c.args))); err == nil || err.Error() != c.want {
			t.Errorf("%s(%s): got %v, want %s", c.name, c.args, err, c.want)
		}
	}
}

func TestCommonType(t *testing.T) {
	for list, want := range map[string]string{
		"unknown unknown": "text", "int2 unknown int8": "int8", "numeric float4": "float4", "float8 int4": "float8",
		"varchar text": "varchar", "varchar(2) varchar(2)": "varchar(2)", "numeric(4,2) unknown": "numeric", "date timestamp": "timestamp",
	} {
		got, err := builtin.CommonType("CASE", namedTypes(strings.Fields(list)))
		if err != nil || got != namedTypes([]string{want})[0] {
			t.Errorf("%s: got %v, %v, want %s", list, got, err, want)
		}
	}
}

func TestWeakestContextOfCasts(t *testing.T) {
	const never = builtin.Explicit + 1
	for pair, weakest := range map[string]builtin.Coercion{
		"int4 numeric": builtin.Implicit, "numeric float4": builtin.Implicit, "varchar text": builtin.Implicit,
		"int8 int4": builtin.Assignment, "float8 numeric": builtin.Assignment, "bool text": builtin.Assignment,
		"text int4": builtin.Explicit, "int4 bool": builtin.Explicit, "int8 bool": never, "date int4": never,
	} {
		ends := namedTypes(strings.Fields(pair))
		for context := range never {
			if got := builtin.CanCast(ends[0], ends[1], context); got != (context >= weakest) {
				t.Errorf("%s in context %d: got %t", pair, context, got)
			}
		}
	}
}

func TestWhatAnExpressionDependsOn(t *testing.T) {
	text := types.Text.Type()
	for _, c := range []struct {
		e          *expr.Expr
		volatility builtin.Volatility
		session    string
	}{
		{expr.NewCall("concat", text, expr.NewColumn(0, types.Date.Type())), builtin.Immutable, ""},
		{expr.NewCall("concat", text, expr.NewColumn(0, types.Timestamptz.Type())), builtin.Stable, ""},
		{expr.NewCall("lower", text, expr.NewCall("version", text)), builtin.Stable, "version"},
		{expr.NewTest(expr.IsNull, expr.NewCall("random", types.Float8.Type())), builtin.Volatile, ""},
	} {
		if name, _ := builtin.NeedsSession(c.e); name != c.session || builtin.VolatilityOf(c.e) != c.volatility {
			t.Errorf("%+v: needs %q and has volatility %d", c.e, name, builtin.VolatilityOf(c.e))
		}
	}
}
