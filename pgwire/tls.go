package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"

	"github.com/xdg-go/scram"

	"aurora-sql/internal/base/sqlerr"
)

// encryption is a server's means of TLS.
type encryption struct {
	config  *tls.Config
	binding scram.ChannelBinding
}

func newEncryption(certificate *tls.Certificate) *encryption {
	if certificate == nil {
		return nil
	}
	e := &encryption{config: &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12}}
	if leaf, err := x509.ParseCertificate(certificate.Certificate[0]); err == nil {
		// A signature without a hash function, such as Ed25519, defines no binding, and none is offered.
		e.binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	}
	return e
}

// encrypt accepts an SSLRequest. Nothing past the request has been read, so plain text that came with
// it goes to the handshake and fails it. Deadlines are still set on the socket underneath.
func (c *conn) encrypt() (net.Conn, error) {
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return nil, err
	}
	carrier := &carrier{Conn: c.socket}
	secure := &secureSocket{tls.Server(carrier, c.server.encryption.config), carrier}
	c.in.socket, c.out.socket, c.binding = secure, secure, c.server.encryption.binding
	return secure, secure.Handshake()
}

// checkEncryption refuses plain text from another machine if the server has a certificate. It does not
// apply to cancel requests, which libpq sends in plain text even for a session that has TLS.
func (c *conn) checkEncryption() error {
	_, encrypted := c.in.socket.(*secureSocket)
	peer, isTCP := c.socket.RemoteAddr().(*net.TCPAddr)
	if c.server.encryption == nil || encrypted || isTCP && peer.IP.IsLoopback() {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidAuthorization, "this server takes connections from other machines only with TLS").
		WithHint("Connect with sslmode=verify-full or sslmode=require.")
}

// secureSocket is a TLS connection that can be read without waiting.
type secureSocket struct {
	*tls.Conn
	carrier *carrier
}

func (s *secureSocket) readArrived(p []byte) int {
	s.carrier.hurried = true
	n, _ := s.Read(p) // TLS keeps part of a record through a time-out, and repeats any other failure
	s.carrier.hurried = false
	return n
}

// carrier is the socket under TLS.
type carrier struct {
	net.Conn
	hurried bool // a read times out at once if nothing has arrived
}

func (c *carrier) Read(p []byte) (int, error) {
	if !c.hurried {
		return c.Conn.Read(p)
	}
	if n := readArrived(c.Conn, p); n > 0 {
		return n, nil
	}
	return 0, os.ErrDeadlineExceeded
}
