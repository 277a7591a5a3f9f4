package mirror

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/format"
)

// A new slot comes with a snapshot that has exactly the transactions before the slot's start. If no table follows the
// stream, that slot becomes the source's. Otherwise it is a temporary one, and the other tables are brought up to its start
// in the same commit as the copies. Either way the commit has all the tables at one moment.

const (
	// tidyTime bounds the dropping of a slot whose snapshot has been abandoned.
	tidyTime = 2 * time.Second
	// slotPatience is how long the creation of a slot may take before the user is told why.
	slotPatience = 5 * time.Second
)

var errSlotWaits = sqlerr.New(sqlerr.ObjectInUse, "the copy is waiting for transactions in PostgreSQL to end").
	WithHint("To find them, run there: SELECT * FROM pg_stat_activity WHERE backend_xid IS NOT NULL; TABLE pg_prepared_xacts.")

func (a *attempt) copyTables(ctx context.Context, pending []*table) (err error) {
	if a.control.publishes {
		if err := a.control.publish(ctx, pending); err != nil {
			return err
		}
	}
	isFirst := len(a.having((*table).follows)) == 0
	if isFirst {
		if a.saved.System, err = a.control.dropSlot(ctx); err != nil {
			return err
		}
	}
	batch := a.Begin()
	start, err := a.copyInto(ctx, batch, pending, isFirst)
	if err != nil {
		if isFirst { // it would hold on to WAL for as long as the source fails, or is paused
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
			defer cancel()
			_, _ = a.control.dropSlot(ctx) // failing that, the next attempt drops it
		}
		return err
	}
	a.saved.LSN = start
	return driver.CommitWith(batch, placeRecord, a.saved)
}

func (a *attempt) copyInto(ctx context.Context, batch driver.Batch, pending []*table, isFirst bool) (start lsn, err error) {
	s, err := open(ctx, a.Spec(), replication)
	if err != nil {
		return 0, err
	}
	defer s.close()
	stopTimer := a.Clock().AfterFunc(slotPatience, func() { a.Outage(errSlotWaits) })
	start, err = s.beginSnapshot(ctx, isFirst)
	if stopTimer(); err != nil {
		return 0, err
	}
	if err := a.lock(ctx, s, pending); err != nil {
		return 0, err
	}
	if !isFirst {
		if err := a.newFollower(batch, start).follow(ctx); err != nil {
			return 0, err
		}
	}
	for _, t := range pending {
		if err := a.copyTable(ctx, s, batch, t); err != nil {
			return 0, err
		}
		t.Baseline, t.auditedAt = baselineOf(t), start
		if err := batch.SetStale(t.Relation, nil); err != nil {
			return 0, err
		}
		if err := t.save(batch); err != nil {
			return 0, err
		}
	}
	return start, nil
}

// beginSnapshot creates a slot, which waits for the transactions that are writing, and gives its start.
func (s *session) beginSnapshot(ctx context.Context, isLasting bool) (lsn, error) {
	if err := s.exec(ctx, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return 0, err
	}
	slot := s.slot
	if !isLasting {
		slot = fmt.Sprintf("%s_copy_%d", slot, s.PID())
	}
	created, err := pglogrepl.CreateReplicationSlot(ctx, s.PgConn, slot, "pgoutput",
		pglogrepl.CreateReplicationSlotOptions{Temporary: !isLasting, Mode: pglogrepl.LogicalReplication, SnapshotAction: "USE_SNAPSHOT"})
	if err != nil {
		return 0, explain(err)
	}
	start, err := pglogrepl.ParseLSN(created.ConsistentPoint)
	if err != nil {
		return 0, errProtocol
	}
	return start, nil
}

// lock keeps DDL from the tables until they have been copied. A snapshot is no defence against TRUNCATE or a rewrite, so
// the attempt starts again if any DDL has come since it was taken.
func (a *attempt) lock(ctx context.Context, s *session, tables []*table) error {
	targets := lists.Map(tables, func(t *table) string { return t.upstream.target() })
	if err := s.exec(ctx, "LOCK "+strings.Join(targets, ", ")+" IN ACCESS SHARE MODE"); sqlerr.Is(err, sqlerr.UndefinedTable) {
		return setbacks{}
	} else if err != nil {
		return err
	}
	then, err := s.describe(ctx, namesOf(tables))
	if err != nil {
		return err
	}
	if _, err := a.control.audit(ctx, tables); err != nil {
		return err
	}
	for _, t := range tables {
		u := t.upstream
		if !reflect.DeepEqual(then[u.name], u) || s.publishes && len(u.toAlter(t.Relation)) > 0 {
			return setbacks{}
		}
		if cause := s.checkPublished(u, t.Relation, u.leaves()); cause != nil {
			return stopping(t, cause)
		}
	}
	return nil
}

// target names a table with its partitions, but without its heirs.
func (u *upstream) target() string {
	if u.Kind == partitionedTable {
		return u.sql()
	}
	return "ONLY " + u.sql()
}

// copyTable replaces the rows of a mirror with those of the session's snapshot.
func (a *attempt) copyTable(ctx context.Context, s *session, batch driver.Batch, t *table) error {
	columns := lists.Map(t.Columns, func(c catalog.Column) string { return connect.Identifier(c.Name) })
	sql := "RESET enable_seqscan; SELECT " + strings.Join(columns, ", ") + " FROM " + t.upstream.target()
	if t.upstream.Kind == partitionedTable { // the lock does not keep a partition from being attached
		oids := lists.Map(t.upstream.Members, func(m member) string { return strconv.FormatUint(uint64(m.OID), 10) })
		sql += " WHERE tableoid = ANY ('{" + strings.Join(oids, ",") + "}')"
	}
	rows, bytes := newRowBuffer(t.Relation), 0
	flush := func() error {
		a.CountBytes(bytes)
		bytes = 0
		return rows.flush(batch)
	}
	rows.addTruncation()
	results := s.Exec(ctx, sql) // after an early return, closing the session ends it
	for results.NextResult() {
		for result := results.ResultReader(); result.NextRow(); {
			if len(result.Values()) != len(t.Columns) {
				return errProtocol
			}
			for i, value := range result.Values() {
				if bytes += len(value); !rows.addValue(i, value) {
					return stopping(t, rows.errUnfit(i))
				}
			}
			if rows.endRow(format.Insert); rows.Full() {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	err := explain(results.Close())
	if isBadText(err) {
		return stopping(t, sqlerr.From(err))
	} else if err != nil {
		return err
	}
	return flush()
}
