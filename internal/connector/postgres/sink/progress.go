package sink

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
)

// The table of progress is in the schema of the sink's own, so that the two are dumped and restored together.
const (
	progressTable      = "aurora_sinks"
	progressColumns    = "identity text PRIMARY KEY, sink text NOT NULL, target text NOT NULL, mark text NOT NULL, written_at timestamptz NOT NULL"
	progressPrivileges = "SELECT, INSERT, UPDATE, DELETE"
)

func (t *target) progress() string { return connect.Identifier(t.schema, progressTable) }

func (t *target) identity() string { return connect.Literal(t.spec.Identity) }

// lockKey is that of the advisory lock which each of the sink's transactions holds. Unlike a row's lock, it shows who has it.
func (t *target) lockKey() string { return connect.Literal("x"+t.spec.Identity) + "::bit(64)::bigint" }

// opening begins a transaction, once any other of this sink has ended. The log may let go of rows as soon as it commits, so
// its commit has to be durable whatever the user's settings are.
func (t *target) opening() string {
	return `BEGIN ISOLATION LEVEL READ COMMITTED;
		SELECT pg_catalog.set_config('synchronous_commit', 'on', true) WHERE pg_catalog.current_setting('synchronous_commit') = 'off';
		SELECT pg_catalog.pg_advisory_xact_lock(` + t.lockKey() + ");"
}

// readMark gives the sink's stored mark, or nil, after some other statements.
func (t *target) readMark(ctx context.Context, before string) (*driver.Mark, error) {
	if t.progressOID == "" {
		return nil, nil
	}
	rows, err := t.query(ctx, "%s SELECT mark FROM %s WHERE identity = %s", before, t.progress(), t.identity())
	if len(rows) == 0 {
		return nil, err
	}
	mark, err := driver.ParseMark(rows[0][0])
	return &mark, err
}

var errMoved = sqlerr.New(sqlerr.SerializationFailure, "the sink's position in PostgreSQL is not the one that it had stored there").
	WithDetail("PostgreSQL has been restored, or another copy of this server is running the sink.")

// expectMark is readMark for a sink that knows what the mark should be.
func (t *target) expectMark(ctx context.Context, before string, expected driver.Mark) error {
	mark, err := t.readMark(ctx, before)
	if err == nil && (mark == nil || *mark != expected) {
		return errMoved
	}
	return err
}

// commitMark stores a mark, and commits.
func (t *target) commitMark(ctx context.Context, mark driver.Mark) error {
	return t.exec(ctx, `INSERT INTO %s (identity, sink, target, mark, written_at) VALUES (%s, %s, %s, '%s', pg_catalog.now())
		ON CONFLICT (identity) DO UPDATE SET mark = excluded.mark, written_at = excluded.written_at; COMMIT`,
		t.progress(), t.identity(), connect.Literal(t.spec.Name), connect.Literal(t.name), mark)
}

func (t *target) forgetMark(ctx context.Context) error {
	if t.progressOID == "" {
		return nil
	}
	if err := t.endAbandoned(ctx); err != nil {
		return err
	}
	return t.exec(ctx, "%s DELETE FROM %s WHERE identity = %s; COMMIT", t.opening(), t.progress(), t.identity())
}

// endAbandoned ends any session that an earlier run has left within a transaction. PostgreSQL may not have noticed that its
// client has gone, and would keep its locks until it did.
func (t *target) endAbandoned(ctx context.Context) error {
	return t.exec(ctx, `SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_locks JOIN pg_catalog.pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = %s
			AND datname = pg_catalog.current_database() AND usename = session_user`, t.lockKey())
}
