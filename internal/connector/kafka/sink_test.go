package kafka_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"aurora-sql/conformance/testbed"
)

func TestAKeyedSinkSendsUpsertsAndTombstones(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "out"))
	s := testbed.Start(t)
	s.SQL("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'); CREATE SINK o FROM t INTO kafka WITH (" + c.with("out") + ", key = 'id')")
	s.SQL("DELETE FROM t WHERE id = 1; UPDATE t SET v = 'c'")
	var got []string
	for _, r := range c.consumeThrough("out", `{"id":2,"v":"c"}`) {
		got = append(got, fmt.Sprintf("%s %s %t", r.Key, r.Value, r.Value == nil))
	}
	want := []string{`{"id":1} {"id":1,"v":"a"} false`, `{"id":2} {"id":2,"v":"b"} false`, `{"id":1}  true`, `{"id":2} {"id":2,"v":"c"} false`}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestATableComesBackThroughATopic(t *testing.T) {
	registry := srfake.New()
	t.Cleanup(registry.Close)
	for _, format := range []string{"json", "avro", "protobuf"} {
		for _, envelope := range []string{"upsert", "debezium"} {
			t.Run(format+" "+envelope, func(t *testing.T) {
				c, _ := startFake(t)
				s, with := testbed.Start(t), fmt.Sprintf("%s, format = '%s', envelope = '%s'", c.with(format+envelope), format, envelope)
				if format != "json" {
					with += ", registry = '" + registry.URL() + "'"
				}
				const columns = "(id int PRIMARY KEY, v text NOT NULL, at timestamptz, price numeric(8, 2));"
				s.SQL("CREATE TABLE t " + columns + "CREATE TABLE copy " + columns + "INSERT INTO t SELECT i, i, now(), i / 3.0 FROM generate_series(1, 20) i")
				s.SQL("CREATE SINK o FROM t INTO kafka WITH (" + with + ")")
				s.SQL("CREATE SOURCE i INTO copy FROM kafka WITH (" + with + ")")
				s.SQL("DELETE FROM t WHERE id % 3 = 0; UPDATE t SET id = id + 100, at = NULL WHERE id % 3 = 1; UPDATE t SET v = 'x' WHERE id % 3 = 2")
				s.Await("TABLE copy ORDER BY id", s.SQL("TABLE t ORDER BY id"))
				s.Expect("TABLE aurora.rejects", "")
			})
		}
	}
}

func TestARecordThatIsTooLargeStopsTheSink(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "out"))
	s, large := testbed.Start(t), strings.Repeat("x", 2<<20)
	s.SQL("CREATE STREAM s (v text); CREATE SINK o FROM s INTO kafka WITH (" + c.with("out") + ", format = 'text')")
	s.SQL("INSERT INTO s VALUES ('first'), ('" + large + "'), ('last')")
	s.AwaitState("o", "failed", "max.message.bytes")
	_, err := c.admin().AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "max.message.bytes", Value: new("5000000")}}, "out")
	testbed.Check(t, err)
	s.Await("SELECT state, rows FROM aurora.connectors", "running|3")
	if records := c.consumeThrough("out", "last"); len(records) != 3 || string(records[1].Value) != large {
		t.Fatalf("got %d records", len(records))
	}
}

// The server never learns that a transaction has committed, and Kafka then forgets the sink's group.
func TestASinkThatHasLostItsGroupRepeatsNothing(t *testing.T) {
	c, fake := startFake(t, kfake.SeedTopics(1, "out"))
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (v text); CREATE SINK o FROM s INTO kafka WITH (" + c.with("out") + ", format = 'text')")
	fake.ControlKey(kmsg.EndTxn.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.DropControl()
		c.proxy.SetDown(true)
		return nil, nil, false
	})
	s.SQL("INSERT INTO s VALUES ('first')")
	s.AwaitState("o", "failed", c.address)
	s.SQL("ALTER SINK o PAUSE")
	s.Expect("SELECT rows FROM aurora.connectors", "0")
	c.proxy.SetDown(false)
	c.consumeThrough("out", "first")
	groups, err := c.admin().ListGroups(t.Context())
	testbed.Check(t, err)
	_, err = c.admin().DeleteGroup(t.Context(), groups.Groups()[0])
	testbed.Check(t, err)
	s.SQL("ALTER SINK o RESUME; INSERT INTO s VALUES ('last')")
	if records := c.consumeThrough("out", "last"); len(records) != 2 {
		t.Fatalf("got %d records, want 2", len(records))
	}
	s.SQL("DROP SINK o")
	if groups, err = c.admin().ListGroups(t.Context()); err != nil || len(groups) > 0 {
		t.Fatalf("got the groups %v, and the error %v", groups, err)
	}
}
