// Package tail prints the rows of a query as they come, as the command of that name does.
//
// It asks for a continuous query's changes with their progress, and prints a position once it is
// complete. After a lost connection it asks for the positions that follow, so it misses no row and repeats none.
package tail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Options are the command's flags, and its surroundings.
type Options struct {
	Query    string // or the name of a relation
	Format   string // table, csv or json
	Connect  func(context.Context) (*pgconn.PgConn, error)
	Clock    clock.Clock
	Out, Err io.Writer
}

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// follower is a query that is being printed.
type follower struct {
	Options
	sql       string // without EMIT CHANGES or SINCE, if it is followed by position
	since     string
	follows   bool
	resumable bool
	shown     int // how many of _diff and _position are printed
	complete  int64
	printer   *printer
	pending   [][]value // the rows of a position that is not complete
}

// Run prints until the query ends, fails or is interrupted.
func Run(ctx context.Context, options Options) error {
	conn, err := options.Connect(ctx)
	if err != nil {
		return err
	}
	f := &follower{Options: options, complete: -1}
	if err := f.prepare(ctx, conn); err != nil {
		return errors.Join(err, conn.Close(ctx))
	}
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		if conn != nil {
			before := f.complete
			err = f.print(ctx, conn)
			lost := conn.IsClosed()
			if _ = conn.Close(ctx); err == nil || !lost || !f.resumable || ctx.Err() != nil || errors.Is(err, errOutput) {
				return err
			}
			if f.complete > before {
				wait = firstRetry
			}
			fmt.Fprintf(f.Err, "The connection is lost (%v). Trying again, from position %d.\n", err, f.complete+1)
		}
		if err := f.sleep(ctx, wait); err != nil {
			return err
		}
		if conn, err = f.Connect(ctx); isAuthError(err) {
			return err
		}
	}
}

// isAuthError reports whether the server has refused the login, which retrying does not cure.
func isAuthError(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(failure.Code, "28")
}

func (f *follower) sleep(ctx context.Context, d time.Duration) error {
	passed := make(chan struct{})
	defer f.Clock.AfterFunc(d, func() { close(passed) })()
	select {
	case <-passed:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

var bareName = regexp.MustCompile(`^([\pL\pN_.]|"[^"]*")+$`)

// prepare asks the server whether the query ends, and whether it retracts rows.
func (f *follower) prepare(ctx context.Context, conn *pgconn.PgConn) error {
	f.sql = strings.TrimRight(strings.TrimSpace(f.Query), "; \t\r\n")
	named := bareName.MatchString(f.sql)
	if named {
		f.sql = "SELECT * FROM " + f.sql
	}
	query, err := sqlfront.ParseQuery(f.sql)
	if err != nil {
		return nil //nolint:nilerr // the server gives a better error, or runs it if it is another kind of statement
	}
	plan, err := explain(ctx, conn, f.sql)
	changes := query.Emit != nil
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == string(sqlerr.FeatureNotSupported) || named && plan.Ends {
		if ofChanges, other := explain(ctx, conn, f.sql+"\nEMIT CHANGES"); other == nil && !ofChanges.Ends {
			plan, changes, err = ofChanges, true, nil
		}
	}
	if f.follows = !plan.Ends && err == nil && (query.Emit == nil || !query.Emit.Progress); f.follows {
		f.strip(query)
		// Changes or running totals depend on where the query started, so a query with a relative start cannot resume
		// from a later position.
		f.resumable = !changes && !plan.Remembers || query.Since == nil || query.Since.Kind == sqlfront.SinceBeginning || query.Since.Kind == sqlfront.SincePosition
		if changes {
			f.shown = 2
		}
	}
	return err
}

// planSummary is the part of EXPLAIN's output that tail needs.
type planSummary struct {
	Ends      bool `json:"ends"`
	Remembers bool `json:"remembers"`
}

func explain(ctx context.Context, conn *pgconn.PgConn, sql string) (plan planSummary, err error) {
	result := conn.ExecParams(ctx, "EXPLAIN (FORMAT json) "+sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return plan, result.Err
	}
	err = json.Unmarshal(result.Rows[0][0], &plan)
	return plan, err
}

// strip blanks out the closing clauses that each connection supplies for itself.
func (f *follower) strip(query *sqlfront.Query) {
	cut := func(from, to int32) (clause string) {
		clause, f.sql = f.sql[from:to], f.sql[:from]+strings.Repeat(" ", int(to-from))+f.sql[to:]
		return clause
	}
	if query.Emit != nil {
		cut(query.Emit.Location, query.Emit.End)
	}
	if query.Since != nil {
		f.since = cut(query.Since.Location, query.Since.End)
	}
}

var errOutput = errors.New("cannot write the output")

func (f *follower) print(ctx context.Context, conn *pgconn.PgConn) (err error) {
	sql := f.sql
	if f.complete >= 0 {
		f.since = fmt.Sprint("SINCE POSITION ", f.complete+1)
	}
	if f.follows {
		sql += "\nEMIT CHANGES WITH PROGRESS " + f.since
	}
	f.pending = nil
	result := conn.ExecParams(ctx, sql, nil, nil, nil, nil)
	if fields := result.FieldDescriptions(); f.printer == nil && fields != nil {
		if f.follows {
			fields = fields[:len(fields)-2+f.shown]
		}
		f.printer = newPrinter(f.Format, fields)
	}
	for err == nil && result.NextRow() {
		err = f.take(result.Values(), conn)
	}
	if err != nil {
		return errors.Join(err, conn.Conn().Close())
	}
	if _, err := result.Close(); err != nil || f.printer == nil {
		return err
	}
	return f.flush()
}

func (f *follower) take(values [][]byte, conn *pgconn.PgConn) error {
	if !f.follows {
		if f.pending = append(f.pending, copyRow(values)); conn.Frontend().ReadBufferLen() > 0 && len(f.pending) < 1000 {
			return nil
		}
		return f.flush()
	}
	width := len(values) - 2
	if string(values[width]) != "0" {
		f.pending = append(f.pending, copyRow(values[:width+f.shown]))
		return nil
	}
	f.complete, _ = strconv.ParseInt(string(values[width+1]), 10, 64)
	return f.flush()
}

func (f *follower) flush() error {
	rows := f.pending
	f.pending = nil
	if err := f.printer.print(f.Out, rows); err != nil {
		return fmt.Errorf("%w: %w", errOutput, err)
	}
	return nil
}
