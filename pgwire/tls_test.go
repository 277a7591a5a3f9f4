package pgwire

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// farListener reports the clients of a loopback socket as those of another machine.
type farListener struct{ net.Listener }

func (l farListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return farSocket{socket.(*net.TCPConn)}, nil
}

type farSocket struct{ *net.TCPConn }

func (farSocket) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func selfSigned(t *testing.T) *tls.Certificate {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}
}

func TestPlainTextIsForLoopbackOnceThereIsACertificate(t *testing.T) {
	startServerWith(t, listen(t), selfSigned(t)).connect()
	startServerWith(t, farListener{listen(t)}, nil).connect()

	s := startServerWith(t, farListener{listen(t)}, selfSigned(t))
	c := s.dial()
	c.send(startup("guarded"))
	c.expect("FATAL 28000, EOF") // before any password is asked for

	c = s.dial()
	c.send(&pgproto3.SSLRequest{})
	if _, err := c.socket.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	c.socket = tls.Client(c.socket, &tls.Config{InsecureSkipVerify: true})
	c.Frontend = pgproto3.NewFrontend(c.socket, c.socket)
	c.send(startup("guarded"))
	c.expect("AuthenticationSASL")
}
