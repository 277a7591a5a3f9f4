package statement

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
)

// A statement is planned before it takes any lock, so DDL can commit between its planning and its start. It is then planned
// again. So is one that has met a change to a row which it cannot follow.

var (
	// errColumnsChanged says that a statement was planned again and now has other columns. Compiler.Run
	// reacts by running the statement again. The client of a prepared statement gets the error.
	errColumnsChanged = newColumnsChanged()
	// errCursorColumnsChanged is the same failure in a portal that FETCH reads. It is another value so that
	// Compiler.Run does not retry the FETCH, which would meet the same portal for ever.
	errCursorColumnsChanged = newColumnsChanged()
)

func newColumnsChanged() error {
	return sqlerr.New(sqlerr.SerializationFailure, "another transaction changed the statement's columns before it could start").WithHint("Run it again.")
}

// replanning compiles a command that compiles itself again, when it is started, for as long as its plan is stale.
func replanning(db *database.Database, compile func() (*portal.Command, error)) (*portal.Command, error) {
	cmd, err := compile()
	if err != nil {
		return nil, err
	}
	return replanned(db, cmd, compile), nil
}

// replanned is replanning for a command that has been compiled once.
func replanned(db *database.Database, cmd *portal.Command, compile func() (*portal.Command, error)) *portal.Command {
	first := *cmd
	if cmd.Open != nil {
		cmd.Open = func(ctx context.Context) (result.Source, error) {
			return untilFresh(ctx, db, &first, compile, func(c *portal.Command) (result.Source, error) { return c.Open(ctx) })
		}
	} else if cmd.Run != nil {
		cmd.Run = func(ctx context.Context) (string, error) {
			return untilFresh(ctx, db, &first, compile, func(c *portal.Command) (string, error) { return c.Run(ctx) })
		}
	}
	return cmd
}

func untilFresh[R any](ctx context.Context, db *database.Database, cmd *portal.Command,
	compile func() (*portal.Command, error), start func(*portal.Command) (R, error),
) (R, error) {
	described := cmd.Columns // the client may already have been told these
	alike := func(a, b result.Column) bool { return a.Name == b.Name && a.Type.Matches(b.Type) }
	for {
		outcome, err := start(cmd)
		if !errors.Is(err, transaction.ErrStalePlan) {
			return outcome, err
		}
		if err := cmp.Or(context.Cause(ctx), db.AwaitDDL(ctx)); err != nil {
			return outcome, err
		}
		if cmd, err = compile(); err != nil {
			return outcome, err
		}
		if !slices.EqualFunc(cmd.Columns, described, alike) {
			return outcome, errColumnsChanged
		}
	}
}
