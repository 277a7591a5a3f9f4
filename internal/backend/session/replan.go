package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/pgwire"
)

// A statement takes no lock on what it reads, so DDL can commit between its planning and its start.
// It is then planned again, as if it had waited for that DDL.

var (
	// errStalePlan is the refusal of a plan that has had no effect yet. No client sees it.
	errStalePlan      = errors.New("the plan is older than the catalog")
	errColumnsChanged = sqlerr.New(sqlerr.SerializationFailure, "another transaction changed the statement's columns before it could start").
				WithHint("Run it again.")
)

// replanning compiles a command that compiles itself again for as long as its plan proves stale.
func (s *Session) replanning(compile func() (*command, error)) (*command, error) {
	cmd, err := compile()
	if err != nil {
		return nil, err
	}
	first := *cmd
	if cmd.open != nil {
		cmd.open = func(ctx context.Context) (rows, error) {
			return untilFresh(ctx, s, &first, compile, func(c *command) (rows, error) { return c.open(ctx) })
		}
	} else if cmd.run != nil {
		cmd.run = func(ctx context.Context) (string, error) {
			return untilFresh(ctx, s, &first, compile, func(c *command) (string, error) { return c.run(ctx) })
		}
	}
	return cmd, nil
}

func untilFresh[R any](ctx context.Context, s *Session, cmd *command, compile func() (*command, error), start func(*command) (R, error)) (R, error) {
	described := cmd.columns // the client may already have been told
	alike := func(a, b pgwire.Column) bool { return a.Name == b.Name && a.Type == b.Type }
	for {
		result, err := start(cmd)
		if !errors.Is(err, errStalePlan) {
			return result, err
		}
		if err := cmp.Or(context.Cause(ctx), s.Database.Settle(ctx)); err != nil {
			return result, err
		}
		if cmd, err = compile(); err != nil {
			return result, err
		}
		if !slices.EqualFunc(cmd.columns, described, alike) {
			return result, errColumnsChanged
		}
	}
}
