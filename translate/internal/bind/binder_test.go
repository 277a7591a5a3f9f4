package bind_test

import (
	"fmt"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

func TestExpressions(t *testing.T) {
	for sql, want := range map[string]string{
		"v BETWEEN 1 AND k":            "v >= 1 AND v <= k",
		"v NOT IN (1, 2, k)":           "NOT (v IN (1, 2) OR v = k)",
		"v = ANY (ARRAY[1, 2])":        "v IN (1, 2)",
		"(k, v) = (1, 2)":              "k = 1 AND v = 2",
		"nullif(v, 0)":                 "CASE WHEN v = 0 THEN NULL ELSE v END",
		"(s).v":                        "v",
		"make_interval(days => v)":     "make_interval(0, 0, 0, v, 0, 0, 0)",
		"concat(VARIADIC ARRAY[k, v])": "concat(k, v)",

		"v AND true":            "argument of AND must be type boolean, not type integer",
		"sum(v)":                "aggregate functions are not allowed in a test",
		"rank() OVER ()":        "window functions are not allowed in a test",
		"generate_series(1, 2)": "set-returning functions are not allowed in a test",
		"lower(DISTINCT 'a')":   "DISTINCT specified, but lower is not an aggregate function",
		"v[1]":                  "cannot subscript type integer because it does not support subscripting",
		"other.lower('a')":      `schema "other" does not exist`,
	} {
		f := fixture.New(t, fixture.Once)
		f.Scan("s")
		f.Want(sql, f.Format(f.Expr(sql)), want)
	}
}

func TestAnIntegerLiteralGetsTheSmallestTypeThatHoldsIt(t *testing.T) {
	for sql, want := range map[string]string{"-2147483648": "integer", "2147483648": "bigint", "9223372036854775808": "numeric"} {
		f := fixture.New(t, fixture.Once)
		f.Want(sql, f.Expr(sql).Type.String(), want)
	}
}

// conjuncts records what the Binder says of each subquery.
type conjuncts []bool

func (c *conjuncts) Subquery(_ bind.Binder, _ *pg.SubLink, isConjunct bool) (*expr.Expr, string) {
	*c = append(*c, isConjunct)
	return scalar.Bool(true), "named"
}

func TestSubqueriesAreHandedOn(t *testing.T) {
	f, seen := fixture.New(t, fixture.Once), &conjuncts{}
	b := f.Binder().Open(f.Library.Statement(nil), nil, seen).In("WHERE", bind.AllowSubqueries)
	b.Conditions(fixture.Expression(t, "1 IN (SELECT 1) AND NOT 2 IN (SELECT 2)"), "WHERE")
	f.Want("whole terms", fmt.Sprint(*seen), "[true false]")
	f.Want("output name", b.SelectList(fixture.Query(t, "SELECT (SELECT 1)::int").Select.TargetList, scope.Names{})[0].Name, "named")
}
