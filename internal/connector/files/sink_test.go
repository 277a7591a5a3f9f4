package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
)

func TestASinkRollsByTheClock(t *testing.T) {
	s, d := testbed.Start(t), newDirectory(t)
	s.SQL("CREATE STREAM s (n int, word text); CREATE SINK snk FROM s INTO files WITH (format = 'csv', roll = '7 seconds', " + d.options("new/a%20b") + ")")
	s.SQL("INSERT INTO s VALUES (1, 'a,b'); INSERT INTO s VALUES (2, NULL)")
	testbed.Check(t, s.Clock.AwaitTimer(t.Context(), 7*time.Second))
	s.SQL("INSERT INTO s VALUES (3, '')")
	if names, drafts := d.list(); len(names) != 0 || drafts != 1 {
		t.Fatalf("before the roll there are %q and %d drafts", names, drafts)
	}
	s.Restart()
	const first = "n,word\n1,\"a,b\"\n2,\n3,\"\"\n--\n"
	s.Eventually(first, func() string { return contentsOf(d, "--\n") })
	s.SQL("INSERT INTO s VALUES (4, 'd')")
	s.Eventually(first+"n,word\n4,d\n--\n", func() string { return contentsOf(d, "--\n") })
	if names, _ := d.list(); path.Dir(names[0]) != "new/a b" || path.Ext(names[0]) != ".csv" {
		t.Errorf("the files are %q", names)
	}

	s.SQL("INSERT INTO s VALUES (5, 'e')")
	testbed.Check(t, s.Clock.AwaitTimer(t.Context(), 7*time.Second))
	s.SQL("DROP SINK snk")
	awaitDrafts(s, d, 0)
}

func TestASinkRollsBySizeBetweenCommitsWhereItCan(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		s := testbed.Start(t)
		s.SQL("CREATE STREAM s (n int); CREATE SINK snk FROM s INTO files WITH (format = 'text', roll_size = '10kB', roll = '1 day', " + p.options("out") + ")")
		for _, rows := range []string{"1000, 1999", "2000, 3999", "4000, 9999"} {
			s.SQL("INSERT INTO s SELECT generate_series(" + rows + ")")
		}
		s.Eventually("2", func() string { return fmt.Sprint(strings.Count(contentsOf(p, "-"), "-")) })
		s.Clock.Advance(25 * time.Hour)
		s.Eventually(numbered(1000, 10000), func() string { return contentsOf(p, "") })
		if names, _ := p.list(); len(names) != 3 || p.get(names[0]) != numbered(1000, 4000) {
			t.Errorf("the files are %q", names)
		}
	})
}

func TestWhatASinkWritesASourceReads(t *testing.T) {
	const (
		columns = "n int, word text, at timestamptz, price numeric(8,2), exact numeric, span interval, tags text[], doc jsonb"
		values  = `(1, E'a"\n,', '2026-03-01 10:00:00.5+01', 1.5, 1e-30, '1 month -1 second', '{x,NULL}', '{"k": [1]}'), (2, '', NULL, NULL, NULL, NULL, '{}', NULL)`
	)
	eachPlace(t, func(t *testing.T, p place) {
		s := testbed.Start(t)
		for i, c := range []struct{ format, compression, extension, columns, values string }{
			{"'json'", "none", ".json", columns, values}, {"'csv', delimiter = ';'", "gzip", ".csv.gz", columns, values},
			{"'parquet'", "zstd", ".parquet", columns, values}, {"'avro'", "gzip", ".avro", columns, values},
			{`'protobuf', schema = 'syntax = "proto3"; message M { int32 n = 1; string word = 2; }'`, "none", ".pb", "n int, word text", "(1, 'a'), (0, ''), (2, 'b')"},
			{"'text'", "zstd", ".txt.zst", "word text", "('a'), ('b')"}, {"'bytes'", "none", ".bin", "data bytea", `('\x000aff')`},
		} {
			where := fmt.Sprintf("%s, format = %s", p.options(fmt.Sprint(i)), c.format)
			s.SQL(fmt.Sprintf("DROP STREAM IF EXISTS s, back CASCADE; CREATE STREAM s (%s) WITH (event_time = '_time'); CREATE STREAM back (%[1]s) WITH (event_time = '_time')", c.columns))
			s.SQL(fmt.Sprintf("INSERT INTO s VALUES %s; CREATE SINK snk FROM s INTO files WITH (%s, compression = '%s', roll = '1s')", c.values, where, c.compression))
			s.Eventually("true", func() string {
				names, _ := p.list()
				return fmt.Sprint(len(names) > i && strings.HasSuffix(names[i], c.extension))
			})
			s.SQL("CREATE SOURCE src INTO back FROM files WITH (" + where + ")")
			s.Await("TABLE history.back", s.SQL("TABLE history.s"))
		}
		s.Expect(rejects, "")
	})
}

func TestParquetIsShapedAndRejectedByRow(t *testing.T) {
	s, d := testbed.Start(t), newDirectory(t)
	s.SQL("CREATE STREAM wide (n bigint); INSERT INTO wide VALUES (1), (1e10), (3); CREATE STREAM s (n int); CREATE STREAM shaped (row text)")
	where := " files WITH (format = 'parquet', " + d.options("") + ")"
	s.SQL("CREATE SINK snk FROM wide INTO" + where + "; CREATE SOURCE src INTO s FROM" + where +
		"; CREATE SOURCE whole INTO shaped FROM" + where + ` AS SELECT "offset" || ' ' || value::text`)
	s.Await(numbers, "1 3")
	awaitReject(s, `from "%.parquet", offset 2: field "n": %out of range%`, `{"n":10000000000}`)
	s.Await("TABLE history.shaped", "1 {\"n\": 1}\n2 {\"n\": 10000000000}\n3 {\"n\": 3}")
}

func TestTheChangesOfATable(t *testing.T) {
	s, d, plain := testbed.Start(t), newDirectory(t), newDirectory(t)
	s.SQL("CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE back (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 2)")
	where := " files WITH (envelope = 'debezium', " + d.options("")
	s.SQL("CREATE SINK snk FROM t INTO" + where + ", key = 'id', roll = '1s'); CREATE SOURCE src INTO back FROM" + where + ")")
	s.SQL("CREATE SINK diffs FROM t INTO files WITH (format = 'csv', header = false, roll = '1s', " + plain.options("") + ")")
	s.SQL("UPDATE t SET n = 5 WHERE id = 1; DELETE FROM t WHERE id = 2")
	s.Await("TABLE back", "1|5")
	s.Eventually("2", func() string { return fmt.Sprint(strings.Count(contentsOf(plain, ""), ",-1,")) })
}

func TestAFileThatIsTakenAtOnceIsNotPublishedAgain(t *testing.T) {
	s, b := testbed.Start(t), newFakeBucket(t)
	taken := make(chan string, 10)
	b.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method != http.MethodPost || !r.URL.Query().Has("uploadId") {
			store.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		if store.ServeHTTP(reply, r); reply.Code != http.StatusOK {
			http.Error(w, reply.Body.String(), reply.Code)
			return
		}
		name := strings.TrimPrefix(r.URL.Path, "/"+bucketName+"/")
		contents := b.get(name)
		b.remove(name)
		taken <- contents
		w.WriteHeader(http.StatusBadRequest) // so the sink never learns that it has succeeded
	}))
	s.SQL("CREATE STREAM s (n int); CREATE SINK snk FROM s INTO files WITH (format = 'text', roll = '1s', " + b.options("") + "); INSERT INTO s VALUES (1)")
	awaitError(s, "is taken to have been published and then removed")
	s.SQL("INSERT INTO s VALUES (2)")
	s.Eventually("2", func() string { return fmt.Sprint(len(taken)) })
	if got := <-taken + <-taken; got != "1\n2\n" {
		t.Errorf("the files had %q", got)
	}
}

func TestLargeFilesAreUploadedInParts(t *testing.T) { uploadInParts(t, newFakeBucket(t)) }

func uploadInParts(t *testing.T, b *bucket) {
	s, where := testbed.Start(t), b.options("large")+", format = 'text'"
	const insert = "INSERT INTO s SELECT n || repeat('x', 100000) FROM generate_series(1, 100) n"
	s.SQL("CREATE STREAM s (line text); CREATE STREAM back (line text); CREATE SINK snk FROM s INTO files WITH (roll = '1 day', " + where + "); " + insert)
	awaitDrafts(s, b, 1)
	s.Restart()
	s.Clock.Advance(25 * time.Hour)
	s.SQL("CREATE SOURCE src INTO back FROM files WITH (" + where + ")")
	const digest = "SELECT count(*), md5(string_agg(line, '')) FROM history."
	s.Await(digest+"back", s.SQL(digest+"s"))

	// An upload that the sink cannot abort as it stops is found afterwards.
	s.SQL(insert)
	awaitDrafts(s, b, 1)
	b.proxy.SetDown(true)
	s.SQL("DROP SINK snk")
	s.Restart()
	b.proxy.SetDown(false)
	awaitDrafts(s, b, 0)
}

func TestARestoredSinkStopsAtFilesFromAfterTheBackup(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		s, written := testbed.StartRestorable(t), func() string { return contentsOf(p, "") }
		s.SQL("CREATE STREAM s (n int); CREATE SINK o FROM s INTO files WITH (" + p.options("out") + ", format = 'text', roll = '10ms'); INSERT INTO s VALUES (1)")
		s.Eventually("1\n", written)
		restore := s.BackUp()
		s.SQL("INSERT INTO s VALUES (2)")
		s.Eventually("1\n2\n", written)
		restore()
		s.SQL("INSERT INTO s VALUES (3)")
		s.SQL("ALTER SINK o RESUME")
		names, _ := p.list()
		s.AwaitState("o", "failed", strings.TrimPrefix(names[1], "out/"))
		s.Eventually("1\n2\n", written)
		p.remove(names[1])
		s.Eventually("1\n3\n", written)
	})
}
