package testbed

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Conn is a session with aurora-sql or with PostgreSQL, which lasts as long as its test.
type Conn struct {
	// Notices has the messages of those received so far.
	Notices []string

	t    testing.TB
	conn *pgconn.PgConn
}

// Connect opens a session.
func Connect(t testing.TB, dsn string) *Conn {
	t.Helper()
	c := &Conn{t: t}
	config, err := pgconn.ParseConfig(dsn)
	Check(t, err)
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { c.Notices = append(c.Notices, notice.Message) }
	c.conn, err = pgconn.ConnectConfig(t.Context(), config)
	Check(t, err)
	t.Cleanup(func() { _ = c.conn.Close(context.Background()) })
	return c
}

// Try runs statements, and gives the rows of the last: a line for each, with | between values, and NULL as that word.
func (c *Conn) Try(sql string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	results, err := c.conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		values := make([]string, len(row))
		for i, value := range row {
			if values[i] = string(value); value == nil {
				values[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return strings.Join(lines, "\n"), nil
}

// Run runs statements for as long as they take, or until a context ends.
func (c *Conn) Run(ctx context.Context, sql string) error { return c.conn.Exec(ctx, sql).Close() }

// SQL is Try for statements that have to succeed.
func (c *Conn) SQL(sql string) string {
	c.t.Helper()
	rows, err := c.Try(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

// Expect checks the rows of a query.
func (c *Conn) Expect(sql, want string) {
	c.t.Helper()
	if got := c.SQL(sql); got != want {
		c.t.Fatalf("%s gave:\n%s\nwant:\n%s", sql, got, want)
	}
}

// Refuse checks that a statement fails with a SQLSTATE, and that the error's message, detail or hint has some text.
func (c *Conn) Refuse(sql, code, text string) *pgconn.PgError {
	c.t.Helper()
	_, err := c.Try(sql)
	var refusal *pgconn.PgError
	if !errors.As(err, &refusal) {
		c.t.Fatalf("%s gave %v, want SQLSTATE %s", sql, err, code)
	}
	if all := refusal.Message + "\n" + refusal.Detail + "\n" + refusal.Hint; refusal.Code != code || !strings.Contains(all, text) {
		c.t.Fatalf("%s gave %s: %s\nwant %s with %q", sql, refusal.Code, all, code, text)
	}
	return refusal
}
