package server

import (
	"context"
	"fmt"
	"net"
	"time"

	"aurora-sql/catalog/access"
)

// keepAlive finds within two minutes that a silent client's machine has gone.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: time.Minute, Interval: 10 * time.Second, Count: 6}

// listen refuses any address but loopback while the first superuser has no password.
func listen(address string, policy *access.Policy) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	if !resolved.IP.IsLoopback() && policy.Role(access.BootstrapSuperuser).Password == nil {
		return nil, fmt.Errorf("refusing to listen on %s, beyond loopback, while user %[2]s has no password: "+
			"set AURORA_PASSWORD, or start on loopback and run ALTER ROLE %[2]s PASSWORD '…'", address, access.BootstrapSuperuserName)
	}
	return (&net.ListenConfig{KeepAliveConfig: keepAlive}).Listen(context.Background(), "tcp", resolved.String())
}

func isExposed(listener net.Listener) bool { return !listener.Addr().(*net.TCPAddr).IP.IsLoopback() }
