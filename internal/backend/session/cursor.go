package session

import (
	"context"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s *Session) compileDeclare(declare *sqlfront.Declare, params *translate.Params) (*command, error) {
	if declare.Scroll {
		return nil, sqlerr.Unsupported("a SCROLL cursor").WithHint("Cursors only move forward.")
	}
	query, err := s.compileQuery(declare.Query, params)
	if err != nil {
		return nil, err
	}
	columns, err := withFormats(query.columns, []bool{declare.Binary})
	if err != nil {
		return nil, err
	}
	return action("DECLARE CURSOR", func(ctx context.Context) error {
		if !declare.Hold && !s.txn.inBlock() {
			return sqlerr.New(sqlerr.NoActiveTransaction, "DECLARE CURSOR can only be used in transaction blocks").
				WithHint("Run BEGIN first, or declare the cursor WITH HOLD.")
		}
		cursor := &portal{command: query, columns: columns, hold: declare.Hold, sql: declare.SQL(), binary: declare.Binary}
		if err := s.start(ctx, cursor); err != nil {
			return err
		}
		if err := s.addPortal(declare.Name, cursor); err != nil {
			cursor.close()
			return err
		}
		return nil
	}), nil
}

func (s *Session) compileFetch(fetch *sqlfront.Fetch, params *translate.Params) (*command, error) {
	count, err := fetchCount(fetch.Stmt)
	if err != nil {
		return nil, err
	}
	patient := s.usualPatience()
	if fetch.Timeout != nil {
		timeout, err := translate.Duration(fetch.Timeout, types.Timestamptz, s.environment(params))
		if err != nil {
			return nil, err
		}
		patient = patience{limited: true, timeout: datetime.ToDuration(timeout)}
	}
	open := func(ctx context.Context) (rows, error) {
		return s.openFetch(ctx, fetch.Stmt.Portalname, count, patient)
	}
	if !fetch.Stmt.Ismove {
		return &command{columns: s.fetchColumns(fetch), open: open, verb: "FETCH"}, nil
	}
	return &command{run: func(ctx context.Context) (string, error) {
		skipped, err := open(ctx)
		if err != nil {
			return "", err
		}
		defer skipped.close()
		moved, err := s.drain(ctx, skipped, func(rowRange) error { return nil })
		return "MOVE " + strconv.FormatInt(moved, 10), err
	}}, nil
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

func (s *Session) fetchColumns(fetch *sqlfront.Fetch) []pgwire.Column {
	if cursor := s.portals[fetch.Stmt.Portalname]; cursor != nil && !fetch.Stmt.Ismove {
		return cursor.columns
	}
	return nil
}

func (s *Session) openFetch(ctx context.Context, name string, count int64, patient patience) (rows, error) {
	cursor, err := s.portal("cursor", name)
	if err != nil {
		return nil, err
	}
	if _, isQuery := cursor.command.statement.(*sqlfront.Query); !isQuery {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `portal "%s" is not a query`, name)
	}
	if err := s.start(ctx, cursor); err != nil {
		return nil, sqlerr.From(err).Elsewhere() // it is not this statement's own, so to run that again would not help
	}
	if count == unlimited && !patient.limited && cursor.rows.endless() {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cursor "%s" is continuous, so fetching all of it would never end`, name).
			WithHint("Fetch a number of rows, or add WITH (timeout = '1 second').")
	}
	return s.newBatch(cursor, count, patient), nil
}

func (s *Session) compileClose(name string) *command {
	if name == "" {
		return action("CLOSE CURSOR ALL", func(context.Context) error {
			s.closeCursors()
			return nil
		})
	}
	return action("CLOSE CURSOR", func(context.Context) error {
		_, err := s.portal("cursor", name)
		s.ClosePortal(name)
		return err
	})
}

func (s *Session) closeCursors() {
	s.closePortals(func(p *portal) bool { return p.command.open != nil })
}
