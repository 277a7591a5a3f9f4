package api_test

import (
	"context"
	"testing"
	"time"
)

const counted = "CREATE STREAM s (n int);"

func TestStatements(t *testing.T) {
	s := start(t, "")
	s.follow("POST /sql", object{"sql": `DROP TABLE IF EXISTS t; CREATE TABLE t (a int, b text); INSERT INTO t VALUES (1, '<b>"'), (2, NULL);
		SELECT * FROM t ORDER BY a; COPY (SELECT a FROM t WHERE a = 1) TO STDOUT; SELECT FROM t`}).expect(
		"notice 00000", "complete DROP TABLE", "complete CREATE TABLE", "complete INSERT 0 2",
		"columns [a b]", `rows [[1 <b>"] [2 <nil>]]`, "complete SELECT 2", "copy 1\n", "complete COPY 1",
		"columns []", "rows [[] []]", "complete SELECT 2", "done true")
	s.follow("POST /sql", object{"sql": "SELECT $1::int + 1, $2::text, $3::text", "parameters": []any{"41", nil, ""}}).expect(
		"columns [?column? text text]", "rows [[42 <nil> ]]", "complete SELECT 1", "done true")
	s.follow("POST /sql", object{"sql": "SELECT now()", "settings": object{"TimeZone": "Asia/Tokyo"}}).expect(
		"columns [now]", "rows [[2030-01-01 21:00:00+09]]")

	expect(t, s.follow("POST /sql", object{"sql": "SELECT 'é', nothing"}).line().at("error.position"), "13")
	s.follow("POST /sql", object{"sql": "INSERT INTO t VALUES (3); SELECT 1/0"}).expect("complete INSERT 0 1", "error 22012")
	s.follow("POST /sql", object{"sql": "BEGIN; INSERT INTO t VALUES (4)"}).expect("complete BEGIN", "complete INSERT 0 1", "error 25001")
	s.follow("POST /sql", object{"sql": "COPY t FROM STDIN"}).expect("error 0A000")
	s.follow("POST /sql", object{"sql": "COPY t TO STDOUT (FORMAT binary)"}).expect("error 0A000")
	s.follow("POST /sql", object{"sql": "INSERT INTO t VALUES ($1)", "parameters": []any{"5"}}).expect("complete INSERT 0 1", "done true")
	expect(t, s.run("SELECT a FROM t ORDER BY a"), "[[1] [2] [5]]")
}

func TestEndlessQueryStops(t *testing.T) {
	for name, c := range map[string]struct {
		stop func(*site, *feed)
		last string
	}{
		"disconnect": {func(_ *site, f *feed) { f.body.Close() }, ""},
		"cancel":     {func(s *site, f *feed) { s.run("SELECT pg_cancel_backend(" + f.pid + ")") }, "error 57014"},
		"terminate":  {func(s *site, f *feed) { s.run("SELECT pg_terminate_backend(" + f.pid + ")") }, "error 57P01"},
		"revoke":     {func(s *site, _ *feed) { s.run("REVOKE SELECT ON s FROM ann") }, "error 42501"},
		"shutdown":   {func(s *site, _ *feed) { s.stop(); s.boot() }, "error 57P01"},
	} {
		for route, body := range map[string]object{"POST /sql": {"sql": "SELECT n FROM s"}, "POST /rows": {"relation": "s"}} {
			t.Run(name+" "+route, func(t *testing.T) {
				s := start(t, counted+ann+"GRANT SELECT ON s TO ann")
				f := s.as("ann", "").follow(route, body)
				f.expect("columns [n]")
				s.run("INSERT INTO s VALUES (1)")
				f.expect("rows [[1]]")
				const listed = "SELECT application_name, state, client_addr FROM pg_stat_activity WHERE usename = 'ann'"
				expect(t, s.run(listed), "[[aurora-sql api active 127.0.0.1]]")
				if c.stop(s, f); c.last != "" {
					f.expect(c.last)
				}
				s.await(listed, "")
				expect(t, s.run("SELECT count(*) FROM aurora.queries"), "[[0]]")
			})
		}
	}
}

func TestReaderThatStallsHoldsUpNoShutdown(t *testing.T) {
	s := start(t, "")
	f := s.follow("POST /sql", object{"sql": "SELECT repeat('x', 1000) FROM generate_series(1, 1000000000)"})
	f.expect("columns [repeat]")
	expect(t, len(f.next()) > 1000, "true")
	s.stop()
}

func TestStatementTimeout(t *testing.T) {
	s := start(t, counted)
	f := s.follow("POST /rows", object{"relation": "s", "settings": object{"statement_timeout": "7s"}})
	check(t, s.clock.AwaitTimer(context.Background(), 7*time.Second))
	s.clock.Advance(7 * time.Second)
	f.expect("columns [n]", "error 57014")
}

func TestBrowserKeepsSomeConnections(t *testing.T) {
	s := start(t, counted)
	b := s.browser()
	var feeds []*feed
	for _, c := range []*client{b, b, b, b, s.client, s.client, s.client, s.client, s.client, b} {
		f := c.follow("POST /rows", object{"relation": "s"})
		f.expect("columns [n]")
		feeds = append(feeds, f)
	}
	feeds[0].expect("error 57014")
	s.run("INSERT INTO s VALUES (1)")
	for _, f := range feeds[1:] {
		f.expect("rows [[1]]")
	}
}

func TestConnectionLimitCounts(t *testing.T) {
	s := start(t, "CREATE ROLE ann LOGIN CONNECTION LIMIT 1")
	s.as("ann", "").follow("POST /sql", object{"sql": "SELECT pg_sleep(10)"})
	s.as("ann", "").refused("503 53300", "POST /sql", object{"sql": "SELECT 1"})
}
