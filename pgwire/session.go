// Package pgwire speaks the PostgreSQL protocol. It knows nothing of SQL: it turns messages into
// calls on a Session, and gives the session a Client through which to answer.
package pgwire

import (
	"context"
	"io"
	"net"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/types"
)

// Opener starts the session of a new connection. The session reports its parameters, such as
// server_version, through the client before it returns.
type Opener func(client Client, startup Startup) (Session, error)

// Startup is what is known of a connection when its session opens.
type Startup struct {
	PID           int32
	Address       net.Addr
	ServerAddress net.Addr
	Parameters    map[string]string // as the client sent them: user, database, options and settings
	Role          uint32            // that of the Challenge which it has met
	Trusted       bool              // it was asked for no password
}

// Session is the SQL side of one connection. It owns prepared statements and portals, because SQL
// can name them too. Calls come from one goroutine.
//
// A context ends when the client cancels or leaves or the server shuts down, and its cause is the
// error to return.
type Session interface {
	// Query runs the statements of a simple Query message, and ends their implicit transaction.
	Query(ctx context.Context, sql string) error
	Parse(ctx context.Context, statement, sql string, parameterOIDs []uint32) error
	Bind(ctx context.Context, binding Binding) error
	// DescribeStatement and DescribePortal return nil columns if there will be no rows.
	DescribeStatement(name string) (parameterOIDs []uint32, columns []Column, err error)
	DescribePortal(name string) ([]Column, error)
	// Execute runs a portal for at most maxRows rows, or for all if that is 0.
	Execute(ctx context.Context, portal string, maxRows int64) error
	CloseStatement(name string)
	ClosePortal(name string)
	// Sync ends the implicit transaction of the extended protocol.
	Sync(ctx context.Context) error
	// Fail is called before any error goes to the client, whoever raised it.
	Fail()
	// Status is 'I' when idle, 'T' in a transaction and 'E' in a failed one.
	Status() byte
	// Idle is called as the session begins to wait for its client, and the result, unless nil, when
	// a message has come. In between, any goroutine may end the connection.
	Idle(end func(cause error)) (stop func())
	Close()
}

// Binding is a Bind message. Its slices are valid during the call only.
type Binding struct {
	Portal, Statement string
	Parameters        [][]byte // nil for NULL
	BinaryParameters  []bool   // one for each parameter
	BinaryResults     []bool   // none for all text, one for all columns, or one for each
}

// Column describes a column of a result.
type Column struct {
	Name      string
	Type      types.Type
	TableOID  uint32
	Attribute int16
	Binary    bool
}

// Severity is the level of a message that is not an error.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Client is a session's way to answer. Output is buffered: it goes out when the buffer fills, on
// Flush, and whenever the protocol requires. A failure to write ends the call's context.
type Client interface {
	// Describe sends a RowDescription, which a simple query does before its rows.
	Describe(columns []Column)
	// Send sends whole, framed DataRow or CopyData messages, as package rowformat makes them.
	Send(messages []byte) error
	Complete(tag string)
	Suspended()
	EmptyQuery()
	Notify(severity Severity, notice *sqlerr.Error)
	ReportParameter(name, value string)
	// SetCharset has SQL, the names of statements and portals, errors and parameters' values converted between
	// UTF-8 and a character set from now on. The session itself converts rows, Bind's values and columns' names.
	SetCharset(set *charset.Charset)
	// Flush is called before waiting for rows. From then until the session's call returns, a client
	// that leaves is noticed at once.
	Flush() error

	// CopyIn starts a COPY FROM STDIN. What is left unread of it is discarded. The context is
	// the call's, or one derived from it.
	CopyIn(ctx context.Context, columns int, binary bool) (CopySource, error)
	// BeginCopyOut and EndCopyOut enclose the messages of a COPY TO STDOUT.
	BeginCopyOut(columns int, binary bool)
	EndCopyOut()
}

// CopySource is the data of a COPY FROM STDIN. Read returns io.EOF at CopyDone, and an error at
// CopyFail or when its context ends.
type CopySource interface {
	io.Reader
	// Ready reports whether more has arrived, so that a Read would not have to wait.
	Ready() bool
}
