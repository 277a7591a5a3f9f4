package mode_test

import (
	"fmt"
	"testing"

	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/mode"
	"aurora-sql/translate/internal/resolve"
)

// Each answer is also held to what translation finds, so that none of these queries is translated twice.
func TestIsContinuous(t *testing.T) {
	for sql, want := range map[string]bool{
		"TABLE t": false, "TABLE history.s": false, "WITH s AS (TABLE t) TABLE s": false, "WITH q AS (TABLE s) TABLE t": false,

		"TABLE s": true, "TABLE s LIMIT ALL OFFSET 0": true, "TABLE positive": true, "SELECT * FROM above(s)": true, "SELECT k FROM s UNION ALL SELECT k FROM r": true,
		"SELECT * FROM s WHERE v > 0 AND ts < _time":                            true,
		"SELECT ts AS at FROM s ORDER BY at, k":                                 true,
		"SELECT sum(v) OVER w FROM s WINDOW w AS (PARTITION BY k ORDER BY ts)":  true,
		"SELECT (SELECT max(k) FROM t WHERE k > v) FROM s":                      true,
		"SELECT * FROM s LEFT JOIN t USING (k)":                                 true,
		"SELECT * FROM s LEFT JOIN r ON r.ts BETWEEN s.ts AND s.ts + '1s'":      true,
		"SELECT * FROM windows LIMIT 1":                                         true,
		"SELECT count(*) FROM tumble(s, ts, '1s') GROUP BY window_end":          true,
		"SELECT * FROM s ASOF JOIN r ON r.ts <= s.ts WHERE s.ts > '2025-01-01'": true,

		"TABLE totals": false, "TABLE s LIMIT 1": false, "SELECT 1 + total(v) FROM s": false, "SELECT DISTINCT k FROM s": false,
		"SELECT * FROM s ORDER BY ts DESC":                          false,
		"SELECT * FROM s AS a(at) WHERE at::date = '2025-01-01'":    false,
		"SELECT rank() OVER (ORDER BY v) FROM s":                    false,
		"SELECT k FROM s UNION SELECT k FROM t":                     false,
		"SELECT * FROM s WHERE k IN (SELECT k FROM r)":              false,
		"SELECT * FROM s LEFT JOIN r USING (k)":                     false,
		"SELECT * FROM t LEFT JOIN s USING (k)":                     false,
		"SELECT * FROM s, LATERAL (SELECT WHERE ts > 'epoch') AS l": false,
	} {
		if got := mode.IsContinuous(fixture.Namespace().Statement(fixture.Query(t, sql)), resolve.Parsed{}); got != want {
			t.Errorf("%s: got %v", sql, got)
		}
		f := fixture.New(t, fixture.Once)
		readsStream := f.Build.ReadsStream(f.Select(sql))
		f.Want("translating "+sql, fmt.Sprint(readsStream && (f.Build.Findings.Streaming || f.Build.Findings.HistoryNotice == nil)), fmt.Sprint(want))
	}
}
