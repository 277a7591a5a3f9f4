package files

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"aurora-sql/internal/connector/driver"
)

const (
	// stallTimeout is how long a connection may pass no bytes. As a limit on the network, it runs in real time.
	stallTimeout = time.Minute
	// maxReply bounds a reply that the library decodes. A page of a listing takes less than 2 MB.
	maxReply = 16 << 20
)

// newTransport uses no proxy of the server's environment, and leaves an object that was stored with a Content-Encoding as it is.
func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		TLSClientConfig: config, TLSHandshakeTimeout: driver.ConnectTimeout, IdleConnTimeout: stallTimeout / 2, DisableCompression: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: driver.ConnectTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn}, nil
		},
	}
}

// watchedConn fails once it has stalled. Progress in either direction also extends a wait in the other.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // this fails only if Read does
	return c.Conn.Read(buffer)
}

func (c watchedConn) Write(data []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // this fails only if Write does
	return c.Conn.Write(data)
}

// boundedReplies limits all but the ranges of objects, which are read into buffers of their own size.
type boundedReplies struct{ http.RoundTripper }

func (b boundedReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := b.RoundTripper.RoundTrip(request)
	if err == nil && (request.Header.Get("Range") == "" || reply.StatusCode >= http.StatusMultipleChoices) {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReply)
	}
	return reply, err
}
