package statement

import (
	"context"

	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// selects compiles queries, whether they stand alone or within another statement.
type selects struct {
	env      *environment.Env
	queries  *query.Runner
	settings *settings.State
	notices  *frontend.Notices

	advisedPsql bool // the client has been told how to make psql show the rows of a continuous query
}

// statement compiles a query that stands alone.
func (s *selects) statement(syntax *sqlfront.Query, params *translate.Params) (*portal.Command, error) {
	cmd, err := s.query(syntax, params)
	if err != nil || s.settings.Current().Get(settings.ApplicationName) != "psql" {
		return cmd, err
	}
	open := cmd.Open
	cmd.Open = func(ctx context.Context) (result.Source, error) {
		source, err := open(ctx)
		if err == nil && source.Endless() && !s.advisedPsql {
			// From version 17 psql sends the same messages with FETCH_COUNT as without, so the advice has to suit both.
			s.advisedPsql = true
			s.notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "this query is continuous, and runs until Ctrl-C").
				WithHint(`If no rows appear, psql may be holding them back. It prints them as they come after \set FETCH_COUNT 1 \pset pager off`))
		}
		return source, err
	}
	return cmd, nil
}

func (s *selects) query(syntax *sqlfront.Query, params *translate.Params) (*portal.Command, error) {
	plan, err := translate.Query(syntax, s.env.Translation(params))
	if err != nil {
		return nil, err
	}
	return s.command(syntax, plan), nil
}

func (s *selects) command(syntax *sqlfront.Query, plan *translate.Plan) *portal.Command {
	open := func(ctx context.Context) (result.Source, error) {
		return s.queries.OpenForClient(ctx, plan, syntax.SQL())
	}
	return &portal.Command{Statement: syntax, Columns: query.Describe(plan.Columns), Open: open, Verb: "SELECT"}
}

// Tap compiles a tap to a command like that of a continuous SELECT.
func (c *Compiler) Tap(tap query.Tap) (*portal.Command, error) {
	return replanning(c.session.Database, func() (*portal.Command, error) {
		plan, columns, err := c.session.Queries.PlanTap(tap)
		if err != nil {
			return nil, err
		}
		open := func(ctx context.Context) (result.Source, error) {
			return asSource(c.session.Queries.OpenTap(ctx, tap, plan))
		}
		return &portal.Command{Columns: columns, Open: open, Verb: "SELECT"}, nil
	})
}

// asSource keeps a nil pointer from becoming an interface value that is not nil.
func asSource(source *query.Source, err error) (result.Source, error) {
	if err != nil {
		return nil, err
	}
	return source, nil
}
