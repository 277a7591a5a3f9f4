package connector_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/server"
)

func at(times ...int) (messages []string) {
	for _, time := range times {
		messages = append(messages, fmt.Sprintf(`{"ts": %d}`, time))
	}
	return messages
}

const (
	timedStream = "CREATE STREAM s (ts bigint) WITH (event_time = ts, slack = 0);"
	watermark   = "SELECT watermark FROM aurora.streams WHERE name = 's'"
	stored      = "SELECT count(*) FROM history.s"
)

func TestFieldsGoToColumnsByNameAndAbsentOnesTakeTheirDefaults(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", `{"b": "x", "a": 1}`, `{"a": 2}`, `{"a": 3, "b": null}`)
	s.SQL("CREATE STREAM s (a int, b text DEFAULT 'none'); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
	s.Expect("TABLE history.s", "1|x\n2|none\n3|NULL")
}

func TestASelectShapesAndFiltersMessages(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.send("plant/attic", driver.Message{
		Key: []byte{0xff, 0}, Value: []byte(`{"c": 21}`), Timestamp: time.Unix(60, 0),
		Headers: []driver.Header{{Name: `a"b`, Value: []byte("1")}, {Name: "none"}},
	})
	broker.publish("plant/attic", `{"c": -1}`, `{"c": 22}`)
	s.SQL(`CREATE STREAM s (room text, c int, k text, p int, o bigint, t text, h jsonb);
		CREATE SOURCE i INTO s FROM fake WITH (` + broker.with + `)
		AS SELECT split_part(topic, '/', 2), (value ->> 'c')::int, key, partition, offset, timestamp, headers WHERE (value ->> 'c')::int > 0`)
	s.Expect("TABLE history.s", `attic|21|\xff00|NULL|0|1970-01-01 00:01:00+00|{"a\"b": "1", "none": null}`+"\nattic|22|NULL|NULL|2|NULL|{}")
}

func TestABadMessageIsRejectedWholeAndOnceAcrossACrash(t *testing.T) {
	var config *server.Config
	s, broker := testbed.Start(t, func(c *server.Config) { config = c }), newSystem(t, "")
	long := `{"v": "` + strings.Repeat("x", 20_000) + `"}`
	s.SQL("CREATE STREAM s (v int NOT NULL); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ", max_message_size = '32kB'); CHECKPOINT")
	s.SQL("ALTER SOURCE i PAUSE")
	broker.publish("p", `{"v": 1}`, `{broken`, "\xff", long, long+long, `[{"v": 2}, {"v": null}]`, `{"v": 3}`)
	s.SQL("ALTER SOURCE i RESUME") // the clock stands still, so the list of rejects is not saved
	for range 2 {
		s.Expect("TABLE history.s", "1\n3")
		s.Expect(`SELECT reason, substring(detail, '^[^:]*'), length(data), left(data, 8) FROM aurora.rejects ORDER BY 2`,
			`malformed|from "p", offset 1|7|{broken`+"\n"+`malformed|from "p", offset 2|4|\xff`+"\n"+`malformed|from "p", offset 3|20009|{"v": "x`+"\n"+
				`malformed|from "p", offset 4|4096|{"v": "x`+"\n"+`error|from "p", offset 5|23|[{"v": 2`)
		s.Expect("SELECT rows, error_rows FROM aurora.connectors", "2|5")
		config.FS = config.FS.(*vfs.Memory).Crash(nil)
		s.Restart()
	}
}

func TestTheWatermarkIsThatOfTheSlowestPartition(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("fast", at(10, 50, 90)...)
	broker.publish("slow", at(5, 20)...)
	broker.change(func(s *system) { s.partitions["empty"], s.withheld["slow"] = nil, true })
	s.SQL(timedStream + `CREATE STREAM d AS SELECT window_start, count(*) FROM s WINDOW TUMBLE (SIZE 10);
		CREATE SOURCE i INTO s FROM fake WITH (` + broker.with + ", idle_after = '1 hour')")
	s.Expect(stored, "3")
	s.Clock.Advance(2 * time.Hour)
	s.Restart()
	s.Expect(watermark, "NULL")

	broker.change(func(s *system) { s.withheld["slow"] = false })
	s.Await(watermark, "20")
	s.Await("TABLE history.d", "0|1\n10|1")

	s.Clock.Advance(time.Hour) // both are now at their ends, and idle
	s.Await(watermark, "90")
	s.Await("TABLE history.d", "0|1\n10|1\n20|1\n50|1")
	s.Expect("SELECT count(*) FROM aurora.rejects", "0")
}

func TestARowFarAheadDoesNotMoveItsPartition(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", at(10, 5000, 20)...)
	s.SQL("CREATE STREAM s (ts bigint) WITH (event_time = ts, slack = 5, max_ahead = 100); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
	s.Expect(watermark, "15")
}

func TestAPartitionsWatermarkStaysBehindTheClock(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", `{"ts": "2030-01-01 12:00:30+00"}`, `{"ts": "2099-01-01 00:00:00+00"}`)
	s.SQL("CREATE STREAM s (ts timestamptz); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
	s.Expect(watermark, "2030-01-01 11:59:59+00")
	s.Clock.Advance(time.Minute)
	s.Expect(watermark, "2030-01-01 12:00:30+00")
}

func TestASourceThatIsDownHoldsBackTheOthersOfItsStream(t *testing.T) {
	s, first, second := testbed.Start(t), newSystem(t, "1"), newSystem(t, "2")
	first.publish("p", at(100)...)
	second.publish("p", at(7)...)
	second.change(func(s *system) { s.down = true })
	s.SQL(timedStream + "CREATE SOURCE a INTO s FROM fake WITH (" + first.with + ", idle_after = '1 hour');" +
		"CREATE SOURCE b INTO s FROM fake WITH (" + second.with + ", idle_after = '1 hour')")
	s.Expect(watermark, "NULL")
	second.change(func(s *system) { s.down = false })
	s.Await(watermark, "7")
	s.SQL("DROP SOURCE b")
	s.Await(watermark, "100")
}

func TestAStreamIsNotIdleWhileItsSourceIsDown(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", `{"ts": "2020-01-01 00:00:00+00"}`)
	s.SQL("CREATE STREAM s (ts timestamptz) WITH (idle_timeout = '1 minute'); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
	broker.change(func(s *system) { s.down = true })
	s.Await("SELECT state FROM aurora.connectors", "failed")
	s.Clock.Advance(time.Hour)
	s.Expect(watermark, "2020-01-01 00:00:00+00")
}

func TestUpsertsAndTombstonesChangeATable(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", `{"id": 1, "v": "a"}`, `{"id": 2, "v": "b"}`, `{"id": 1, "v": "c"}`, `{"id": 3}`)
	broker.send("p", driver.Message{Key: []byte("2")})
	s.SQL(`CREATE TABLE t (id int PRIMARY KEY, v text NOT NULL); CREATE SOURCE i INTO t FROM fake WITH (` + broker.with + ", envelope = 'upsert')")
	s.Expect("TABLE t", "1|c")
	s.Expect("SELECT data FROM aurora.rejects", `{"id": 3}`)
	s.Refuse("CREATE SOURCE j INTO t FROM fake WITH ("+broker.with+", envelope = 'upsert') AS SELECT key::int, value ->> 'v' WHERE key > '1'", "22023", "WHERE")
}

func TestAWatermarkThatIsTakenBackStaysBack(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		s, broker := testbed.Start(t), newSystem(t, fmt.Sprint(restarts))
		broker.publish("p", at(5000)...)
		s.SQL(timedStream + "CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
		s.Expect(watermark, "5000")
		if restarts {
			s.SQL("ALTER SOURCE i PAUSE; ADVANCE STREAM s TO 10")
			s.Restart()
			s.SQL("ALTER SOURCE i RESUME")
		} else {
			s.SQL("ADVANCE STREAM s TO 10")
		}
		broker.publish("p", at(20)...)
		s.Await(stored, "2")
		s.Expect(watermark, "20")
		s.Restart()
		broker.publish("p", at(30)...)
		s.Await(stored, "3")
		s.Expect(watermark, "30")
	}
}

func TestASourceAndASessionWriteTheSameRowsOfATable(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE TABLE t (id int PRIMARY KEY, v int); CREATE SOURCE i INTO t FROM fake WITH (" + broker.with + ")")
	for i := range 200 {
		broker.publish("p", fmt.Sprintf(`{"id": 1, "v": %d}`, i))
		s.SQL("INSERT INTO t VALUES (1, 0) ON CONFLICT (id) DO UPDATE SET v = t.v")
	}
	s.Await("TABLE t", "1|199")
}

func TestVacuumFullRemovesASourcesRejects(t *testing.T) {
	var config *server.Config
	s, broker := testbed.Start(t, func(c *server.Config) { config = c }), newSystem(t, "")
	broker.publish("p", `{"v": "SECRET"}`, `{"v": 1}`)
	s.SQL("CREATE STREAM s (v int); CREATE SOURCE i INTO s FROM fake WITH (" + broker.with + ")")
	s.Await("SELECT count(*) FROM aurora.rejects", "1")
	s.SQL("TRUNCATE history.s")
	s.SQL("VACUUM FULL")
	manifest, err := vfs.ReadFile(config.FS, filepath.Join(config.DataDir, "MANIFEST"))
	if testbed.Check(t, err); bytes.Contains(manifest, []byte("/rejects/")) {
		t.Error("the manifest still has the source's rejects")
	}
	s.Restart()
	s.Expect("SELECT count(*) FROM aurora.rejects", "0")
}
