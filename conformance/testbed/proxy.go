package testbed

import (
	"net"
	"sync"
	"testing"
)

// Proxy passes TCP connections on to another address on this machine, and breaks them on demand.
type Proxy struct {
	Address string

	mu     sync.Mutex
	target string
	down   bool
	fuse   int // the bytes that may pass before all connections are cut, or 0
	blown  func()
	open   map[net.Conn]bool
}

// NewProxy starts a proxy, which lasts as long as the test.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	p := &Proxy{Address: listener.Addr().String(), target: target, open: map[net.Conn]bool{}}
	t.Cleanup(func() {
		listener.Close()
		p.SetDown(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p
}

// SetTarget sends later connections to another address.
func (p *Proxy) SetTarget(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

// SetDown begins or ends an outage, in which every connection is closed.
func (p *Proxy) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down = down; down {
		p.cut()
	}
}

// Cut closes the present connections.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// CutAfter closes the connections once so many more bytes have passed, in either direction, even within a message. The
// channel is closed then.
func (p *Proxy) CutAfter(bytes int) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	done := make(chan struct{})
	p.fuse, p.blown = max(bytes, 1), func() { close(done) }
	return done
}

func (p *Proxy) cut() {
	for conn := range p.open {
		conn.Close()
	}
	clear(p.open)
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	if upstream := p.dial(client); upstream != nil {
		go p.copy(client, upstream)
		p.copy(upstream, client)
	}
}

func (p *Proxy) dial(client net.Conn) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return nil
	}
	upstream, err := net.Dial("tcp", p.target)
	if err != nil {
		return nil
	}
	p.open[client], p.open[upstream] = true, true
	return upstream
}

func (p *Proxy) copy(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		n, blown := p.allow(n)
		_, writeErr := to.Write(buffer[:n])
		if blown != nil {
			p.Cut()
			blown()
		}
		if readErr != nil || writeErr != nil {
			return
		}
	}
}

// allow says how many of some bytes may pass. If they are the last, it also gives the function to call after the cut.
func (p *Proxy) allow(bytes int) (allowed int, blown func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fuse == 0 || bytes < p.fuse {
		p.fuse = max(p.fuse-bytes, 0)
		return bytes, nil
	}
	allowed, p.fuse = p.fuse, 0
	return allowed, p.blown
}
