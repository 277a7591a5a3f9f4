package conformance

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/server"
)

// startSecureServer gives a server with TLS and a password, and a URL that insists on channel binding.
func startSecureServer(t *testing.T) (*testServer, string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"localhost"}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	s := startServer(t, func(config *server.Config) {
		config.Password, config.Certificate = "own", &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	})
	return s, strings.Replace(s.urlAs("aurora", "own"), "sslmode=disable", "sslmode=require&channel_binding=require", 1)
}

// askForTLS sends an SSLRequest, and perhaps more in the same packet.
func askForTLS(t *testing.T, s *testServer, more ...pgproto3.FrontendMessage) net.Conn {
	socket, err := net.Dial("tcp", s.Addr().String())
	check(t, err)
	t.Cleanup(func() { socket.Close() })
	check(t, socket.SetDeadline(time.Now().Add(patience)))
	c := &client{HijackedConn: &pgconn.HijackedConn{Conn: socket, Frontend: pgproto3.NewFrontend(socket, socket)}}
	c.send(t, append([]pgproto3.FrontendMessage{&pgproto3.SSLRequest{}}, more...)...)
	answer := make([]byte, 1)
	_, err = socket.Read(answer)
	check(t, err)
	expect(t, string(answer), "S")
	return socket
}

var anyCertificate = &tls.Config{InsecureSkipVerify: true}

func TestCancelRequestOverTLS(t *testing.T) {
	s, url := startSecureServer(t)
	reader := connect(t, url)
	defer reader.close()
	follow(t, reader)

	secure := tls.Client(askForTLS(t, s), anyCertificate)
	request, err := (&pgproto3.CancelRequest{ProcessID: reader.PID, SecretKey: reader.SecretKey}).Encode(nil)
	check(t, err)
	_, err = secure.Write(request)
	check(t, err)
	_, err = io.ReadAll(secure)
	check(t, err)

	expect(t, reader.answer(t), "ERROR 57014\n")
	expect(t, reader.query(t, selectOne), justOne)
}

func TestPlainTextAfterAnSSLRequestEndsTheConnection(t *testing.T) {
	s, _ := startSecureServer(t)
	socket := askForTLS(t, s, &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "aurora"}})
	if tls.Client(socket, anyCertificate).Handshake() == nil {
		t.Fatal("the handshake succeeded")
	}
}

func TestStreamingCopyOverTLS(t *testing.T) {
	const rows = 100_000
	s, url := startSecureServer(t)
	reader := s.connectAs(t, "aurora", "own")
	follow(t, reader)
	writer, err := pgconn.Connect(bounded(t), url)
	check(t, err)
	defer writer.Close(context.WithoutCancel(t.Context()))

	var data strings.Builder
	for i := range rows {
		fmt.Fprintf(&data, "%d,%d\n", i, i)
	}
	pause, resume := io.Pipe()
	defer resume.Close()
	ctx, done := bounded(t), make(chan error, 1)
	go func() {
		_, err := writer.CopyFrom(ctx, io.MultiReader(strings.NewReader(data.String()), pause), "COPY ticks FROM STDIN WITH (streaming, format csv)")
		done <- err
	}()
	for i := range rows { // all arrive while the COPY is still open
		expect(t, string(reader.receive(t).(*pgproto3.DataRow).Values[0]), fmt.Sprint(i))
	}
	check(t, resume.Close())
	check(t, <-done)
}

func TestPsqlSetsAPasswordOverTLS(t *testing.T) {
	s, url := startSecureServer(t)
	// With no terminal, psql reads the new password from its input, and sends only a verifier.
	psqlAt(t, url, "CREATE USER ann;\n\\password ann\nnew\nnew\n")
	expect(t, s.connectAs(t, "ann", "new").query(t, "SELECT current_user"), "current_user\nann\nSELECT 1\n")
}
