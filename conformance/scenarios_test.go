package conformance

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/server"
)

// play runs an example as the init script, with a crash in the middle, after which it is run again.
func play(t *testing.T, name string, seconds int) *client {
	script, err := os.ReadFile("../examples/" + name)
	check(t, err)
	s := startServer(t, func(c *server.Config) { c.Init = server.Script{Name: name, SQL: string(script)} })
	for second := range seconds {
		if s.clock.Advance(time.Second); second == seconds/2 {
			s.restart(t, true)
		}
	}
	c := s.connect(t)
	expectRows(t, c, "SELECT (SELECT count(*) FROM aurora.rejects), count(last_error) FROM aurora.connectors", "0 0")
	return c
}

// rowsOf gives a line for each row of a query, with spaces between the values.
func rowsOf(t *testing.T, c *client, sql string) string {
	t.Helper()
	c.send(t, &pgproto3.Query{String: sql})
	var lines []string
	for _, row := range c.table(t)[1:] {
		lines = append(lines, strings.Join(row, " "))
	}
	return strings.Join(lines, "\n")
}

func expectRows(t *testing.T, c *client, sql string, want ...string) {
	t.Helper()
	if got := rowsOf(t, c, sql); got != strings.Join(want, "\n") {
		t.Errorf("%s\ngives:\n%s\nwant:\n%s", sql, got, strings.Join(want, "\n"))
	}
}

func TestPatientsExample(t *testing.T) {
	c := play(t, "patients.sql", 85)
	// Bed 1's short spike is seen, but raises no alert.
	expectRows(t, c, "SELECT bed, count(*) = count(bpm), max(bpm) > 120 FROM history.vitals WHERE ts > '2030-01-01 12:00:02' GROUP BY bed ORDER BY bed",
		"1 t t", "2 t t", "3 t f", "4 t f")
	expectRows(t, c, "SELECT bed, split_part(problem, ' ', 1), to_char(min(ts), 'MI:SS'), to_char(max(ts), 'MI:SS') FROM history.alerts GROUP BY 1, 2 ORDER BY 1",
		"2 pulse 00:25 00:40", "4 no 01:00 01:20")
}

func TestTrafficExample(t *testing.T) {
	c := play(t, "traffic.sql", 55)
	expectRows(t, c, "SELECT name, extract(second FROM window_start)::int FROM history.flow WHERE jammed ORDER BY 2", "bridge 20", "bridge 30", "bridge 40")
	expectRows(t, c, "SELECT name, toll FROM tolls ORDER BY name", "bridge 4.00", "north ramp 1.50", "ring road 1.50", "tunnel 1.50")
	expectRows(t, c, "SELECT plate, kmh FROM history.speeders ORDER BY ts", "CAR-20 100", "CAR-30 100", "CAR-40 100", "CAR-50 100")
}

func TestMarketExample(t *testing.T) {
	c := play(t, "market.sql", 31)
	expectRows(t, c, "SELECT count(*), bool_and(low <= least(open, close, vwap) AND high >= greatest(open, close, vwap) AND low < high) FROM history.bars", "24 t")
	expectRows(t, c, `SELECT count(*) > 1000, bool_and(price = (
		SELECT mid + spread / CASE side WHEN 'buy' THEN 2 ELSE -2 END FROM history.quotes q
		WHERE q.symbol = t.symbol AND q.ts <= t.ts AND q.ts > t.ts - interval '1 second' ORDER BY q.ts DESC LIMIT 1)) FROM history.trades t`, "t t")
	expectRows(t, c, "SELECT volume FROM history.busiest ORDER BY window_start LIMIT 5",
		rowsOf(t, c, "SELECT max(volume) FROM history.bars GROUP BY window_start ORDER BY window_start LIMIT 5"))
	expectRows(t, c, "SELECT symbol, round(price / 50) FROM board ORDER BY symbol", "ACME 1", "BOLT 2", "CRUX 3", "DYNE 4")
}
