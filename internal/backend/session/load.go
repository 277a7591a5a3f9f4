package session

import (
	"context"
	"errors"

	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/sqlfront"
)

// Load writes the rows of a file to a stream or a table, as a COPY that is a whole transaction does.
func (s *Session) Load(ctx context.Context, relation string, open write.Opener) (loaded write.Loaded, err error) {
	s.showActive("COPY " + sqlfront.QuoteIdentifier(relation) + " FROM STDIN")
	defer s.showIdle()
	s.transactions.Begin()
	err = s.runStatement(ctx, func(ctx context.Context) error {
		for err = transaction.ErrStalePlan; errors.Is(err, transaction.ErrStalePlan); {
			loaded, err = s.writer.Load(ctx, relation, open)
		}
		return err
	})
	if err != nil {
		return write.Loaded{}, err
	}
	return loaded, s.commitImplicit(ctx)
}
