package testbed

import (
	"os"
	"syscall"
	"testing"

	"aurora-sql/conformance/testbed/kafkanode"
)

// StartKafka starts Apache Kafka, with settings such as "num.partitions=4". Stop kills it, and Resume starts it on the
// same data. AURORA_TEST_KAFKA names the directory of its jars, which kafkanode/pom.xml fetches.
func StartKafka(t testing.TB, settings ...string) *Daemon {
	t.Helper()
	jars := os.Getenv("AURORA_TEST_KAFKA")
	if jars == "" {
		Lacking(t, "Apache Kafka (AURORA_TEST_KAFKA)")
	}
	node := kafkanode.Node{Jars: jars, Dir: t.TempDir(), Address: FreeAddress(t), Controller: FreeAddress(t)}
	Check(t, node.Format(settings...))
	return StartDaemon(t, node.Address, syscall.SIGKILL, node.Command)
}

// StartKafkaBehindProxy is StartKafka for a broker that advertises the address of a proxy. Every client then goes
// through the proxy, whichever address it began with.
func StartKafkaBehindProxy(t testing.TB, settings ...string) (*Daemon, *Proxy) {
	t.Helper()
	proxy := NewProxy(t, "")
	broker := StartKafka(t, append([]string{"advertised.listeners=PLAINTEXT://" + proxy.Address}, settings...)...)
	proxy.SetTarget(broker.Address)
	return broker, proxy
}
