package fromclause_test

import (
	"strings"
	"testing"

	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/scope"
)

func TestNamesAndBoxes(t *testing.T) {
	for from, want := range map[string]string{
		"s AS a(t)":                           "t k v: Scan",
		"before":                              "k: Scan",
		"s JOIN t USING (k)":                  "k ts v name: Scan Scan Join",
		"s NATURAL JOIN r":                    "ts k v w: Scan Scan Join",
		"t, generate_series(1, k) AS n":       "k name n: Scan Series",
		"s, LATERAL (SELECT v + 1 AS u) AS l": "ts k v u: Scan",
		"unnest(ARRAY[1], ARRAY[2]) WITH ORDINALITY AS u(a, b)": "a b ordinality: Values Series",
		"hop(s, ts, '1s', '2s')":                                "ts k v window_start window_end: Scan Label",
		"above(above(s), least_v => 5)":                         "v: Scan Filter Filter",

		"s, (SELECT v) AS l":            `column "v" does not exist`,
		"s JOIN t USING (v)":            `column "v" specified in USING clause does not exist in right table`,
		"above(t)":                      `the argument for port "rows" of superbox "above" has no column "v"`,
		"tumble(s, v, 10)":              `column "v" is not a time column`,
		"t LOOKUP JOIN s USING (k)":     "LOOKUP JOIN needs a stream on its left, and a table or a materialized view on its right",
		"s TABLESAMPLE BERNOULLI (101)": "sample percentage must be between 0 and 100",
	} {
		f, query := fixture.New(t, fixture.Continuous), fixture.Query(t, "SELECT FROM "+from)
		source := f.Queries.From().From(query.Select.FromClause, fromclause.Context{Text: f.Library.Statement(query)})
		names := lists.Map(source.Names.Fields.Visible(), func(f scope.Field) string { return f.Name })
		f.Want(from, strings.Join(names, " ")+": "+fixture.Boxes(f.Joins.Close(source.Set)), want)
	}
}
