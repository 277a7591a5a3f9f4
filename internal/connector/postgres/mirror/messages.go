package mirror

import (
	"context"
	"slices"

	"github.com/jackc/pglogrepl"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
)

// read deals with one message of the stream.
func (f *follower) read(ctx context.Context, message []byte) error {
	r := reader{rest: message}
	if r.byte() == pglogrepl.PrimaryKeepaliveMessageByteID {
		// PostgreSQL has sent all that it has to before this place. Within a transaction, the place may be that of its commit.
		if sent := r.lsn(); f.commitAt == 0 {
			f.reached = max(f.reached, sent)
		}
		return nil
	}
	r.bytes(walHeader - 1)
	var err error
	switch pglogrepl.MessageType(r.byte()) {
	case pglogrepl.MessageTypeBegin:
		if f.commitAt = r.lsn(); f.commitAt >= f.goal {
			return errReached
		}
	case pglogrepl.MessageTypeCommit:
		r.bytes(1 + 8) // its flags and its start
		f.reached, f.commitAt = max(f.reached, r.lsn()), 0
	case pglogrepl.MessageTypeInsert:
		err = f.readChange(&r, format.Insert)
	case pglogrepl.MessageTypeUpdate:
		err = f.readChange(&r, format.UpdateAfter)
	case pglogrepl.MessageTypeDelete:
		err = f.readChange(&r, format.Delete)
	case pglogrepl.MessageTypeRelation:
		if l := r.layout(); !r.malformed {
			err = f.rebind(ctx, l)
		}
	case pglogrepl.MessageTypeTruncate:
		if oids := r.truncated(); !r.malformed {
			err = f.truncate(oids)
		}
	case pglogrepl.MessageTypeType, pglogrepl.MessageTypeOrigin:
	default:
		return errProtocol
	}
	if r.malformed {
		return errProtocol
	}
	return err
}

func (f *follower) readChange(r *reader, op format.Op) error {
	r.change(&f.change)
	switch b, described := f.bindings[f.change.oid]; {
	case r.malformed || !described || f.commitAt == 0:
		return errProtocol
	case b != nil:
		return b.add(&f.change, op)
	}
	return nil
}

// rebind takes a table's layout, which comes before its first change, and again after any DDL. The audit that it calls for
// keeps a change from being applied to rows which that DDL has made wrong.
func (f *follower) rebind(ctx context.Context, l layout) (err error) {
	suspects := lists.Filter(f.following, func(t *table) bool {
		mayHave := f.byOID[l.oid] == t || f.byOID[l.oid] == nil && t.upstream.Kind == partitionedTable
		return mayHave && t.auditedAt <= f.commitAt
	})
	if len(suspects) > 0 {
		if err := f.audit(ctx, suspects); err != nil {
			return err
		}
	}
	if f.bindings[l.oid] = nil; f.byOID[l.oid] != nil {
		f.bindings[l.oid], err = bind(f.byOID[l.oid], l)
	}
	return err
}

func (f *follower) truncate(oids []uint32) error {
	done := map[*table]bool{}
	for _, oid := range oids {
		b := f.bindings[oid]
		if b == nil || done[b.table] {
			continue
		}
		isSpared := func(m member) bool { return !slices.Contains(oids, m.OID) }
		if isSpared(b.upstream.Members[0]) && slices.ContainsFunc(b.upstream.leaves(), isSpared) {
			return recopying(b.table, "a partition has been truncated") // the mirror does not know which rows that had
		}
		done[b.table] = true
		b.rows.addTruncation()
	}
	return nil
}
