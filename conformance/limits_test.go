package conformance

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// numbered repeats a text, with # as 1, 2, … and @ as one less.
func numbered(count int, text string) string {
	var b strings.Builder
	for i := range count {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i)))
	}
	return b.String()
}

func TestOversizedStatementIsRefused(t *testing.T) {
	client := startServer(t).connect(t)
	client.style.codesOnly = true
	const deep = 30_000
	for name, c := range map[string]struct{ sql, want string }{
		"operators":  {"SELECT 1" + strings.Repeat("+1", deep), "ERROR 54001"},
		"casts":      {"SELECT 1" + strings.Repeat("::int", deep), "ERROR 54001"},
		"brackets":   {"SELECT " + strings.Repeat("(", deep) + "1" + strings.Repeat(")", deep), "ERROR 54001"},
		"unions":     {"SELECT 1" + strings.Repeat(" UNION SELECT 1", deep), "ERROR 54001"},
		"sort keys":  {"SELECT 1 ORDER BY 1" + strings.Repeat(",1", deep), "ERROR 54011"},
		"group keys": {"SELECT 1 FROM generate_series(1, 2) i GROUP BY i" + numbered(2000, ", i + #"), "ERROR 54011"},
		"row":        {"SELECT (1" + strings.Repeat(",1", deep) + ") IS NULL", "ERROR 54011"},
		"wide chain": {"WITH c0 AS (SELECT 0" + numbered(1600, ", # AS a#") + ")" + numbered(5000, ", c# AS (TABLE c@)") + " TABLE c5000", "ERROR 54001"},
		"tokens":     {"SELECT 1" + strings.Repeat(",1", 600_000), "ERROR 54000"},
	} {
		if got := client.query(t, c.sql); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %.80q, want %s", name, got, c.want)
		}
	}
	expect(t, client.query(t, "SELECT 0"+strings.Repeat("+1", 1000)+" AS n"), "n\n1000\nSELECT 1\n")
}

// Each view is within the parser's limit, but together they would overflow the stack.
func TestViewsCannotNestWithoutLimit(t *testing.T) {
	client := startServer(t).connect(t)
	client.style.codesOnly = true
	client.query(t, "CREATE VIEW v0 AS SELECT 1")
	answer := client.query(t, numbered(10, "CREATE VIEW v# AS SELECT (TABLE v@)"+strings.Repeat("+1", 1500)+";"))
	if !strings.Contains(answer, "ERROR 54001") {
		t.Errorf("got %q", answer)
	}
}

func TestLargeStatementTakesMemoryInProportion(t *testing.T) {
	client := startServer(t).connect(t)
	const source = " FROM generate_series(0, 0) v"
	for name, sql := range map[string]string{
		"chain of filters": "WITH c0 AS (SELECT v" + source + ")" + numbered(3000, ", c# AS (SELECT v FROM c@ WHERE v <> #)") + " TABLE c3000",
		"repeated column":  "SELECT a" + numbered(1600, ", a") + " FROM (SELECT coalesce(v" + numbered(5000, ", v + #") + ") AS a" + source + ") q",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		answer := client.query(t, sql)
		runtime.ReadMemStats(&after)
		if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 500 || !strings.HasSuffix(answer, "SELECT 1\n") {
			t.Errorf("%s: allocated %d MB, and answered %.80q", name, megabytes, answer)
		}
	}
}
