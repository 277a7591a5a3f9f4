package syntax_test

import (
	"fmt"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/syntax"
)

func TestOutputName(t *testing.T) {
	for sql, want := range map[string]string{
		"a.b": "b", "lower(a)": "lower", "a + 1": "?column?", "a::int": "a", "1::text": "text",
		"CASE WHEN a THEN 1 END": "case", "CASE WHEN a THEN 1 ELSE b END": "b", "(a).f": "f", "current_role": "current_role",
	} {
		if got := syntax.OutputName(fixture.Expression(t, sql), nil); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestType(t *testing.T) {
	for name, want := range map[string]string{
		"int": "integer", "varchar(3)[]": "character varying(3)[]", "numeric(5)": "numeric(5,0)",
		"varchar(0)": "length for type character varying must be between 1 and 10485760",
		"money":      "type money is not supported", "nosuch": `type "nosuch" does not exist`,
	} {
		typ, err := syntax.Type(fixture.Expression(t, "NULL::"+name).GetTypeCast().TypeName)
		got := typ.String()
		if err != nil {
			got = sqlerr.From(err).Message
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestLocationIsThatOfTheLeftmostOperand(t *testing.T) {
	if got := syntax.Location(fixture.Query(t, "SELECT a + b IS NULL").Select.TargetList[0].GetResTarget().Val); got != 7 {
		t.Errorf("got %d", got)
	}
}

func TestIsRecursive(t *testing.T) {
	for body, want := range map[string]string{
		"SELECT 1":                                           "false",
		"SELECT 1 UNION SELECT n FROM q":                     "true",
		"SELECT n FROM q UNION SELECT 1":                     `recursive reference to query "q" must not appear within its non-recursive term`,
		"SELECT 1 UNION SELECT 1 FROM q, q AS again":         `recursive reference to query "q" must not appear more than once`,
		"SELECT 1 UNION SELECT 1 FROM t LEFT JOIN q ON true": `recursive reference to query "q" must not appear within an outer join`,
	} {
		f, with := fixture.New(t, fixture.Once), fixture.Query(t, "WITH RECURSIVE q AS ("+body+") SELECT 1").Select.WithClause
		f.Want(body, fmt.Sprint(syntax.IsRecursive(with.Ctes[0].GetCommonTableExpr(), nil, f.Report)), want)
	}
}
