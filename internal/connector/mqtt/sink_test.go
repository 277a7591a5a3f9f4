package mqtt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestASinkPublishesInOrder(t *testing.T) {
	withEachBroker(t, func(t *testing.T, s *testbed.Server, address string) {
		s.SQL(stream + "INSERT INTO s SELECT generate_series(1, 300)")
		for qos := range 3 {
			p := connectPeer(t, address).subscribe()
			s.SQL(sink(address, fmt.Sprint(", qos = ", qos)))
			s.Eventually(testbed.Numbered(`{"n":%d}`, 300), p.messages)
			s.Await("SELECT rows, lag FROM aurora.connectors", "300|0")
			s.SQL("DROP SINK o")
		}
	})
}

func TestASinkRetainsTheLastChangeOfAView(t *testing.T) {
	withEachBroker(t, func(t *testing.T, s *testbed.Server, address string) {
		s.SQL(stream + "CREATE MATERIALIZED VIEW v AS SELECT 1 AS k, sum(n) FROM s; INSERT INTO s VALUES (1)")
		s.SQL(strings.Replace(sink(address, ", retain = true, key = 'k'"), "FROM s", "FROM v", 1))
		s.SQL("INSERT INTO s VALUES (2)")
		s.Await("SELECT rows FROM aurora.connectors", "2")
		p := connectPeer(t, address).subscribe()
		s.Eventually(`{"k":1,"sum":3,"_diff":1`, func() string {
			start, _, _ := strings.Cut(p.messages(), `,"_position"`)
			return start
		})
	})
}

func TestAMessageThatTheBrokerCannotTakeStopsTheSink(t *testing.T) {
	for _, c := range []struct{ limit, cause, arrived string }{
		{"max_packet_size 200", "maximum packet size leaves room for", "a"},
		{"message_size_limit 200", "the broker refused a message", "a\nc"}, // c was in flight, but is not sent again at each attempt
	} {
		broker, s := startMosquitto(t, c.limit), testbed.Start(t)
		p := connectPeer(t, broker.Address).subscribe()
		s.SQL("CREATE STREAM s (n text); INSERT INTO s VALUES ('a'), (repeat('b', 300)), ('c');" + sink(broker.Address, ", format = 'text'"))
		s.AwaitState("o", "failed", c.cause)
		s.Await("SELECT rows, failures > 3 FROM aurora.connectors", "1|t")
		s.Eventually(c.arrived, p.messages)
	}
}

func TestASinkLosesNothingAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	broker, s := startMosquitto(t, "max_queued_messages 0"), testbed.StartProcess(t)
	proxy, p, sent := testbed.NewProxy(t, broker.Address), connectPeer(t, broker.Address).subscribe(), 0
	s.SQL(stream + sink(proxy.Address, ", format = 'csv'"))
	s.Turmoil(proxy, 3, *kills, 4000, func() {
		s.SQL(fmt.Sprintf("INSERT INTO s SELECT generate_series(%d, %d)", sent+1, sent+200))
		sent += 200
	})
	s.Eventually(testbed.Numbered("%d", sent), func() string {
		seen := map[string]bool{}
		firsts := slices.DeleteFunc(strings.Fields(p.messages()), func(m string) (isRepeat bool) {
			isRepeat, seen[m] = seen[m], true
			return isRepeat
		})
		return strings.Join(firsts, "\n")
	})
}
