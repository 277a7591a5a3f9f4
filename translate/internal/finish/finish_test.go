package finish_test

import (
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/finish"
	"aurora-sql/translate/internal/fixture"
)

func graphOf(f *fixture.Translation, sql string) *graph.Graph {
	out := f.Select(sql)
	return graph.New(f.Build.Add(&graph.Output{}, out.IDs, nil, out).Box())
}

func TestWhatCannotBeKeptCurrent(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT k FROM s WHERE ts > now()":                    "",
		"SELECT random() FROM s":                              "",
		"SELECT now() FROM s":                                 "this use of the present time cannot be kept current",
		"SELECT random() FROM t":                              "the time of a commit, or random(), over rows that can be taken back is not supported",
		"SELECT FROM (TABLE s LIMIT 1) AS q WHERE ts > now()": "a comparison with now() after a LIMIT that ends a continuous query is not supported",
	} {
		f := fixture.New(t, fixture.Changes)
		g := graphOf(f, sql)
		finish.CheckClock(g, f.Clock, f.Report)
		f.Report.Check(finish.CheckRetractions(g, false), diag.Nowhere)
		f.Want(sql, "", want)
	}
}

func TestFold(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT k + 2 * 3 FROM t":                      "k + 6",
		"SELECT k FROM (SELECT k, 1 / 0 FROM t) AS q":  "k",
		"SELECT CASE WHEN k > 0 THEN 1 / 0 END FROM t": "division by zero",
	} {
		f := fixture.New(t, fixture.Once)
		g := graphOf(f, sql)
		f.Report.Check(finish.Folder{Env: f.Typer.Env()}.Fold(g), diag.Nowhere)
		f.Want(sql, g.Output().Inputs[0].Box.Spec.Expressions()[0].Format([]string{"k"}, fixture.FormatValue), want)
	}
}

func TestStateNotices(t *testing.T) {
	for from, want := range map[string]string{
		"s JOIN r USING (k)":             "a join of streams with no time bound keeps every row",
		"s JOIN t USING (k)":             "an exact join of a stream to a table keeps every row of the stream",
		"s JOIN r USING (k) WITHIN '1s'": "",
		"s LOOKUP JOIN t USING (k)":      "",
		"windows JOIN t ON k = v":        "",
	} {
		f := fixture.New(t, fixture.Changes)
		notices := finish.StateNotices(graphOf(f, "SELECT FROM "+from))
		f.Want(from, strings.Join(lists.Map(notices, func(n *sqlerr.Error) string { return n.Message }), "; "), want)
	}
}
