package conformance

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// TestLayeredViews builds layers of two relations, each of which reads both of those below. The top has 2⁴⁰
// paths to the input, so a statement that followed each of them would never end.
func TestLayeredViews(t *testing.T) {
	const depth = 40
	for _, layering := range []struct{ kind, bottom, top, read string }{
		{"STREAM", "s", "STREAM top WITH (retention = '1 hour') AS SELECT count(*) FROM a%d WINDOW TUMBLE (SIZE '1 minute')", "history.top"},
		{"MATERIALIZED VIEW", "s", "MATERIALIZED VIEW top AS SELECT count(v) FROM a%d", "top"},
		{"MATERIALIZED VIEW", "(VALUES (0, 1)) AS one (ts, v)", "MATERIALIZED VIEW top AS SELECT count(v) FROM a%d", "top"},
	} {
		server := startServer(t)
		c := connect(t, server.url())
		run := func(sql string) string {
			t.Helper()
			answer := c.query(t, sql)
			if strings.Contains(answer, "ERROR") {
				t.Fatalf("%s: %s", sql, answer)
			}
			return answer
		}
		run("CREATE STREAM s (ts timestamptz, v int) WITH (event_time = ts)")
		run(fmt.Sprintf("CREATE %[1]s a0 AS SELECT ts, v FROM %[2]s; CREATE %[1]s b0 AS SELECT ts, v FROM %[2]s", layering.kind, layering.bottom))
		for i := range depth {
			for _, name := range []string{"a", "b"} {
				run(fmt.Sprintf("CREATE %s %s%d AS SELECT * FROM a%d UNION ALL SELECT * FROM b%[4]d WHERE v < 0", layering.kind, name, i+1, i))
			}
		}
		run("CREATE " + fmt.Sprintf(layering.top, depth))
		run("INSERT INTO s VALUES (now(), 1), (now() + '2 minutes', NULL)")
		server.clock.Advance(2 * time.Minute)
		expect(t, run("TABLE "+layering.read), "count\n1\nSELECT 1\n")
		run("TABLE aurora.queries; TABLE aurora.streams; CHECKPOINT")
		c.close()
		server.restart(t, true)
		c = connect(t, server.url())
		expect(t, run("TABLE "+layering.read), "count\n1\nSELECT 1\n")
		run("DROP " + layering.kind + " a0 CASCADE")
		c.close()
	}
}
