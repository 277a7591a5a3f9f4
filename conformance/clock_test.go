package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// These tests hold views that compare rows with the clock to the same SELECT, run once at each instant.

// Each of these reads a stream or a table as {rows}, and has conditions on the clock for {p} and {q}.
var clockQueries = []string{
	"SELECT id FROM {rows} r WHERE {p}",
	"SELECT k FROM {rows} r WHERE {p} AND k > 0",
	"SELECT id, {p} AS p, CASE WHEN {q} THEN k END AS k FROM {rows} r",
	"SELECT count(*) FILTER (WHERE {p}) AS p, sum(CASE WHEN {q} THEN k END) AS q FROM {rows} r",
	"SELECT {p} AS p, count(*) FROM {rows} r GROUP BY 1",
	"SELECT id FROM {rows} r WHERE {p} ORDER BY {q}, id LIMIT 3",
	"SELECT k FROM (SELECT k, max(ts) AS ts, min(due) AS due, max(wall) AS wall, min(day) AS day, max(ttl) AS ttl FROM {rows} GROUP BY k) r WHERE {p}",
	"SELECT k FROM {rows} r GROUP BY k HAVING bool_or({p}) OR max(ts) < now() - interval '1 day'",
	"SELECT id, n FROM {rows} r JOIN kinds ON n = k AND {p}",
	"SELECT id, n FROM kinds LEFT JOIN {rows} r ON n = k AND {p}",
	"SELECT id, n FROM {rows} r LEFT JOIN kinds ON n = k AND {p} AND since < now()",
	"SELECT id, n FROM {rows} r FULL JOIN kinds ON n = k AND {p}",
	"SELECT id, n FROM {rows} r LEFT JOIN kinds ON n = k AND ({p} OR now() - since > ttl)",
	"SELECT id, n FROM {rows} r RIGHT JOIN kinds ON n = k AND since > now() - ttl",
	"SELECT n FROM kinds WHERE EXISTS (SELECT FROM {rows} r WHERE k = n AND {p})",
	"SELECT n, (SELECT count(*) FROM {rows} r WHERE k = n AND ({p} OR ts + n * interval '1 hour' > now())) FROM kinds",
	"SELECT n FROM kinds WHERE n NOT IN (SELECT k FROM {rows} r WHERE {p})",
	"SELECT id FROM {rows} r WHERE {p} UNION SELECT k FROM {rows} r WHERE {q}",
	"SELECT id FROM {rows} r, (VALUES (1), (2)) v (n) WHERE n = k AND now() > '2030-03-31'::date + n AND {p}",
	"WITH c AS (SELECT now() - interval '1 day' AS cutoff) SELECT id FROM {rows} r, c WHERE ts > cutoff OR {p}",
	"SELECT n, id FROM kinds LEFT JOIN (SELECT id, k, now() - ts AS age, now() FROM {rows}) r ON k = n WHERE age > '1 hour' OR age IS NULL",
	"SELECT id FROM {rows} r WHERE ts > (SELECT now() - interval '1 day') AND {p}",
	"SELECT n FROM kinds WHERE current_date - n IN (SELECT day FROM {rows}) OR current_date IN (SELECT day FROM {rows})",
}

// clockDice makes conditions on the clock.
type clockDice struct{ *rand.Rand }

func (d clockDice) of(choices ...string) string { return choices[d.IntN(len(choices))] }

// expand replaces the names in braces by random texts, which may have such names too.
func (d clockDice) expand(text string) string {
	grammar := map[string][]string{
		"p": {"{test}", "{test}", "{test}", "NOT ({test})", "({test} AND {p})", "({test} OR {p})", "CASE WHEN {test} THEN {test} ELSE k = 1 END"},
		"q": {"{p}"},
		"test": {
			"({time} {op} {now})", "({now} {op} {time})", "({time} {op} {now})", "({now} BETWEEN ts AND coalesce(due, now()))",
			"(now() - ts {op} {span})", "(ts - {now} {op} {span})", "(extract(epoch FROM {now} - ts) / -60 {op} k * 90)",
			"(extract(day FROM now() - ts) {op} k)", "(current_date - day {op} k)", "(age(ts) {op} {span})", "(age(now(), due) {op} {span})",
			"(age(wall, localtimestamp) {op} {span})", "(day IN (current_date, current_date - 1))", "(due IS DISTINCT FROM date_trunc('hour', now()))",
			"(localtime {op} wall::time)", "(current_date = ANY (ARRAY[day, day + 2]))", "(now() > ALL (ARRAY[ts, due]))", "is_recent(ts, {span})",
			"(CASE WHEN k > 0 THEN now() > ts + interval '1 day' / k END)", "(CASE WHEN ts < now() THEN now() ELSE due END {op} {time})",
		},
		"time": {"ts", "ts", "due", "wall", "day", "ts::date", "ts + ttl", "date_trunc('hour', ts)", "timestamptz '2030-03-31 01:30Z'"},
		"now": {
			"now()", "current_timestamp(0)", "localtimestamp", "current_date", "'today'::date", "'now'::timestamptz", "'tomorrow 02:30'::timestamp",
			"({now} - {span})", "({now} - {span})", "({span} + {now})", "date_trunc('{unit}', {now})", "{now}::date", "{now}::timestamp", "{now}::timestamptz",
			"({now} AT TIME ZONE '{zone}')", "date_bin('90 minutes', {now}::timestamptz, '2030-01-01')", "greatest({now}, due)",
		},
		"span": {"ttl", "interval '90 seconds'", "interval '1 hour'", "interval '1 day'", "interval '-2 days 3 hours'", "interval '1 month'", "interval '-1 month 1 day'"},
		"op":   {"<", "<=", ">", ">=", "=", "<>"},
		"unit": {"minute", "hour", "day", "week", "month"},
		"zone": {"UTC", "Europe/Berlin", "Australia/Lord_Howe"},
	}
	for {
		before, rest, found := strings.Cut(text, "{")
		if !found {
			return text
		}
		name, after, _ := strings.Cut(rest, "}")
		text = before + d.of(grammar[name]...) + after
	}
}

// values gives a row whose times are near the present, or about a month from it.
func (d clockDice) values(id int, now time.Time) string {
	instant := func() string {
		offset := time.Duration(d.IntN(145)-72) * []time.Duration{time.Minute, 10 * time.Minute, time.Hour}[d.IntN(3)]
		return now.Truncate(30*time.Minute).Add(offset).AddDate(0, 0, []int{0, 0, 0, -30, 30}[d.IntN(5)]).Format("'2006-01-02 15:04:05Z'")
	}
	return fmt.Sprintf("(%d, %d, %s, %s, %s, %s, %s)", id, d.IntN(4), instant(), d.of(instant(), instant(), "NULL"), instant(), instant(),
		d.of("'1 hour'", "'1 day'", "'1 month'", "'-30 minutes'", "NULL"))
}

func TestViewsFollowTheClock(t *testing.T) {
	// Each start is a day before the clocks of Berlin change. March also ends on days that February lacks.
	spring, autumn := time.Date(2030, 3, 30, 0, 0, 0, 0, time.UTC), time.Date(2030, 10, 26, 0, 0, 0, 0, time.UTC)
	for seed, trial := range []struct {
		start time.Time
		zone  string
	}{{spring, "UTC"}, {spring, "Europe/Berlin"}, {autumn, "Europe/Berlin"}} {
		t.Run(trial.start.Month().String()+" in "+trial.zone, func(t *testing.T) {
			followTheClock(t, clockDice{rand.New(rand.NewPCG(uint64(seed), 7))}, trial.start, trial.zone)
		})
	}
}

func followTheClock(t *testing.T, dice clockDice, start time.Time, zone string) {
	const columns = "(id int, k int, ts timestamptz, due timestamptz, wall timestamp, day date, ttl interval)"
	s, setZone := startServer(t), "SET TIME ZONE '"+zone+"';"
	s.clock.Advance(start.Sub(s.clock.Now()))
	db := &network{testServer: s, t: t, conn: connectPgx(t, s, setZone+`
		CREATE STREAM s `+columns+` WITH (event_time = ts); CREATE TABLE t `+columns+`;
		CREATE TABLE kinds (n int, since timestamptz); INSERT INTO kinds SELECT n, now() + n * interval '9 hours' FROM generate_series(1, 4) n;
		CREATE FUNCTION is_recent(t timestamptz, d interval) RETURNS boolean LANGUAGE sql STRICT RETURN t BETWEEN now() - d AND now()`)}
	id := 0
	write := func() {
		id++
		db.run("INSERT INTO s VALUES %[1]s, %[2]s, %[2]s; INSERT INTO t VALUES %[1]s, %[2]s, %[2]s", dice.values(id, s.clock.Now()), dice.values(-id, s.clock.Now()))
	}
	write()
	var queries []string
	for i, template := range slices.Concat(clockQueries, slices.Repeat(clockQueries[2:3], 25)) {
		rows := dice.of("s", "t")
		query := dice.expand(strings.ReplaceAll(template, "{rows}", "<rows>"))
		if _, err := db.conn.Exec(bounded(t), fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS %s", i, strings.ReplaceAll(query, "<rows>", rows))); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		queries = append(queries, strings.ReplaceAll(query, "<rows>", strings.Replace(rows, "s", "history.s", 1)))
	}
	for step := range 60 {
		switch {
		case step%20 == 19:
			db.run("CHECKPOINT")
			write()
			s.restart(t, true)
			db.conn = connectPgx(t, s, setZone)
		case step%10 == 5:
			db.run("UPDATE t SET k = 3 - k, ts = ts + '1 hour' WHERE id %% 3 = 0; DELETE FROM t WHERE id = %d", -dice.IntN(id))
		case step%3 == 0:
			write()
		}
		for i, query := range queries {
			const sorted = "SELECT to_json(r)::text FROM (%s) r ORDER BY 1"
			if got, want := db.run(sorted, fmt.Sprintf("TABLE v%d", i)), db.run(sorted, query); got != want {
				t.Fatalf("at %s, the view of\n%s\nhas  %s\nwant %s", s.clock.Now(), query, got, want)
			}
		}
		s.clock.Advance(nextStop(dice, s.clock.Now(), step))
	}
}

// nextStop goes slowly through the night in which the clocks change, and stops on the half hours, where rows change.
func nextStop(dice clockDice, now time.Time, step int) time.Duration {
	grain := 30 * time.Minute
	switch {
	case step < 7:
		return 3 * time.Hour
	case step > 54:
		grain = 10 * 24 * time.Hour
	case step > 30:
		grain = 6 * time.Hour
	}
	return max(time.Second, now.Truncate(grain).Add(grain).Sub(now)-time.Duration(dice.IntN(3)/2)*time.Microsecond)
}
