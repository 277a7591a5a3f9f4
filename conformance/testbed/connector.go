package testbed

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"
)

// AwaitState waits until a connector is in a state, with some text in its last error. It gives that error.
func (s *Server) AwaitState(connector, state, text string) (lastError string) {
	s.t.Helper()
	want := state + ": " + text
	s.Eventually(want, func() string {
		got := s.SQL("SELECT state || ': ' || coalesce(last_error, '') FROM aurora.connectors WHERE name = '" + connector + "'")
		if rest, ok := strings.CutPrefix(got, state+": "); ok && strings.Contains(rest, text) {
			lastError = rest
			return want
		}
		return got
	})
	return lastError
}

// SelfSigned gives the settings of a TLS server on this machine, and its certificate as PEM text.
func SelfSigned(t testing.TB) (*tls.Config, string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	Check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Check(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}
	return config, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
}

// Serve answers each connection with a function, for as long as the test lasts, and gives its address.
func Serve(t testing.TB, answer func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				answer(conn)
			}()
		}
	}()
	return listener.Addr().String()
}
