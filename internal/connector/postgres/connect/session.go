package connect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// fixSettings makes the text of values exact and the same on every server, and lifts the time limits that are meant for
// people. A setting that the server's version lacks is passed over. These are not parameters of the connection, because a
// pooler would refuse them there.
const fixSettings = `SELECT pg_catalog.set_config(name, value, false) FROM (VALUES
	('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
	('bytea_output', 'hex'), ('standard_conforming_strings', 'on'), ('array_nulls', 'on'), ('lc_monetary', 'C'),
	('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
	('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0'),
	('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3')
) AS fixed (name, value) WHERE pg_catalog.current_setting(name, true) IS NOT NULL`

// Open starts a session. It has the user's own search_path, on which triggers may rely, unless an adjustment sets
// another in RuntimeParams.
func Open(ctx context.Context, spec *driver.Spec, adjustments ...func(*pgconn.Config)) (*pgconn.PgConn, error) {
	config, err := configure(spec)
	if err != nil {
		return nil, err
	}
	for _, adjust := range adjustments {
		adjust(config)
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, connectionError(err)
	}
	if _, err := Query(ctx, conn, fixSettings); err != nil {
		Close(conn)
		return nil, err
	}
	return conn, nil
}

// Close ends a session, without waiting long for a server that does not listen.
func Close(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed in any case
}

// Query runs statements by the simple protocol, and gives the rows of the last as text, with "" for NULL.
func Query(ctx context.Context, conn *pgconn.PgConn, sql string) ([][]string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, Error(err)
	}
	var rows [][]string
	for _, values := range results[len(results)-1].Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Identifier quotes a name, or the parts of a qualified one.
func Identifier(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// Literal quotes text for a session that Open has started.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Error gives a failure of pgconn with PostgreSQL's SQLSTATE, detail and hint, or else as a lost connection. Nil, the end
// of a context and errors that have a SQLSTATE of ours stay as they are.
func Error(err error) error {
	if _, ours := errors.AsType[*sqlerr.Error](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return relay("PostgreSQL reports", refusal)
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "lost the connection to PostgreSQL: %w", err)
}

func connectionError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return relay("could not connect to PostgreSQL", refusal)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if attempts, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = attempts.Unwrap()
	}
	// There is a line for each attempt, and those with and without TLS often fail alike.
	causes := slices.Compact(strings.Split(err.Error(), "\n"))
	return sqlerr.New(sqlerr.UnableToConnect, "could not connect to PostgreSQL: %s", strings.Join(causes, "; "))
}

func relay(prefix string, refusal *pgconn.PgError) *sqlerr.Error {
	code := sqlerr.Code(refusal.Code)
	if len(code) != len(sqlerr.ConnectionFailure) || code.IsIntervention() { // a client would take that to be about its own session
		code = sqlerr.ConnectionFailure
	}
	err := sqlerr.New(code, "%s: %w", prefix, refusal)
	err.Message, err.Detail, err.Hint, err.Where = prefix+": "+refusal.Message, refusal.Detail, refusal.Hint, refusal.Where
	return err
}
