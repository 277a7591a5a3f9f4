package selectstmt_test

import (
	"testing"

	"aurora-sql/translate/internal/fixture"
)

func TestClausesBecomeBoxesInTheOrderOfEvaluation(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT DISTINCT rank() OVER (ORDER BY sum(v)) FROM s WHERE v > 0 GROUP BY k HAVING k > 0 ORDER BY 1 LIMIT 2": "Scan Filter Aggregate Filter Over Aggregate Sort Limit",
		"SELECT name FROM t GROUP BY k":                 "Scan Aggregate",
		"SELECT FROM s GROUP BY CUBE (k, v)":            "Scan Aggregate Aggregate Aggregate Aggregate Union",
		"SELECT FROM s GROUP BY DISTINCT ROLLUP (k), k": "Scan Aggregate",
		"SELECT k FROM s EXCEPT SELECT k FROM t":        "Scan Scan Union Aggregate Filter",
		"WITH q AS (TABLE t) TABLE q UNION ALL TABLE q": "Scan Union",

		"SELECT v FROM s GROUP BY k":              `column "s.v" must appear in the GROUP BY clause or be used in an aggregate function`,
		"SELECT sum(v) FROM s GROUP BY 1":         "aggregate functions are not allowed in GROUP BY",
		"SELECT k AS a, v AS a FROM s ORDER BY a": `ORDER BY "a" is ambiguous`,
		"SELECT DISTINCT k FROM s ORDER BY v":     "for SELECT DISTINCT, ORDER BY expressions must appear in select list",
		"VALUES (1), (1, 2)":                      "VALUES lists must all be the same length",
		"SELECT 1 IN (SELECT 1, 2)":               "subquery has too many columns",
		"SELECT k, keep_time() FROM s":            "keep_time() is not allowed here",
	} {
		f := fixture.New(t, fixture.Once)
		f.Want(sql, fixture.Boxes(f.Select(sql)), want)
	}
}

func TestKeepTimePassesOnAHiddenTimeColumn(t *testing.T) {
	const window = " FROM s) SELECT count(*) FROM q WINDOW TUMBLE (SIZE '1s')"
	for list, want := range map[string]string{"k": "WINDOW TUMBLE needs an input with a time column", "k, keep_time()": "Scan TimeWindow"} {
		f := fixture.New(t, fixture.Continuous)
		f.Want(list, fixture.Boxes(f.Select("WITH q AS (SELECT "+list+window)), want)
	}
}
