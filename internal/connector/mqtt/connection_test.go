package mqtt_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/listeners"
	"github.com/mochi-mqtt/server/v2/packets"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mqtt"
)

func TestBadOptionsAreRefused(t *testing.T) {
	s, nowhere := testbed.Start(t), testbed.FreeAddress(t)
	s.SQL(stream)
	with := func(options string) string {
		return "CREATE SOURCE i INTO s FROM mqtt WITH (" + strings.ReplaceAll(options, "HOST", nowhere) + ")"
	}
	for sql, text := range map[string]string{
		with("url = 'http://HOST', topic = 't'"):                          "mqtt://, mqtts://",
		with("url = 'mqtt://u:sesame#@HOST', topic = 't'"):                "percent-encoded",
		with("url = 'mqtt://127.0.0.1:99999', topic = 't'"):               "port",
		with("url = 'mqtt://HOST/t', topic = 't'"):                        "path",
		with("url = 'mqtt://HOST', topic = 'a/#/b'"):                      "misplaced wildcard",
		with("url = 'mqtt://HOST', topic = 'a+'"):                         "misplaced wildcard",
		source("u:sesame@"+nowhere, ", password = 'x'"):                   "also given in the URL",
		source(nowhere, ", qos = 3"):                                      "between 0 and 2",
		source(nowhere, ", tls_ca = 'x'"):                                 "without TLS",
		source(nowhere, ", format = 'text', timestamp_unit = 'seconds'"):  "timestamp_unit",
		source(nowhere, ", client_id = '"+strings.Repeat("x", 1<<16)+"'"): "longer than",
		strings.Replace(sink(nowhere, ""), "'t'", "'t/+'", 1):             "wildcards",
	} {
		if refusal := s.Refuse(sql, "22023", text); strings.Contains(refusal.Message, "sesame") {
			t.Errorf("the error has the password: %s", refusal.Message)
		}
	}
	s.SQL("CREATE TABLE k (n int PRIMARY KEY)")
	s.Refuse(strings.Replace(sink(nowhere, ", envelope = 'upsert', key = 'n'"), "FROM s", "FROM k", 1), "22023", "no key")
	s.Refuse(source(nowhere, ""), "08001", "connection refused")
}

func TestWhatIsNoBrokerOfMQTT5IsNamed(t *testing.T) {
	s := testbed.Start(t)
	s.SQL(stream)
	const accepted = "\x20\x03\x00\x00\x00"
	for _, c := range []struct{ answer, code, text string }{
		{"\x20\x02\x00\x01", "0A000", "speaks only MQTT 3.1.1"},
		{"\x20\x03\x00\x84\x00", "0A000", "speaks only MQTT 3.1.1"},
		{"HTTP/1.1 400 Bad Request\r\n\r\n", "08001", "does not answer as an MQTT broker"},
		{"", "08001", "MQTT 5 broker"},
		{"\x20\xff\xff\xff\x7f", "08006", "malformed"},
		{accepted + "\x30\xff\xff\xff\xff\xff\x7f", "08006", "malformed"},
		{accepted + "\x32\x03\xff\xffx", "08006", "malformed"},
		{accepted + "\x00\x00", "08006", "malformed"},
		{accepted + "\xe0\x01\x8b", "08006", "server shutting down"},
	} {
		address := testbed.Serve(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, c.answer)
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		})
		s.Refuse(source(address, ""), c.code, c.text)
	}
}

func TestTLSAndPasswords(t *testing.T) {
	secure, certificate := testbed.SelfSigned(t)
	_, address := startMochi(t, "open/sesame", secure)
	s := testbed.Start(t)
	s.SQL(stream + "CREATE STREAM back (n int); CREATE SECRET pw AS 'open/sesame'")
	read := "CREATE SOURCE i INTO back FROM mqtt WITH (url = 'mqtts://" + address + "', user = 'plant', "
	trust := "tls_ca = '" + certificate + "', "
	s.Refuse(read+"topic = 't')", "08001", "certificate")
	s.Refuse(read+trust+"password = 'wrong', topic = 't')", "28P01", "bad user name or password")
	s.Refuse(read+trust+"password = SECRET pw, topic = 'private')", "28000", "refused the subscription: not authorized")
	s.SQL(read + trust + "password = SECRET pw, topic = 't')")
	s.SQL("CREATE SINK o FROM s INTO mqtt WITH (url = 'mqtts://plant:open%2Fsesame@" + address + "', " + trust + "topic = 't'); INSERT INTO s VALUES (1)")
	s.Await("TABLE history.back", "1")
	s.SQL("CREATE SINK denied FROM s INTO mqtt WITH (url = 'mqtts://plant:open%2Fsesame@" + address + "', " + trust + "topic = 'private')")
	s.AwaitState("denied", "failed", "refused a message: not authorized")
	if shown := s.SQL("SHOW CREATE SINK o") + s.SQL("TABLE aurora.connectors") + s.Log(); strings.Contains(shown, "sesame") {
		t.Errorf("the password shows in:\n%s", shown)
	}
}

func TestWebSocket(t *testing.T) {
	address := testbed.FreeAddress(t)
	broker, _ := startMochi(t, "", nil)
	testbed.Check(t, broker.AddListener(listeners.NewWebsocket(listeners.Config{ID: "ws", Address: address})))
	broker.Listeners.Serve("ws", broker.EstablishConnection)
	s, with := testbed.Start(t), " mqtt WITH (url = 'ws://"+address+"/mqtt', topic = 't')"
	s.SQL(stream + "CREATE STREAM back (n int); INSERT INTO s SELECT generate_series(1, 500)")
	s.Eventually("<nil>", func() string { // that listener opens in the background
		_, err := s.Try("CREATE SOURCE i INTO back FROM" + with)
		return fmt.Sprint(err)
	})
	s.SQL("CREATE SINK o FROM s INTO" + with)
	s.Await("TABLE history.back", testbed.Numbered("%d", 500))
}

func TestWhatTheBrokerDoesNotOfferIsRefused(t *testing.T) {
	broker, s := startMosquitto(t, "max_qos 1", "retain_available false"), testbed.Start(t)
	s.SQL(stream)
	s.Refuse(source(broker.Address, ", qos = 2"), "0A000", "allows only QoS 1")
	s.Refuse(sink(broker.Address, ", qos = 2"), "0A000", "allows only QoS 1")
	s.Refuse(sink(broker.Address, ", retain = true"), "0A000", "retained")
}

// strictHook asks for a ping each second, and counts some kinds of packet.
type strictHook struct {
	mochi.HookBase
	pings, acks atomic.Int64
}

func (*strictHook) Provides(event byte) bool {
	return event == mochi.OnPacketEncode || event == mochi.OnPacketRead
}

func (*strictHook) OnPacketEncode(_ *mochi.Client, p packets.Packet) packets.Packet {
	if p.FixedHeader.Type == packets.Connack {
		p.Properties.ServerKeepAlive, p.Properties.ServerKeepAliveFlag = 1, true
	}
	return p
}

func (h *strictHook) OnPacketRead(client *mochi.Client, p packets.Packet) (packets.Packet, error) {
	if client.ID == "aurora" && p.FixedHeader.Type == packets.Pingreq {
		h.pings.Add(1)
	} else if p.FixedHeader.Type == packets.Puback {
		h.acks.Add(1)
	}
	return p, nil
}

// slowIntake holds up any commit that has messages, as a slow query would.
type slowIntake struct {
	driver.Intake
	driver.Batch
	spec           *driver.Spec
	ready, goAhead chan struct{}
	added          int
	commits        atomic.Int64
}

type noPartition struct{ driver.Partition }

func (noPartition) SetUnread(bool) {}

func (in *slowIntake) Spec() *driver.Spec             { return in.spec }
func (*slowIntake) Clock() clock.Clock                { return clock.System{} }
func (*slowIntake) Logger() *slog.Logger              { return nil }
func (*slowIntake) Timeline() int64                   { return 0 }
func (*slowIntake) Saved(string) map[string][]byte    { return nil }
func (*slowIntake) Hold(int64) error                  { return nil }
func (*slowIntake) Partition(string) driver.Partition { return noPartition{} }
func (in *slowIntake) Ready()                         { close(in.ready) }
func (in *slowIntake) Begin() driver.Batch            { return in }
func (*slowIntake) Save(string, []byte)               {}
func (*slowIntake) Full() bool                        { return false }
func (in *slowIntake) Add(*driver.Message) error      { in.added++; return nil }

func (in *slowIntake) Commit() error {
	if in.added > 0 {
		<-in.goAhead
		in.added = 0
		in.commits.Add(1)
	}
	return nil
}

func TestASlowCommitHoldsBackAcknowledgementsButNotPings(t *testing.T) {
	hook := &strictHook{}
	broker, address := startMochi(t, "", nil)
	testbed.Check(t, broker.AddHook(hook, nil))
	options := driver.Options{Declared: mqtt.Kind.Source.Options, Given: map[string]string{"url": "mqtt://" + address, "topic": "t"}}
	in := &slowIntake{spec: &driver.Spec{Options: options}, ready: make(chan struct{}), goAhead: make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- mqtt.Kind.Source.Run(ctx, in) }()
	<-in.ready
	connectPeer(t, address).publish(1, 1, 200)
	s, pings := testbed.Start(t), hook.pings.Load()
	s.Eventually("true", func() string { return fmt.Sprint(hook.pings.Load() >= pings+2) })
	if hook.acks.Load() > 0 {
		t.Error("messages were acknowledged before their commit")
	}
	close(in.goAhead)
	s.Eventually("200", func() string { return fmt.Sprint(hook.acks.Load()) })
	if cancel(); !errors.Is(<-ended, context.Canceled) || in.commits.Load() > 20 {
		t.Errorf("the source failed, or made too many commits: %d", in.commits.Load())
	}
}
