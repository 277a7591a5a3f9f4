package kafka_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"aurora-sql/conformance/testbed"
)

// schemaBed is a server, a broker with the topic t, and a schema registry that can be made to fail.
type schemaBed struct {
	*testbed.Server
	t        *testing.T
	producer *kgo.Client
	registry *srfake.Registry
	isDown   atomic.Bool
	// The options that name the topic, and those that name the registry too.
	topic, registered string
}

func newSchemaBed(t *testing.T) *schemaBed {
	b := &schemaBed{t: t, registry: srfake.New()}
	t.Cleanup(b.registry.Close)
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open-sesame" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if b.isDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			b.registry.Handler().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(gate.Close)
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"))
	testbed.Check(t, err)
	t.Cleanup(broker.Close)
	b.producer, err = kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic("t"))
	testbed.Check(t, err)
	t.Cleanup(b.producer.Close)
	b.topic = fmt.Sprintf("brokers = '%s', topic = 't'", broker.ListenAddrs()[0])
	b.registered = fmt.Sprintf("%s, registry = 'http://me:open-sesame@%s'", b.topic, gate.Listener.Addr())
	b.Server = testbed.Start(t)
	return b
}

// send produces lines of a key, a tab and a value, either of which is null if it is empty.
func (b *schemaBed) send(lines ...string) {
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "\t")
		record := &kgo.Record{Key: append([]byte(nil), key...), Value: append([]byte(nil), value...)}
		testbed.Check(b.t, b.producer.ProduceSync(b.t.Context(), record).FirstErr())
	}
}

func (b *schemaBed) samples(name string) []string {
	text, err := os.ReadFile("../message/testdata/debezium/" + name)
	testbed.Check(b.t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func TestATableFollowsAViewThroughEverySchemaAndEnvelope(t *testing.T) {
	for _, format := range []string{"avro", "protobuf", "json"} {
		for _, envelope := range []string{"upsert", "debezium"} {
			t.Run(format+" "+envelope, func(t *testing.T) {
				b := newSchemaBed(t)
				options := fmt.Sprintf("%s, format = '%s', envelope = '%s'", b.registered, format, envelope)
				b.SQL(`CREATE TABLE sales (shop text, amount numeric); INSERT INTO sales VALUES ('a', 1.50), ('b', 2), ('c', NULL);
					CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(amount), count(*) FROM sales GROUP BY shop;
					CREATE TABLE copied (shop text PRIMARY KEY, sum numeric, count bigint NOT NULL)`)
				b.SQL("CREATE SINK k_out FROM totals INTO kafka WITH (key = 'shop', " + options + ")")
				b.SQL("CREATE SOURCE k_in INTO copied FROM kafka WITH (" + options + ")")
				b.SQL("INSERT INTO sales VALUES ('a', 1), ('d', 1234); DELETE FROM sales WHERE shop = 'b'")
				b.Await("TABLE copied ORDER BY 1", "a|2.50|2\nc|NULL|1\nd|1234|1")
				b.Expect("SELECT count(*) FROM aurora.rejects", "0")
			})
		}
	}
}

func TestASourceWaitsForItsRegistry(t *testing.T) {
	b := newSchemaBed(t)
	for i, fields := range []string{`{"name": "n", "type": "int"}`, `{"name": "note", "type": "string"}, {"name": "n", "type": "long"}`} {
		b.registry.SeedSchema("t-value", i+1, i+1, sr.Schema{Schema: `{"type": "record", "name": "R", "fields": [` + fields + `]}`})
	}
	b.SQL("CREATE STREAM s (n bigint, note text DEFAULT 'none')")
	create := "CREATE SOURCE k_in INTO s FROM kafka WITH (format = 'avro', " + b.registered + ")"
	b.Refuse(strings.Replace(create, "open-", "close-", 1), "28000", "refuses access")
	b.SQL(create)
	b.send("\t\x00\x00\x00\x00\x01\x02")
	b.Await("TABLE history.s", "1|none")

	b.isDown.Store(true)
	b.send("\t\x00\x00\x00\x00\x02\x02x\x04", "\t\x00\x00\x00\x00\x63\x02", "\t\x00\x00\x00\x00\x01\x06")
	b.Await("SELECT last_error LIKE '%schema registry%503%' FROM aurora.connectors", "t")
	if shown := b.SQL("SHOW CREATE SOURCE k_in") + b.SQL("TABLE aurora.connectors") + b.Log(); strings.Contains(shown, "sesame") {
		t.Errorf("the password is shown in %s", shown)
	}
	b.isDown.Store(false)
	b.Await("TABLE history.s", "1|none\n2|x\n3|none")
	b.Await("SELECT count(*) FROM aurora.rejects", "1") // the unknown id
}

func TestATableFollowsDebezium(t *testing.T) {
	b := newSchemaBed(t)
	b.SQL(`CREATE TABLE things (id int PRIMARY KEY, name text NOT NULL, small smallint, price numeric, level int DEFAULT 5);
		CREATE TABLE shaped (id int PRIMARY KEY, name text NOT NULL, day date)`)
	b.SQL("CREATE SOURCE plain INTO things FROM kafka WITH (envelope = 'debezium', " + b.topic + ")")
	b.SQL("CREATE SOURCE selects INTO shaped FROM kafka WITH (envelope = 'debezium', " + b.topic + ")" +
		" AS SELECT (value ->> 'id')::int, upper(value ->> 'name'), (value ->> 'day')::date")
	events := b.samples("things.wrapped.tsv")
	b.send(events[:10]...)
	b.Await("TABLE things ORDER BY 1", "1|žluť \"q\"|-3|-1234.50|1\n4|renamed|5|NULL|NULL")
	b.Await("SELECT id, day FROM shaped ORDER BY 1", "1|2024-02-29\n4|NULL")
	b.send(append(events[10:], events[1])...) // a deletion, a truncation and one more row
	b.Await("SELECT id, name FROM things", "2|nulls")
	b.Await("TABLE shaped", "2|NULLS|NULL")
	b.Expect("SELECT count(*) FROM aurora.rejects", "0")
}

func TestDebeziumsUnchangedValuesAreKept(t *testing.T) {
	b := newSchemaBed(t)
	b.SQL("CREATE TABLE toast (id int PRIMARY KEY, n int, essay text NOT NULL, counts int[] DEFAULT '{}')")
	b.SQL("CREATE SOURCE k_in INTO toast FROM kafka WITH (envelope = 'debezium', " + b.topic + ")")
	const sizes = "SELECT n, length(essay), cardinality(counts) FROM toast"
	b.send(b.samples("toast.json.tsv")[:2]...)
	b.Await(sizes, "2|2100|530")
	b.send("\t" + `{"op": "u", "before": {"id": 1}, "after": {"id": 1, "n": 3, "essay": "__debezium_unavailable_value", "counts": [1]}}`)
	b.Await(sizes, "3|2100|1")
}
