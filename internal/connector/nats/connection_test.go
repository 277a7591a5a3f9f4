package nats_test

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"aurora-sql/conformance/testbed"
)

func TestBadOptionsAreRefused(t *testing.T) {
	s, nowhere := testbed.Start(t), testbed.FreeAddress(t)
	s.SQL(stream)
	for sql, text := range map[string]string{
		source(nowhere, "start = 'latest'"):                        `or "stream" must be given`,
		source(nowhere+"/s", "subject = 's'"):                      "path",
		source(nowhere+",mqtt://"+nowhere, "subject = 's'"):        "nats://, tls://",
		source(nowhere, `subject = E'a 5\r\nPUB b'`):               "without spaces",
		source(nowhere, "subject = 'a..b'"):                        "joined by dots",
		source(nowhere, "subject = '>.b'"):                         "last words",
		source(nowhere, "stream = 'a.b'"):                          "must be a name",
		source(nowhere, "stream = 'S', start = 'soon'"):            "earliest, latest, or a time",
		source(nowhere, "stream = 'S', start = 'infinity'"):        "earliest, latest, or a time",
		source(nowhere, "stream = 'S', token = 't', user = 'u'"):   "together",
		source(nowhere, "stream = 'S', creds = '/etc/user.creds'"): "not its name",
		sink(nowhere, "subject = 's.*'"):                           "wildcards",
	} {
		s.Refuse(sql, "22023", text)
	}
	s.Refuse(source(nowhere, "stream = 'S'"), "08001", "connection refused")
}

func TestAStreamThatWillNotDoIsRefused(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	for name, retention := range map[string]jetstream.RetentionPolicy{"queue": jetstream.WorkQueuePolicy, "interest": jetstream.InterestPolicy} {
		_, err := b.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{"s." + name}, Retention: retention})
		testbed.Check(t, err)
	}
	s.SQL(stream)
	s.Refuse(source(b.address, "stream = 'queue'"), "0A000", "WorkQueue")
	s.Refuse(source(b.address, "subject = 's.interest'"), "0A000", "Interest")
	s.Refuse(source(b.address, "subject = 's.*'"), "22023", "several streams")
	s.Refuse(source(b.address, "subject = 'x', stream = 'S'"), "22023", "not among the subjects")
	s.Refuse(source(b.address, "stream = 'T'"), "42704", "does not exist")
	s.Refuse(sink(b.address, "subject = 'x'"), "42704", "no stream")
	s.Refuse(sink(b.address, "subject = 's.queue', stream = 'S'"), "22023", "not among the subjects")
	s.Refuse(sink(startServer(t, server.Options{}).Addr().String(), "subject = 's.a'"), "55000", "--jetstream")
}

func TestTLSPasswordsAndPermissions(t *testing.T) {
	secure, certificate := testbed.SelfSigned(t)
	running := startServer(t, server.Options{JetStream: true, StoreDir: t.TempDir(), TLSConfig: secure, TLSTimeout: 60, AuthTimeout: 60, Users: []*server.User{
		{Username: "admin", Password: "admin"},
		{Username: "plant", Password: "sesame", Permissions: &server.Permissions{ // as the manual lists them
			Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
			Publish: &server.SubjectPermission{Allow: []string{"s.a", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO.S", "$JS.API.STREAM.MSG.GET.S",
				"$JS.API.CONSUMER.CREATE.S.>", "$JS.API.CONSUMER.DELETE.S.*", "$JS.API.CONSUMER.MSG.NEXT.S.*"}},
		}},
	}})
	b, s := connectTo(t, running, natsgo.UserInfo("admin", "admin"), natsgo.Secure(&tls.Config{InsecureSkipVerify: true})), testbed.Start(t)
	b.create(jetstream.StreamConfig{})
	s.SQL(stream + "CREATE STREAM back (n int)")
	with := " nats WITH (url = 'tls://plant@" + b.address + "', tls_ca = '" + certificate + "', "
	s.Refuse(source(b.address, "stream = 'S'"), "08001", "requires TLS")
	s.Refuse(strings.Replace(source(b.address, "stream = 'S'"), "nats://", "tls://", 1), "08001", "certificate")
	s.Refuse("CREATE SOURCE i INTO back FROM"+with+"password = 'wrong', stream = 'S')", "28000", "refused the credentials")
	s.SQL("CREATE SOURCE i INTO back FROM" + with + "password = 'sesame', stream = 'S')")
	s.SQL("CREATE SINK o FROM s INTO" + with + "password = 'sesame', subject = 's.a');" + insert(1, 500))
	s.Await("TABLE history.back", testbed.Numbered("%d", 500))
	s.SQL("CREATE SINK denied FROM s INTO" + with + "password = 'sesame', subject = 's.b')")
	s.AwaitState("denied", "failed", `Permissions Violation for Publish to "s.b"`)
	if shown := s.SQL("SHOW CREATE SINK o") + s.SQL("TABLE aurora.connectors") + s.Log(); strings.Contains(shown, "sesame") {
		t.Errorf("the password shows in:\n%s", shown)
	}
}

// A server without JetStream says so only to a client that it has let in.
func TestTokensAndCredentials(t *testing.T) {
	s, address := testbed.Start(t), startServer(t, server.Options{Authorization: "sesame", AuthTimeout: 60}).Addr().String()
	s.SQL(stream)
	s.Refuse(source(address, "stream = 'S'"), "28000", "credentials")
	s.Refuse(source(address, "stream = 'S', token = 'sesame'"), "55000", "JetStream")
	s.Refuse(source("sesame@"+address, "stream = 'S'"), "55000", "JetStream")

	must := func(text string, err error) string {
		testbed.Check(t, err)
		return text
	}
	operator, _ := nkeys.CreateOperator()
	account, _ := nkeys.CreateAccount()
	user, _ := nkeys.CreateUser()
	resolver := &server.MemAccResolver{}
	testbed.Check(t, resolver.Store(must(account.PublicKey()), must(jwt.NewAccountClaims(must(account.PublicKey())).Encode(operator))))
	address = startServer(t, server.Options{TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: resolver, AuthTimeout: 60}).Addr().String()
	seed, _ := user.Seed()
	creds, err := jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), seed)
	testbed.Check(t, err)
	s.Refuse(source(address, "stream = 'S'"), "28000", "credentials")
	s.Refuse(source(address, "stream = 'S', creds = '"+string(creds)+"'"), "55000", "JetStream")
}

func TestAServerThatTalksNonsenseDoesNoHarm(t *testing.T) {
	s := testbed.Start(t)
	s.SQL(stream)
	s.Refuse(source(testbed.Serve(t, func(conn net.Conn) { _, _ = io.WriteString(conn, "220 mail\r\n") }), "stream = 'S'"), "08001", "does not greet")
	for _, nonsense := range []string{"MSG a 1 999999999999999999\r\nx", "hmsg a 1 2 999999999999999999\r\nx", "MSG a 1 0\r\nMSG a 1 5\r\n"} {
		address := testbed.Serve(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, `INFO {"max_payload": 1000, "headers": true}`+"\r\n")
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if lines.Text() == "PING" {
					_, _ = io.WriteString(conn, "PONG\r\n")
				} else if strings.HasPrefix(lines.Text(), "PUB") {
					_, _ = io.WriteString(conn, nonsense)
				}
			}
		})
		s.Refuse(source(address, "stream = 'S'"), "08006", "malformed or oversized")
	}
}
