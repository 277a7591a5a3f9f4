package routine_test

import (
	"fmt"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fixture"
)

func TestCallsAreInlined(t *testing.T) {
	for sql, want := range map[string]string{
		"scale(v, 3)":            "v * 3 + v",
		"scale(v)":               "v * 2 + v",
		"scale(by => k, x => v)": "v * k + v",
		"scale(by => 1)":         "function scale(integer) does not exist",
		"scale(x => 1, 2)":       "positional argument cannot follow named argument",
	} {
		f := fixture.New(t, fixture.Once)
		f.Scan("s")
		f.Want(sql, f.Format(f.Expr(sql)), want)
	}
}

func TestAVolatileArgumentIsEvaluatedOnce(t *testing.T) {
	f, calls := fixture.New(t, fixture.Once), 0
	f.Expr("scale((random() * 10)::int)").Any(func(node *expr.Expr) bool {
		if node.Name == "random" {
			calls++
		}
		return false
	})
	f.Want("calls of random()", fmt.Sprint(calls), "1")
}

func TestAnAggregateBecomesAFold(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	chosen, ok := f.Routines.ResolveAggregate(f.Binder(), fixture.Expression(t, "total(v)").GetFuncCall(), []types.Type{types.Int4.Type()})
	if !ok || chosen.Fold.Initial.Int != 10 || !chosen.Fold.Strict || chosen.Result.Kind != types.Int4 {
		t.Errorf("got %+v, %v", chosen.Fold, f.Report.Err())
	}
}

func TestDefine(t *testing.T) {
	for sql, want := range map[string]string{
		"FUNCTION f(a varchar(3)) RETURNS text LANGUAGE sql AS 'SELECT $1'": "f(character varying) text",
		"FUNCTION f() RETURNS date RETURN 1":                                "return type mismatch in function declared to return date",
		"FUNCTION f() RETURNS int RETURN (SELECT 1)":                        "a subquery in a function is not supported",
		"AGGREGATE a(int) (sfunc = scale, stype = int)":                     "a(integer) integer",
		"AGGREGATE a(int) (stype = int)":                                    "aggregate sfunc must be specified",
	} {
		statements, err := sqlfront.Parse("CREATE " + sql)
		if err != nil {
			t.Fatal(err)
		}
		f := fixture.New(t, fixture.Once)
		defined := f.Routines.Define(f.Binder(), statements[0].(*sqlfront.CreateBlock))
		f.Want(sql, defined.Signature()+" "+defined.Result.String(), want)
	}
}
