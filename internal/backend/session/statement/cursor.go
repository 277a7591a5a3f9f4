package statement

import (
	"context"
	"errors"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/dump"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// cursors compiles DECLARE, FETCH, MOVE and CLOSE.
type cursors struct {
	selects      *selects
	env          *environment.Env
	transactions *transaction.Manager
	client       frontend.Client
	portals      *portal.Table
}

func (c *cursors) declare(declare *sqlfront.Declare, params *translate.Params) (*portal.Command, error) {
	if declare.Scroll {
		return nil, sqlerr.Unsupported("a SCROLL cursor").WithHint("Cursors only move forward.")
	}
	env := c.env.Translation(params)
	env.History = env.History || declare.Name == dump.PgDumpCursor // which takes a stream for a table, and fetches until it ends
	plan, err := translate.Query(declare.Query, env)
	if err != nil {
		return nil, err
	}
	if locked := plan.Locks.Tables; declare.Hold && len(locked) > 0 {
		return nil, sqlerr.Unsupported("DECLARE CURSOR WITH HOLD ... %s", locked[0].Strength).WithDetail("Holdable cursors must be READ ONLY.")
	}
	cmd := c.selects.command(declare.Query, plan)
	columns, err := portal.WithFormats(cmd.Columns, []bool{declare.Binary})
	if err != nil {
		return nil, err
	}
	return portal.Action("DECLARE CURSOR", func(ctx context.Context) error {
		if !declare.Hold && !c.transactions.Current().InBlock() {
			return transaction.NeedsBlock("DECLARE CURSOR").WithHint("Run BEGIN first, or declare the cursor WITH HOLD.")
		}
		cursor := &portal.Portal{Command: cmd, Columns: columns, Hold: declare.Hold, SQL: declare.SQL(), Binary: declare.Binary}
		if err := c.portals.Open(ctx, cursor); err != nil {
			return err
		}
		if err := c.portals.Add(declare.Name, cursor); err != nil {
			cursor.Close()
			return err
		}
		return nil
	}), nil
}

// fetch compiles FETCH or MOVE.
func (c *cursors) fetch(fetch *sqlfront.Fetch, params *translate.Params) (*portal.Command, error) {
	count, err := fetchCount(fetch.Stmt)
	if err != nil {
		return nil, err
	}
	timeout := c.portals.DefaultTimeout()
	if fetch.Timeout != nil {
		after, err := translate.Duration(fetch.Timeout, types.Timestamptz, c.env.Translation(params))
		if err != nil {
			return nil, err
		}
		timeout = portal.Timeout{Enabled: true, After: datetime.ToDuration(after)}
	}
	open := func(ctx context.Context) (result.Source, error) {
		return c.openFetch(ctx, fetch.Stmt.Portalname, count, timeout)
	}
	if !fetch.Stmt.Ismove {
		return &portal.Command{Columns: c.columns(fetch), Open: open, Verb: "FETCH"}, nil
	}
	return &portal.Command{Run: func(ctx context.Context) (string, error) {
		skipped, err := open(ctx)
		if err != nil {
			return "", err
		}
		defer skipped.Close()
		moved, err := result.Drain(ctx, skipped, c.client.Flush, result.Ignore)
		return "MOVE " + strconv.FormatInt(moved, 10), err
	}}, nil
}

// columns returns those of a FETCH, or nil for a MOVE or a cursor that does not exist yet.
func (c *cursors) columns(fetch *sqlfront.Fetch) []result.Column {
	if cursor := c.portals.Lookup(fetch.Stmt.Portalname); cursor != nil && !fetch.Stmt.Ismove {
		return cursor.Columns
	}
	return nil
}

func (c *cursors) openFetch(ctx context.Context, name string, count int64, timeout portal.Timeout) (result.Source, error) {
	cursor, err := c.portals.Find("cursor", name)
	if err != nil {
		return nil, err
	}
	if _, isQuery := cursor.Command.Statement.(*sqlfront.Query); !isQuery {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `portal "%s" is not a query`, name)
	}
	// A portal that Bind has made starts only now.
	if err := c.portals.Open(ctx, cursor); errors.Is(err, errColumnsChanged) {
		return nil, errCursorColumnsChanged
	} else if err != nil {
		return nil, sqlerr.From(err).WithoutPosition() // its position is in the text of the portal's query
	}
	if count == result.Unlimited && !timeout.Enabled && cursor.Endless() {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cursor "%s" is continuous, so fetching all of it would never end`, name).
			WithHint("Fetch a number of rows, or add WITH (timeout = '1 second').")
	}
	return c.portals.Fetch(cursor, count, timeout), nil
}

// close compiles CLOSE. The name "" stands for ALL.
func (c *cursors) close(name string) *portal.Command {
	if name == "" {
		return portal.Action("CLOSE CURSOR ALL", func(context.Context) error {
			c.portals.CloseCursors()
			return nil
		})
	}
	return portal.Action("CLOSE CURSOR", func(context.Context) error {
		_, err := c.portals.Find("cursor", name)
		c.portals.Close(name)
		return err
	})
}

func fetchCount(fetch *pg.FetchStmt) (int64, error) {
	forward := fetch.Direction == pg.FetchDirection_FETCH_FORWARD
	switch {
	case forward && fetch.HowMany > 0, fetch.Direction == pg.FetchDirection_FETCH_RELATIVE && fetch.HowMany == 1:
		return fetch.HowMany, nil
	case forward && fetch.HowMany == 0 && fetch.Ismove:
		return 0, nil
	case fetch.Direction == pg.FetchDirection_FETCH_BACKWARD || fetch.HowMany <= 0:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward")
	}
	return 0, sqlerr.Unsupported("fetching by position").WithHint("Use MOVE n to skip rows, then FETCH.")
}
