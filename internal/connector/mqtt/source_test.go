package mqtt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eclipse/paho.golang/paho"

	"aurora-sql/conformance/testbed"
)

func TestASourceHasEachMessageWithItsTopicAndProperties(t *testing.T) {
	withEachBroker(t, func(t *testing.T, s *testbed.Server, address string) {
		p := connectPeer(t, address)
		for qos := range byte(3) {
			s.SQL(fmt.Sprintf(`CREATE STREAM s (room text, n int, h jsonb);
				CREATE SOURCE i INTO s FROM mqtt WITH (url = 'mqtt://%s', topic = 'plant/+', qos = %d)
				AS SELECT split_part(topic, '/', 2), (value ->> 'n')::int, headers`, address, qos))
			p.send(&paho.Publish{Topic: "plant/attic", QoS: 2, Payload: []byte(`{"n": 1}`), Properties: &paho.PublishProperties{User: paho.UserProperties{{Key: "unit", Value: "C"}}}})
			p.send(&paho.Publish{Topic: "other", QoS: 2, Payload: []byte(`{"n": 9}`)})
			p.send(&paho.Publish{Topic: "plant/hall", QoS: 2, Payload: []byte(`{"n": 2}`)})
			s.Await(rows, `attic|1|{"unit": "C"}`+"\nhall|2|{}")
			s.SQL("DROP STREAM s CASCADE")
		}
	})
}

func TestMessagesWaitForTheSourceAndARetainedOneComesOnce(t *testing.T) {
	withEachBroker(t, func(t *testing.T, s *testbed.Server, address string) {
		p := connectPeer(t, address)
		p.send(&paho.Publish{Topic: "t", QoS: 1, Retain: true, Payload: []byte(`{"n": 1}`)})
		s.SQL(stream + source(address, ""))
		s.Await(rows, "1")
		s.Stop()
		p.publish(1, 2, 2)
		s.Resume()
		s.Await(rows, "1\n2")
		s.SQL("ALTER SOURCE i SET (qos = 2)")
		p.publish(1, 3, 3)
		s.Await(rows, "1\n2\n3")
	})
}

func TestBadAndOversizedMessagesAreListedAndTheRestGoOn(t *testing.T) {
	withEachBroker(t, func(t *testing.T, s *testbed.Server, address string) {
		s.SQL(stream + source(address, ", max_message_size = '1kB'"))
		p := connectPeer(t, address)
		padded := func(size int) []byte { return []byte(`{"n": 0, "pad": "` + strings.Repeat("x", size) + `"}`) }
		for _, payload := range [][]byte{[]byte("{broken"), padded(2000), padded(3 << 20)} {
			p.send(&paho.Publish{Topic: "t", QoS: 1, Payload: payload})
		}
		wordy := &paho.PublishProperties{}
		for range 4 {
			wordy.User.Add("note", strings.Repeat("y", 60_000))
		}
		p.send(&paho.Publish{Topic: "t", QoS: 1, Payload: []byte(`{"n": 0}`), Properties: wordy})
		p.publish(1, 1, 1)
		s.Await(rows, "1")
		s.Expect("SELECT count(*), count(*) FILTER (WHERE detail LIKE '%the limit is%'), count(*) FILTER (WHERE data LIKE '%pad%') FROM aurora.rejects", "4|3|2")
	})
}

func TestALostSessionStopsTheSourceUntilItIsAccepted(t *testing.T) {
	broker, s := startMosquitto(t), testbed.Start(t)
	s.SQL(stream + source(broker.Address, ""))
	connectPeer(t, broker.Address).publish(1, 1, 1)
	s.Await(rows, "1")
	broker.Stop()
	s.AwaitState("i", "failed", "could not connect")
	broker.Resume()
	const wayOn = "ALTER SOURCE i SET (on_gap = 'skip')"
	s.AwaitState("i", "failed", wayOn)
	connectPeer(t, broker.Address).publish(1, 2, 2)
	s.Restart() // the broker now has a session again
	s.AwaitState("i", "failed", "has lost the source's session")
	s.Expect(rows, "1")
	s.SQL(wayOn)
	s.Await(rows, "1\n2")
	s.AwaitState("i", "running", "has lost the source's session")
	s.SQL("ALTER SOURCE i SET (on_gap = 'stop')")
	connectPeer(t, broker.Address).publish(1, 3, 3)
	s.Await(rows, "1\n2\n3")
}

func TestWhatTheOriginalReadAfterABackupIsAGap(t *testing.T) {
	address := startMosquitto(t).Address
	s, p := testbed.StartRestorable(t), connectPeer(t, address)
	s.SQL(stream + source(address, ", qos = 2"))
	restore := s.BackUp()
	s.AwaitState("i", "running", "")
	p.publish(2, 1, 1)
	s.Await(rows, "1")
	restore()
	s.SQL("ALTER SOURCE i RESUME")
	s.AwaitState("i", "failed", "a backup or a copy")
	s.Restart()
	s.AwaitState("i", "failed", "a backup or a copy")
	s.SQL("ALTER SOURCE i SET (on_gap = 'skip')")
	p.publish(2, 2, 2)
	s.Await("SELECT max(n) FROM history.s", "2")
	s.SQL("ALTER SOURCE i SET (on_gap = 'stop')")
	p.publish(2, 3, 3)
	s.Await("SELECT max(n) FROM history.s", "3")
}

func TestARestartOfABrokerWithPersistenceLosesNothing(t *testing.T) {
	broker, s := startMosquitto(t, "persistence true", "persistence_location "+t.TempDir()+"/"), testbed.Start(t)
	s.SQL(stream + source(broker.Address, ""))
	s.SQL("ALTER SOURCE i PAUSE")
	connectPeer(t, broker.Address).publish(1, 1, 3)
	broker.Stop()
	broker.Resume()
	s.SQL("ALTER SOURCE i RESUME")
	s.Await(rows, "1\n2\n3")
}

// The manual gives these limits.
func TestMosquittoQueuesAThousandMessagesForAnAbsentSource(t *testing.T) {
	broker, s := startMosquitto(t), testbed.Start(t)
	s.SQL(stream + source(broker.Address, ""))
	s.SQL("ALTER SOURCE i PAUSE")
	p := connectPeer(t, broker.Address)
	p.publish(1, 1, 1100)
	s.SQL("ALTER SOURCE i RESUME")
	s.Await("SELECT count(*) FROM history.s", "1000")
	p.publish(1, 2000, 2000)
	s.Await("SELECT n FROM history.s WHERE n >= 1000", "1000\n2000")
}

func TestASuccessorWithTheSameClientIDHasASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	broker, s := startMosquitto(t), testbed.Start(t)
	s.SQL(stream + strings.Replace(source(broker.Address, ", client_id = 'plant'"), "'t'", "'old'", 1))
	s.SQL("DROP SOURCE i;" + source(broker.Address, ", client_id = 'plant'"))
	p := connectPeer(t, broker.Address)
	p.send(&paho.Publish{Topic: "old", QoS: 1, Payload: []byte(`{"n": 0}`)})
	p.publish(1, 1, 1)
	s.Await(rows, "1")
}

func TestDroppingASourceEndsItsSession(t *testing.T) {
	broker, address := startMochi(t, "", nil)
	s := testbed.Start(t)
	s.SQL(stream + source(address, ", client_id = 'plant'"))
	hasSession := func() string {
		_, exists := broker.Clients.Get("plant")
		return fmt.Sprint(exists)
	}
	s.Eventually("true", hasSession)
	s.SQL("DROP SOURCE i")
	s.Eventually("false", hasSession)
}

func TestTwoConnectorsCannotShareAClientID(t *testing.T) {
	t.Parallel()
	_, address := startMochi(t, "", nil)
	s := testbed.Start(t)
	s.SQL(stream + source(address, ", client_id = 'plant'"))
	s.SQL("CREATE STREAM other (n int);" + strings.Replace(source(address, ", client_id = 'plant'"), "i INTO s", "j INTO other", 1))
	s.AwaitState("j", "failed", "the same client_id")
	connectPeer(t, address).publish(1, 1, 2)
	s.Await(rows, "1\n2")
}

func TestASourceWithAUniqueKeyIsExactAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	broker, s := startMosquitto(t, "max_queued_messages 0"), testbed.StartProcess(t)
	proxy, p, sent := testbed.NewProxy(t, broker.Address), connectPeer(t, broker.Address), 0
	s.SQL("CREATE STREAM s (n int) WITH (unique_key = 'n', unique_for = '1 hour');" + source(proxy.Address, ""))
	s.Turmoil(proxy, 1, *kills, 3000, func() {
		p.publish(1, sent+1, sent+200)
		sent += 200
	})
	s.Await(rows, testbed.Numbered("%d", sent))
}

// Each failure here waits for the recovery from the one before. If a connection breaks while Mosquitto 2.0.11 is sending
// PUBRELs again, it goes back to sending their messages, which the standard forbids.
func TestASourceOfQoS2IsExactAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	broker, s := startMosquitto(t, "max_queued_messages 0"), testbed.StartProcess(t)
	proxy, p, sent := testbed.NewProxy(t, broker.Address), connectPeer(t, broker.Address), 0
	s.SQL(stream + source(proxy.Address, ", qos = 2"))
	random := rand.New(rand.NewPCG(2, 0))
	publish := func(count int) {
		p.publish(2, sent+1, sent+count)
		sent += count
	}
	settle := func() {
		publish(1)
		s.Await(rows, testbed.Numbered("%d", sent))
	}
	for range *kills {
		proxy.CutAfter(random.IntN(3000))
		publish(200)
		settle()
		publish(1 + random.IntN(200))
		s.Restart()
		settle()
	}
}
