package mirror

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/jackc/pglogrepl"

	"aurora-sql/internal/connector/driver"
)

const (
	// never is the goal of a follower that has none.
	never lsn = math.MaxUint64
	// quietCommit is how often the place is stored while only other tables change, so that the slot can move on.
	quietCommit = time.Second
	// Audits are this far apart, or further if they would take more than a twentieth of the time.
	auditInterval = time.Second
	auditShare    = 20
	// bufferedBytes is how much of the stream the tables' buffers gather between them.
	bufferedBytes = 1 << 20
	// walHeader comes before a message of pgoutput: the kind, two places and a time.
	walHeader = 1 + 3*8
)

var errReached = errors.New("the goal has been reached")

// follower applies the stream of changes to the tables that follow it. One that has a goal adds all that comes before it to a
// single batch, and leaves that open.
type follower struct {
	*attempt
	following []*table
	stream    *stream
	batch     driver.Batch
	goal      lsn

	reached  lsn // the batch has the transactions before it
	commitAt lsn // the place of the commit of the transaction that is being read, or 0 between transactions
	end      lsn // of the WAL, as far as is known
	buffered int

	byOID    map[uint32]*table   // for each member
	bindings map[uint32]*binding // nil for a table that is not mirrored
	change   change

	nextCommit, nextAudit time.Time
	audited               string // PostgreSQL's snapshot before the last audit of all the tables
}

func (a *attempt) newFollower(batch driver.Batch, goal lsn) *follower {
	f := &follower{attempt: a, following: a.having((*table).follows), batch: batch, goal: goal, reached: a.saved.LSN, bindings: map[uint32]*binding{}}
	f.indexMembers()
	return f
}

func (f *follower) follow(ctx context.Context) (err error) {
	if f.reached >= f.goal {
		return nil
	}
	if _, err := f.control.idleSlot(ctx); err != nil {
		return err
	}
	if f.stream, err = openStream(ctx, f, f.reached); err != nil {
		return err
	}
	defer f.stream.close()
	if f.goal == never {
		f.Ready()
	}
	err = f.stream.inbox.Drain(ctx, f, func(messages [][]byte) error { return f.take(ctx, messages) })
	if errors.Is(err, errReached) {
		err = f.flush()
	}
	return cmp.Or(err, f.Hold(0))
}

func isCommit(message []byte) bool {
	return len(message) > walHeader && message[0] == pglogrepl.XLogDataByteID && pglogrepl.MessageType(message[walHeader]) == pglogrepl.MessageTypeCommit
}

// take deals with the messages that have arrived. It commits after the last whole transaction among them, so a commit has
// one transaction when the source is keeping up, and many when it is not.
func (f *follower) take(ctx context.Context, messages [][]byte) error {
	last, bytes := len(messages)-1, 0
	for last >= 0 && !isCommit(messages[last]) {
		last--
	}
	defer func() { f.CountBytes(bytes) }()
	for i, message := range messages {
		if message == nil {
			return f.stream.failure
		}
		bytes, f.buffered = bytes+len(message), f.buffered+len(message)
		err := f.read(ctx, message)
		switch {
		case err != nil:
		case f.reached >= f.goal:
			err = errReached
		case f.goal == never && isCommit(message) && (i == last || f.batch.Full()):
			err = f.commit()
		case f.buffered >= bufferedBytes:
			err = f.flush()
		}
		if err != nil {
			return err
		}
	}
	return f.keepUp(ctx)
}

// keepUp does what is due.
func (f *follower) keepUp(ctx context.Context) error {
	now := f.Clock().Now()
	if !now.Before(f.nextAudit) {
		if err := f.auditAll(ctx); err != nil {
			return err
		}
		f.nextAudit = now.Add(auditInterval + min(auditShare*f.Clock().Now().Sub(now), time.Minute))
	}
	f.SetLag(int64(max(f.end, f.commitAt, f.reached) - f.reached))
	if f.goal == never && f.commitAt == 0 && f.reached > f.saved.LSN && !now.Before(f.nextCommit) {
		return f.commit()
	}
	return nil
}

// auditAll audits every table, unless no transaction has ended in PostgreSQL since it last did.
func (f *follower) auditAll(ctx context.Context) error {
	snapshot, err := queryOne[string](ctx, f.control, "SELECT to_json(pg_current_snapshot()::text)")
	if err != nil || snapshot == f.audited {
		return err
	}
	f.audited = snapshot
	return f.audit(ctx, f.following)
}

func (f *follower) audit(ctx context.Context, tables []*table) (err error) {
	if f.end, err = f.control.audit(ctx, tables); err != nil {
		return err
	}
	f.indexMembers()
	for oid, b := range f.bindings {
		if t := f.byOID[oid]; t != nil && b == nil {
			return recopying(t, "the changes of a new partition have been passed over")
		}
	}
	return nil
}

func (f *follower) indexMembers() {
	f.byOID = map[uint32]*table{}
	for _, t := range f.following {
		for _, m := range t.upstream.Members {
			f.byOID[m.OID] = t
		}
	}
}

// flush hands the buffered changes to the batch.
func (f *follower) flush() error {
	f.buffered = 0
	for _, t := range f.following {
		if t.rows == nil || t.rows.Len == 0 {
			continue
		}
		if err := t.rows.flush(f.batch); err != nil {
			return err
		}
		t.rows.shrink()
	}
	return nil
}

func (f *follower) commit() error {
	if err := f.flush(); err != nil {
		return err
	}
	for _, t := range f.following {
		if t.unsaved {
			if err := t.save(f.batch); err != nil {
				return err
			}
		}
	}
	f.saved.LSN = f.reached
	if err := driver.CommitWith(f.batch, placeRecord, f.saved); err != nil {
		return err
	}
	f.stream.confirm(f.reached)
	f.batch, f.nextCommit = f.Begin(), f.Clock().Now().Add(quietCommit)
	return nil
}
