package driver

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// ConnectTimeout bounds each step in making a connection. As a limit on the network, it runs in real time.
const ConnectTimeout = 10 * time.Second

// Scheme is a way for a kind's URL to begin.
type Scheme struct {
	Name string
	Port int // unless the URL has one
	TLS  bool
}

// Endpoint is a server that the option url names.
type Endpoint struct {
	URL *url.URL
	// Address is the host and port, which is all of the URL that an error may quote.
	Address string
	TLS     *tls.Config // nil for none
}

// Endpoint reads a URL from the option url, together with TLSOptions.
func (o Options) Endpoint(text string, schemes []Scheme) (*Endpoint, error) {
	parsed, err := url.Parse(strings.TrimSpace(text)) // its error would quote the URL
	i := slices.IndexFunc(schemes, func(s Scheme) bool { return err == nil && s.Name == parsed.Scheme })
	if i < 0 || parsed.Hostname() == "" || parsed.Fragment != "" {
		beginnings := lists.Map(schemes, func(s Scheme) string { return s.Name + "://" })
		return nil, InvalidOption("url", "must be a URL that begins with one of: %s", strings.Join(beginnings, ", ")).
			WithHint("Characters such as #, / and ? in a password must be percent-encoded.")
	}
	port := cmp.Or(parsed.Port(), strconv.Itoa(schemes[i].Port))
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, InvalidOption("url", "must have a port between 1 and 65535")
	}
	e := &Endpoint{URL: parsed, Address: net.JoinHostPort(parsed.Hostname(), port)}
	if e.TLS, err = o.TLS(schemes[i].TLS); e.TLS != nil {
		e.TLS.ServerName = parsed.Hostname()
	}
	return e, err
}

// IsBare reports whether the URL has neither a path nor a query.
func (e *Endpoint) IsBare() bool { return len(e.URL.Path) <= 1 && e.URL.RawQuery == "" }

// LoginOptions are for kinds whose servers know users by a name and a password.
var LoginOptions = []Option{
	{Name: "user", Type: Text, Doc: "The user's name, unless the URL has it."},
	{Name: "password", Type: Password, Doc: "The user's password, unless the URL has it."},
}

// Login gives the user and the password, each of which may be in the URL or in LoginOptions.
func (o Options) Login(e *Endpoint) (user, password string, err error) {
	user = e.URL.User.Username()
	password, _ = e.URL.User.Password()
	for i, inURL := range []string{user, password} {
		if name := LoginOptions[i].Name; inURL != "" && o.Has(name) {
			return "", "", InvalidOption(name, "is also given in the URL")
		}
	}
	return cmp.Or(user, o.Text("user")), cmp.Or(password, o.Text("password")), nil
}

// Dial connects, with TLS if the URL asks for it.
func (e *Endpoint) Dial(ctx context.Context) (net.Conn, error) {
	conn, err := e.DialTCP(ctx)
	if err != nil {
		return nil, err
	}
	return e.Secure(ctx, conn)
}

// DialTCP is the first half of Dial.
func (e *Endpoint) DialTCP(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: ConnectTimeout}).DialContext(ctx, "tcp", e.Address)
	if err != nil {
		return nil, e.Unreachable(err)
	}
	return conn, nil
}

// Secure is the second half of Dial. It closes the connection if it fails.
func (e *Endpoint) Secure(ctx context.Context, conn net.Conn) (net.Conn, error) {
	if e.TLS == nil {
		return conn, nil
	}
	ctx, cancel := context.WithTimeout(ctx, ConnectTimeout)
	defer cancel()
	secure := tls.Client(conn, e.TLS)
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, e.Unreachable(err)
	}
	return secure, nil
}

// Unreachable is the error for a connection that could not be made.
func (e *Endpoint) Unreachable(cause error) *sqlerr.Error {
	return sqlerr.New(sqlerr.UnableToConnect, "could not connect to %s: %w", e.Address, cause)
}

// Lost is the error for a connection that has broken.
func (e *Endpoint) Lost(cause error) *sqlerr.Error {
	return sqlerr.New(sqlerr.ConnectionFailure, "lost the connection to %s: %w", e.Address, cause)
}
