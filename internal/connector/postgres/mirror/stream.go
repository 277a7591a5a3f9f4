package mirror

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/exec/notify"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
	"aurora-sql/internal/connector/postgres/connect"
)

const (
	heartbeat = 5 * time.Second
	// inboxBytes is small, because the tables may have taken most of the memory.
	inboxBytes = 4 << 20
	// slabBytes is how much memory is allocated at a time for small messages.
	slabBytes = 64 << 10
)

// stream is a session that reads the slot. One goroutine receives its messages. Another reports to PostgreSQL, which keeps
// the session alive however long the source takes over them.
type stream struct {
	session *session
	// inbox has the messages, and then nil if there has been a failure.
	inbox   *mailbox.Inbox[[]byte]
	failure error

	durable atomic.Uint64
	report  notify.Signal
	close   func()
}

func openStream(ctx context.Context, rt driver.Runtime, from lsn) (*stream, error) {
	session, err := open(ctx, rt.Spec(), replication)
	if err != nil {
		return nil, err
	}
	arguments := []string{"proto_version '1'", "publication_names " + connect.Literal(connect.Identifier(session.publication))}
	err = pglogrepl.StartReplication(ctx, session.PgConn, session.slot, from, pglogrepl.StartReplicationOptions{Mode: pglogrepl.LogicalReplication, PluginArgs: arguments})
	if err != nil {
		session.close()
		return nil, explain(err)
	}
	session.input.watched = true
	s := &stream{session: session, inbox: mailbox.NewInbox[[]byte](), report: notify.NewSignal()}
	s.inbox.Limit = inboxBytes
	s.confirm(from)
	ctx, cancel := context.WithCancel(ctx)
	var receiver, reporter sync.WaitGroup
	receiver.Go(func() {
		s.failure = guard.Run(rt.Logger(), "receiving changes", func() error { return s.receive(ctx) })
		_ = s.inbox.Put(ctx, nil, 0) // nobody is left to tell
	})
	reporter.Go(func() {
		if guard.Run(rt.Logger(), "reporting progress", func() error { return s.sendReports(ctx, rt) }) != nil {
			session.Conn().Close() // which the receiver finds
		}
	})
	s.close = func() {
		cancel()
		reporter.Wait()
		session.close()
		receiver.Wait()
	}
	return s, nil
}

// confirm lets the slot move on to a place, all before which is on our disk.
func (s *stream) confirm(durable lsn) {
	s.durable.Store(uint64(durable))
	s.report.Raise()
}

func (s *stream) receive(ctx context.Context) error {
	var slab []byte
	for {
		message, err := s.session.Frontend().Receive()
		if err != nil {
			return explain(err)
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			data := message.Data
			if len(data) == 0 {
				return errProtocol
			}
			if data[0] == pglogrepl.PrimaryKeepaliveMessageByteID && data[len(data)-1] != 0 { // it asks for a reply
				s.report.Raise()
			}
			if len(data) > cap(slab)-len(slab) {
				slab = make([]byte, 0, max(len(data), slabBytes))
			}
			slab = append(slab[len(slab):], data...)
			if err := s.inbox.Put(ctx, slab, len(data)); err != nil {
				return err
			}
		case *pgproto3.ErrorResponse:
			err := explain(pgconn.ErrorResponseToPgError(message))
			if isBadText(err) { // the slot would send it again for ever
				err = sqlerr.From(err).WithHint("%s Then run ALTER SOURCE … REFRESH.", sqlerr.From(err).Hint)
			}
			return err
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			return sqlerr.New(sqlerr.ConnectionFailure, "PostgreSQL has ended the replication, as it does when it shuts down")
		}
	}
}

func (s *stream) sendReports(ctx context.Context, rt driver.Runtime) error {
	beat := notify.NewSignal()
	stop := rt.Clock().AfterFunc(heartbeat, beat.Raise)
	defer func() { stop() }()
	for {
		var status pglogrepl.StandbyStatusUpdate
		select {
		case <-ctx.Done():
			return nil
		case <-s.report:
		case <-beat:
			status.ReplyRequested, stop = true, rt.Clock().AfterFunc(heartbeat, beat.Raise)
		}
		status.WALWritePosition, status.ClientTime = lsn(s.durable.Load()), rt.Clock().Now()
		if err := s.session.Conn().SetWriteDeadline(time.Now().Add(driver.ConnectTimeout)); err != nil {
			return err
		}
		if err := pglogrepl.SendStandbyStatusUpdate(ctx, s.session.PgConn, status); err != nil {
			return err
		}
	}
}
