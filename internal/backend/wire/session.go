// Package wire is the adapter between the PostgreSQL protocol and sessions. Package pgwire frames the
// messages and knows no SQL; package session runs the SQL and knows no protocol.
//
// connection passes calls in, and client encodes what comes back: trains become DataRow and CopyData messages.
package wire

import (
	"context"
	"net"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/pgwire"
)

// Opener returns the function that opens a session for each connection.
func Opener(config session.Config) pgwire.Opener {
	return func(conn pgwire.Client, startup pgwire.Startup) (pgwire.Session, error) {
		login := session.Login{PID: startup.PID, Role: access.RoleID(startup.Role), Trusted: startup.Trusted, Parameters: startup.Parameters}
		if address, ok := startup.Address.(*net.TCPAddr); ok {
			login.Address = address.AddrPort()
		}
		if address, ok := startup.ServerAddress.(*net.TCPAddr); ok {
			login.ServerAddress = address.AddrPort()
		}
		out := &client{conn: conn}
		opened, err := session.Open(config, out, login)
		if err != nil {
			return nil, err
		}
		return &connection{opened, out}, nil
	}
}

// connection implements pgwire.Session. The methods that need no conversion are the session's own.
type connection struct {
	*session.Session
	client *client
}

func (c *connection) Query(ctx context.Context, sql string) error {
	defer c.client.endResult()
	return c.Session.Query(ctx, sql)
}

func (c *connection) Bind(ctx context.Context, binding pgwire.Binding) error {
	if err := c.decodeParameters(&binding); err != nil {
		return err
	}
	return c.Session.Bind(ctx, session.Binding(binding))
}

func (c *connection) Execute(ctx context.Context, portal string, maxRows int64) error {
	defer c.client.endResult()
	return c.Session.Execute(ctx, portal, maxRows)
}

func (c *connection) DescribeStatement(name string) ([]uint32, []pgwire.Column, error) {
	parameters, columns, err := c.Session.DescribeStatement(name)
	if err != nil {
		return nil, nil, err
	}
	oids := make([]uint32, len(parameters))
	for i, t := range parameters {
		oids[i] = t.OID()
	}
	described, err := c.client.describe(columns)
	return oids, described, err
}

func (c *connection) DescribePortal(name string) ([]pgwire.Column, error) {
	columns, err := c.Session.DescribePortal(name)
	if err != nil {
		return nil, err
	}
	return c.client.describe(columns)
}

var statusCodes = [...]byte{transaction.Idle: 'I', transaction.InBlock: 'T', transaction.Failed: 'E'}

func (c *connection) Status() byte { return statusCodes[c.Session.Status()] }
