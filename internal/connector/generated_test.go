package connector_test

import (
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/connector/driver"
)

func TestARepeatedKeyIsNeitherCountedNorMovesItsPartition(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	broker.publish("p", `{"body": [1, 10], "ts": "not decoded"}`, `{"body": [1, 90]}`, `{"body": [2, "x"]}`, `{"body": [3, 20]}`)
	s.SQL(`CREATE STREAM s (ts bigint GENERATED ALWAYS AS ((body ->> 1)::bigint) STORED, body jsonb, id jsonb GENERATED ALWAYS AS (body -> 0) STORED)
		WITH (event_time = ts, slack = 0, unique_key = id, unique_for = '1 hour');
		CREATE SOURCE i INTO s FROM fake WITH (` + broker.with + ")")
	s.Await("SELECT id, ts FROM history.s", "1|10\n3|20")
	s.Expect(watermark, "20")
	s.Await("SELECT rows, error_rows FROM aurora.connectors", "2|1")
}

func TestChangesNeedOnlyTheGeneratedColumnsThatTheyChange(t *testing.T) {
	s, broker := testbed.Start(t), newSystem(t, "")
	const unchanged = `"__debezium_unavailable_value"`
	broker.publish("p",
		`{"op": "c", "after": {"id": 1, "doc": "ab", "n": 1}}`,
		`{"op": "c", "after": {"id": 2, "doc": "cd", "n": 1}}`,
		`{"op": "u", "after": {"id": 1, "doc": `+unchanged+`, "n": 2}}`)
	broker.send("p", driver.Message{Value: []byte(`{"op": "d", "before": {"id": 2, "n": 0}}`)})
	source := func(table string) string {
		return "CREATE SOURCE " + table + "_in INTO " + table + " FROM fake WITH (" + broker.with + ", envelope = 'debezium')"
	}
	s.SQL(`CREATE TABLE t (id int PRIMARY KEY, doc text, n int,
		loud text NOT NULL GENERATED ALWAYS AS (upper(doc)) STORED, ratio int GENERATED ALWAYS AS (10 / n) STORED);` + source("t"))
	s.Await("TABLE t", "1|ab|2|AB|5")

	s.SQL("CREATE TABLE mixed (id int PRIMARY KEY, doc text, n int, many text GENERATED ALWAYS AS (repeat(doc, n)) STORED);" + source("mixed"))
	s.Await("SELECT count(*) FROM aurora.rejects WHERE detail LIKE '%from which column \"many\" is generated%'", "1")

	s.SQL("CREATE TABLE keyed (doc text, id text GENERATED ALWAYS AS (doc) STORED PRIMARY KEY)")
	s.Refuse(source("keyed"), "22023", "generated column in the primary key")
}
