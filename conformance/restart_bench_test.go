//go:build unix

package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

const restartSchema = `
CREATE STREAM s (ts bigint, k int, v float8) WITH (event_time = ts);
CREATE MATERIALIZED VIEW totals AS SELECT k, count(*), sum(v) FROM s GROUP BY k;
CREATE STREAM recent AS SELECT k, window_start, max(v) FROM s GROUP BY k WINDOW SLIDE (SIZE 100000, ADVANCE 20000)`

// BenchmarkRestart times a server from its start, after kill -9, to an answer from each persistent query.
// Some more rows come before each kill, so that it falls at a different distance from the last checkpoint.
func BenchmarkRestart(b *testing.B) {
	binary := build(b, "cmd/aurora-sql")
	for _, rows := range []int{5_000_000, 50_000_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			dataDir, random, loaded := b.TempDir(), rand.New(rand.NewPCG(1, 1)), 0
			p := serve(b, binary, dataDir)
			p.client.query(b, restartSchema)
			load := func(count int) {
				const batch = 50_000
				for end := loaded + count; loaded < end; {
					var data bytes.Buffer
					for range batch {
						loaded++
						fmt.Fprintf(&data, "%d\t%d\t%d\n", loaded, random.IntN(1000), random.IntN(100))
					}
					expect(b, p.client.copyIn(b, "COPY s FROM STDIN", data.String()), "COPY 50000\n")
				}
			}
			answer := func() {
				got := p.client.query(b, "SELECT sum(count), (SELECT true FROM history.recent LIMIT 1) AS sent FROM totals")
				expect(b, got, fmt.Sprintf("%-*s | sent\n%d | t\nSELECT 1\n", len(strconv.Itoa(loaded)), "sum", loaded))
			}
			load(rows)
			for b.Loop() {
				b.StopTimer()
				load(random.IntN(500_000))
				answer()
				check(b, p.Process.Kill())
				_ = p.Wait() // it reports the signal
				b.StartTimer()
				p = serve(b, binary, dataDir)
				answer()
			}
		})
	}
}
