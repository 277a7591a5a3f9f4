package api_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"aurora-sql/internal/server"
)

const (
	events   = "CREATE STREAM s (n int NOT NULL, k text DEFAULT 'none', at timestamptz) WITH (event_time = n);"
	loadS    = "POST /streams/s/rows"
	storedNK = "SELECT n, k FROM history.s"
)

func gzipped(parts ...string) []byte {
	var packed bytes.Buffer
	for _, part := range parts {
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, part)
		_ = w.Close()
	}
	return packed.Bytes()
}

func TestEachFormOfBodyGivesTheSameRows(t *testing.T) {
	for _, c := range []struct{ kind, query, body string }{
		{"application/json", "", `[{"n": 1, "k": "a"}, {"n": 2}]`},
		{"application/json; charset=UTF-8", "", "\xef\xbb\xbf{\r\n  \"n\": 1,\r\n  \"k\": \"a\"\r\n}\r\n{\r\n  \"N\": 2.0\r\n}"},
		{"application/x-ndjson", "", "{\"n\":1,\"k\":\"a\"}\n\n{\"n\":\"2\"}\n"},
		{"application/jsonl", "?unknown_fields=skip", `{"n":1,"k":"a","x":[]}{"n":2}`},
		{"text/csv", "", "\xef\xbb\xbfk,n\r\n\"a\",1\r\n\r\nnone,2"},
		{"text/csv", "?delimiter=%3B&unknown_fields=skip", "n;x;k\n1;\"\n\";a\n2;;none\n"},
		{"text/csv", "?header=false&null=-", "1,a,-\n2,none,-\n"},
		{"text/csv; header=absent", "", "1,a,\n2,none,\n"},
	} {
		s := start(t, events)
		sender := s.with("Content-Type", c.kind)
		expect(t, sender.must(loadS+c.query, []byte(c.body)).at("rows"), "2")
		expect(t, sender.with("Content-Encoding", "gzip").must(loadS+c.query, gzipped(c.body[:9], c.body[9:])).at("rows"), "2")
		s.crash()
		expect(t, s.run("SELECT string_agg(n || k, ' ') FROM history.s"), "[[1a 2none 1a 2none]]")
		s.stop()
	}
}

func TestABadRowIsPlacedAndNothingIsWritten(t *testing.T) {
	s := start(t, events)
	many := strings.Repeat("{\"n\":1}\n", 50000)
	for _, c := range []struct{ kind, body, want string }{
		{"application/json", "[{\"n\": 1},\n {\"k\": \"a\",\n  \"n\": \"x\"}]", "22P02 3 n"},
		{"application/json", "[{\"n\": 1},\n {\"n\": 2}\n {\"n\": 3}]", "22P02 3 <nil>"},
		{"application/json", "[{\"n\": 1},\n {\"n\": 2}", "22P02 2 <nil>"},
		{"application/json", `[[{"n": 1}]]`, "22023 1 <nil>"},
		{"application/json", `{"n": 1, "at": 1700000000}`, "22007 1 at"},
		{"application/json", `{"n": 1, "typo": 2}`, "42703 1 typo"},
		{"application/json", "\xff\xfe{\x00", "22021 1 <nil>"},
		{"application/json", string(gzipped(`{"n": 1}`)), "22021 1 <nil>"},
		{"application/x-ndjson", many + "{\"k\":\"a\"}\n{\"n\":\"x\"}", "23502 50001 n"},
		{"application/x-ndjson", "{\"n\":1}\n{\"n\":\n" + many + many, "22P02 2 n"},
		{"text/csv", "n,k\n1,\"a\nb\"\nx,c\n", "22P02 4 n"},
		{"text/csv", "n,k\n1\n", "22P04 2 k"},
		{"text/csv", "\nn,typo\n", "42703 2 typo"},
	} {
		a := s.with("Content-Type", c.kind).ask(loadS, []byte(c.body))
		if got := fmt.Sprint(a.at("error.code"), a.at("error.line"), a.at("error.field")); got != c.want || a.status != http.StatusBadRequest {
			t.Errorf("%.60q gave %d %s, want %s", c.body, a.status, a.text, c.want)
		}
	}
	whole := gzipped(many)
	s.with("Content-Encoding", "gzip").refused("400 08P01", loadS, whole[:len(whole)-4])
	s.with("Content-Encoding", "gzip").refused("400 08P01", loadS, []byte(many))
	expect(t, s.run(storedNK), "")
}

func TestLoadsThatAreRefused(t *testing.T) {
	s := start(t, events+"CREATE USER ann PASSWORD 'pw'; CREATE STREAM d AS SELECT n FROM s", withPassword)
	row, ann := object{"n": 1}, s.as("ann", "pw")
	s.as("ann", "wrong").refused("401 28P01", loadS, row)
	ann.refused("403 42501", loadS, row)
	s.with("Origin", "https://elsewhere.example").refused("403 42501", loadS, row)
	s.refused("404 42P01", "POST /streams/missing/rows", row)
	s.refused("400 22P02", loadS, nil)
	s.refused("400 42809", "POST /streams/d/rows", row)
	for _, kind := range []string{"text/plain", "application/x-www-form-urlencoded", "text/csv; charset=latin1", ""} {
		s.with("Content-Type", kind).refused("415 08P01", loadS, row)
	}
	s.with("Content-Encoding", "br").refused("415 08P01", loadS, row)
	for _, query := range []string{"header=true", "timestamp_unit=days", "unknown_fields=skip&unknown_fields=skip"} {
		s.refused("400 22023", loadS+"?"+query, row)
	}
	s.with("Content-Type", "text/csv").refused("400 22023", loadS+"?delimiter=ab", row)
	s.refused("413 54000", loadS, object{"n": 1, "k": strings.Repeat("x", 8<<20)})
	s.with("Content-Encoding", "gzip").refused("413 54000", loadS, bytes.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 257))
	expect(t, s.run(storedNK), "")

	s.run("GRANT INSERT ON s TO ann")
	expect(t, ann.refused("400 23502", loadS, object{"at": nil}).at("error.detail"), "<nil>")
	ann.must(loadS+"?timestamp_unit=milliseconds", object{"n": 1, "k": nil, "at": 1700000000123})
	expect(t, s.run("TABLE history.s"), "[[1 <nil> 2023-11-14 22:13:20.123+00]]")
}

func TestLoadingATable(t *testing.T) {
	s := start(t, `CREATE TABLE "a b/c" (id int PRIMARY KEY, at timestamptz DEFAULT now())`)
	const route = "POST /streams/a%20b%2Fc/rows"
	s.must(route, []object{{"id": 1}, {"id": 2, "at": nil}})
	expect(t, s.refused("400 23505", route, []byte("{\"id\":3}\n{\"id\":1}\n{\"id\":4}")).at("error.line"), "2")
	expect(t, s.run(`TABLE "a b/c"`), "[[1 2030-01-01 12:00:00+00] [2 <nil>]]")
}

func TestALoadCountsTheRowsThatRepeatAUniqueKey(t *testing.T) {
	s := start(t, "CREATE STREAM s (id int) WITH (unique_key = 'id', unique_for = '1 hour')")
	s.must(loadS, object{"id": 1})
	expect(t, s.must(loadS, []object{{"id": 1}, {"id": 2}, {"id": 2}}), "map[duplicates:2 notices:[] rows:1]")
}

func TestALoadComputesGeneratedColumns(t *testing.T) {
	s := start(t, "CREATE STREAM s (ts timestamptz GENERATED ALWAYS AS (to_timestamp(600 / n)) STORED, n int DEFAULT 5)")
	s.with("Content-Type", "text/csv").must(loadS+"?header=false", []byte("10"))
	expect(t, s.refused("400 22012", loadS, []byte("{\"n\":1}\n{\"n\":0}")).at("error.line"), "2")
	expect(t, s.refused("400 428C9", loadS, object{"n": 1, "ts": nil}).at("error.field"), "ts")
	expect(t, s.run("TABLE history.s"), "[[1970-01-01 00:01:00+00 10]]")
}

func TestALoadIsOnDiskAndTellsOfLateRows(t *testing.T) {
	s := start(t, "CREATE STREAM s (ts timestamptz); ALTER ROLE aurora SET synchronous_commit = off")
	s.must(loadS, object{"ts": "2030-01-01T11:00:00Z"})
	expect(t, s.must(loadS, object{"ts": "2030-01-01T10:00:00Z"}).at("notices.*.message"), `[1 row arrived behind the watermark of stream "s"]`)
	s.crash()
	expect(t, s.run("SELECT count(*) FROM history.s"), "[[2]]")
}

// beginLoad sends the start of a request whose body is longer than that.
func (s *site) beginLoad(length int, body string) net.Conn {
	address, err := url.Parse(s.server.EditorURL())
	check(s.t, err)
	conn, err := net.Dial("tcp", address.Host)
	check(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	check(s.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(conn, "POST /api/v1/streams/s/rows HTTP/1.1\r\nHost: %s\r\nContent-Type: application/x-ndjson\r\nContent-Length: %d\r\n\r\n%s",
		address.Host, length, body)
	check(s.t, err)
	return conn
}

func statusFrom(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestALoadThatIsCutShortWritesNothing(t *testing.T) {
	const loads = "FROM pg_stat_activity WHERE query = 'COPY s FROM STDIN'"
	s := start(t, events)
	rows := strings.Repeat("{\"n\":1}\n", 20000)
	conn := s.beginLoad(len(rows)+1, rows)
	check(t, conn.(*net.TCPConn).CloseWrite())
	if status := statusFrom(t, conn); status == http.StatusOK {
		t.Error("half a body was taken")
	}
	conn = s.beginLoad(len(rows)+1, rows)
	s.await("SELECT count(*) "+loads, "[[1]]")
	s.run("SELECT pg_terminate_backend(pid) " + loads)
	expect(t, statusFrom(t, conn), "503")
	expect(t, statusFrom(t, s.beginLoad(1<<30, "")), "413")
	expect(t, s.run(storedNK), "")
}

// BenchmarkLoad counts the processor time of both the client and the server.
func BenchmarkLoad(b *testing.B) {
	for _, c := range []struct {
		name, kind, header, row string
		rows                    int
	}{
		{"json lines", "application/x-ndjson", "", `{"n":%d,"k":"sensor-%d","at":"2030-01-01T10:00:00.%03dZ"}` + "\n", 10000},
		{"csv", "text/csv", "n,k,at\n", "%d,sensor-%d,2030-01-01T10:00:00.%03dZ\n", 10000},
		{"one object", "application/json", "", `{"n":%d,"k":"sensor-%d","at":"2030-01-01T10:00:00.%03dZ"}`, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			sender := start(b, "", func(c *server.Config) {
				c.Init.SQL = "CREATE STREAM s (n int, k text, at timestamptz) WITH (slack = '1 second')"
			}).with("Content-Type", c.kind)
			body := []byte(c.header)
			for i := range c.rows {
				body = fmt.Appendf(body, c.row, i*7919, i%500, i%1000)
			}
			before := processorSeconds(b)
			for b.Loop() {
				sender.must(loadS, body)
			}
			b.ReportMetric(float64(b.N*c.rows)/(processorSeconds(b)-before), "rows/CPU-s")
		})
	}
}

func processorSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
