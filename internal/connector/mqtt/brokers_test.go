package mqtt_test

import (
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/eclipse/paho.golang/paho"
	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/listeners"
	"github.com/mochi-mqtt/server/v2/packets"

	"aurora-sql/conformance/testbed"
)

var kills = flag.Int("kills", 3, "how many times the seeded runs kill the server")

func TestMain(m *testing.M) { testbed.Main(m) }

// startMochi runs a broker in this process.
func startMochi(t testing.TB, password string, secure *tls.Config) (*mochi.Server, string) {
	t.Helper()
	broker := mochi.New(&mochi.Options{Logger: slog.New(slog.DiscardHandler)})
	listener := listeners.NewTCP(listeners.Config{ID: "tcp", Address: "127.0.0.1:0", TLSConfig: secure})
	testbed.Check(t, broker.AddHook(&gate{password: password}, nil))
	testbed.Check(t, broker.AddListener(listener))
	testbed.Check(t, broker.Serve())
	t.Cleanup(func() { go broker.Close() }) // it can deadlock with a client that is leaving
	return broker, listener.Address()
}

// gate admits the clients that have its password, to any topic but private.
type gate struct {
	mochi.HookBase
	password string
}

func (*gate) Provides(event byte) bool {
	return event == mochi.OnConnectAuthenticate || event == mochi.OnACLCheck
}

func (g *gate) OnConnectAuthenticate(client *mochi.Client, p packets.Packet) bool {
	// Mochi 2.7 takes a read lock twice for a client that has a receive maximum, and so may deadlock.
	client.Properties.Props.ReceiveMaximum = 0
	client.State.Inflight.ResetSendQuota(0)
	return string(p.Connect.Password) == g.password
}

func (*gate) OnACLCheck(_ *mochi.Client, topic string, _ bool) bool { return topic != "private" }

// startMosquitto runs the real broker, with more lines of configuration.
func startMosquitto(t testing.TB, lines ...string) *testbed.Daemon {
	t.Helper()
	program, address := testbed.Find(t, "mosquitto", "/usr/sbin/mosquitto"), testbed.FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	config := filepath.Join(t.TempDir(), "mosquitto.conf")
	lines = append([]string{"user root", "allow_anonymous true", "set_tcp_nodelay true", "listener " + port + " " + host}, lines...)
	testbed.Check(t, os.WriteFile(config, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return testbed.StartDaemon(t, address, syscall.SIGTERM, func() *exec.Cmd { return exec.Command(program, "-c", config) })
}

// withEachBroker runs a test against the broker in this process, and against Mosquitto.
func withEachBroker(t *testing.T, test func(t *testing.T, s *testbed.Server, address string)) {
	t.Run("mochi", func(t *testing.T) {
		_, address := startMochi(t, "", nil)
		test(t, testbed.Start(t), address)
	})
	t.Run("mosquitto", func(t *testing.T) {
		address := startMosquitto(t).Address
		test(t, testbed.Start(t), address)
	})
}

// peer is another client of the broker.
type peer struct {
	t      testing.TB
	client *paho.Client

	mu       sync.Mutex
	received []string
}

func connectPeer(t testing.TB, address string) *peer {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	testbed.Check(t, err)
	p := &peer{t: t}
	p.client = paho.NewClient(paho.ClientConfig{Conn: conn, PacketTimeout: testbed.Patience, OnPublishReceived: []func(paho.PublishReceived) (bool, error){p.receive}})
	_, err = p.client.Connect(context.Background(), &paho.Connect{CleanStart: true, Properties: &paho.ConnectProperties{ReceiveMaximum: new(uint16(60_000)), RequestProblemInfo: true}})
	testbed.Check(t, err)
	t.Cleanup(func() { _ = p.client.Disconnect(&paho.Disconnect{}) })
	return p
}

func (p *peer) receive(r paho.PublishReceived) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.received = append(p.received, string(r.Packet.Payload))
	return true, nil
}

func (p *peer) subscribe() *peer {
	p.t.Helper()
	_, err := p.client.Subscribe(context.Background(), &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: "t", QoS: 1}}})
	testbed.Check(p.t, err)
	return p
}

func (p *peer) messages() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.received, "\n")
}

func (p *peer) send(message *paho.Publish) {
	p.t.Helper()
	_, err := p.client.Publish(context.Background(), message)
	testbed.Check(p.t, err)
}

// publish sends the rows from one number to another to the topic t.
func (p *peer) publish(qos byte, from, to int) {
	p.t.Helper()
	for n := from; n <= to; n++ {
		p.send(&paho.Publish{Topic: "t", QoS: qos, Payload: fmt.Appendf(nil, `{"n":%d}`, n)})
	}
}

const (
	stream = "CREATE STREAM s (n int);"
	rows   = "TABLE history.s"
)

func source(address, more string) string {
	return "CREATE SOURCE i INTO s FROM mqtt WITH (url = 'mqtt://" + address + "', topic = 't'" + more + ")"
}

func sink(address, more string) string {
	return "CREATE SINK o FROM s INTO mqtt WITH (url = 'mqtt://" + address + "', topic = 't'" + more + ")"
}
