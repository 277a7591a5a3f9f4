package main

import (
	"context"
	"errors"
	"net"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// receiving is how a reader empties its socket, as flags of recv(2).
type receiving int

const (
	receiveBytes receiving = 0
	dropBytes    receiving = syscall.MSG_TRUNC // Linux frees them without a copy
)

// reader is a client that takes a query's results in binary, and looks at none of them.
type reader struct {
	socket *net.TCPConn
	done   chan struct{}
}

// subscribe returns once the query runs.
func (s server) subscribe(ctx context.Context, sql string, how receiving) (*reader, error) {
	conn, err := pgconn.Connect(ctx, s.URL)
	if err != nil {
		return nil, err
	}
	r := &reader{socket: conn.Conn().(*net.TCPConn), done: make(chan struct{})}
	raw, err := r.socket.SyscallConn()
	if err == nil {
		err = beginCopy(ctx, conn, "COPY ("+sql+") TO STDOUT (FORMAT binary)")
	}
	if err != nil {
		return nil, errors.Join(err, r.socket.Close())
	}
	go func() {
		defer close(r.done)
		discard(raw, how)
	}()
	return r, nil
}

func beginCopy(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	conn.Frontend().Send(&pgproto3.Query{String: sql})
	if err := conn.Frontend().Flush(); err != nil {
		return err
	}
	for {
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			return pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CopyOutResponse:
			return nil
		}
	}
}

// discard reads until either end closes the socket. If that is too soon, catchUp finds the query gone.
func discard(socket syscall.RawConn, how receiving) {
	space := make([]byte, 1<<20)
	_ = socket.Read(func(fd uintptr) (ended bool) {
		for {
			n, _, err := syscall.Recvfrom(int(fd), space, int(how))
			if n <= 0 && !errors.Is(err, syscall.EINTR) {
				return !errors.Is(err, syscall.EAGAIN)
			}
		}
	})
}

func (r *reader) close() {
	_ = r.socket.Close()
	<-r.done
}
