package query

import (
	"cmp"
	"context"
	"errors"
	"io"

	"aurora-sql/catalog"
	"aurora-sql/exec/cursor"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// Source is the result of a running query. It implements result.Source.
type Source struct {
	db     *database.Database
	plan   *translate.Plan
	cursor *cursor.Cursor
	locker *rowLocker // or nil
	// taken counts the rows returned from the cursor's current train. Keeping a pointer to the train
	// instead would stop an eviction from freeing it.
	taken int

	ends       bool // see Ends
	continuous bool
	resumable  bool // it has EMIT CHANGES, so its client sees positions and may resume from one

	guard        privilege.Guard
	viewsChecked *catalog.Snapshot // the last catalog that checkViews has seen
	refusal      error             // why the client may have no more rows; it is final
	unwatch      func()            // nil until the first Wait

	// A warning may quote a row, so it is held until the privileges have been checked again.
	warnings []*sqlerr.Error
	notices  *frontend.Notices
}

// Cursor returns the engine's side of the query, for its meters and for what it has read.
func (s *Source) Cursor() *cursor.Cursor { return s.cursor }

// Next implements result.Reader.
func (s *Source) Next(ctx context.Context, limit int64) (result.Rows, error) {
	t := s.cursor.Last()
	if (t == nil || s.taken == t.Len) && s.refusal == nil {
		var err error
		if t, err = s.cursor.Next(ctx); err != nil && ctx.Err() == nil {
			s.Close() // the query is over, but its portal may stay open for long
		}
		if t == nil {
			if refusal := s.verify(ctx); refusal != nil && !errors.Is(err, io.EOF) {
				err = cmp.Or(context.Cause(ctx), refusal) // the query's own error may quote a row
			}
			return result.Rows{}, err
		}
		s.taken = 0
	}
	// The check follows the read, so no row that was committed with or after a REVOKE gets out.
	if err := s.verify(ctx); err != nil {
		return result.Rows{}, err
	}
	rest := result.Rows{Train: t, Start: s.taken, End: t.Len}
	taken := rest.Take(limit)
	s.taken = taken.End
	return taken, nil
}

// Wait implements result.Reader. It also returns after any DDL, so that a REVOKE stops an idle query.
func (s *Source) Wait(ctx context.Context, deadline <-chan struct{}) error {
	if s.unwatch == nil {
		s.unwatch = s.db.Watch(s.cursor.Wake)
	}
	if err := s.verify(ctx); err != nil {
		return err
	}
	return s.cursor.Wait(ctx, deadline)
}

// Close implements result.Reader.
func (s *Source) Close() {
	s.cursor.Close()
	if s.locker.close(); s.unwatch != nil {
		s.unwatch()
	}
}

// Newest implements result.Source.
func (s *Source) Newest(ctx context.Context) (int64, error) { return s.cursor.Newest(ctx) }

// Reached implements result.Source.
func (s *Source) Reached(position int64) bool { return s.cursor.Reached(position) }

// Endless implements result.Source.
func (s *Source) Endless() bool { return !s.ends }

// verify checks that the client may see all that the cursor has read, and then sends the held warnings.
func (s *Source) verify(ctx context.Context) error {
	if s.refusal != nil {
		return s.refusal
	}
	if err := s.guard.AwaitCatalog(ctx); err != nil {
		return err
	}
	if s.refusal = cmp.Or(s.guard.Verify(), s.checkViews()); s.refusal != nil {
		s.Close()
		return s.refusal
	}
	for _, warning := range s.warnings {
		s.notices.Warn(warning)
	}
	s.warnings = nil
	return nil
}

// checkViews ends a query whose views have been replaced since it was planned, in two cases: a resumed
// query would give other rows than this one, or this one would show rows that a view now hides.
func (s *Source) checkViews() error {
	if !s.continuous && !s.resumable {
		return nil
	}
	definitions := s.guard.Catalog()
	if definitions == s.viewsChecked {
		return nil
	}
	if s.viewsChecked = definitions; s.resumable {
		return stored.CheckFollowed(s.plan, definitions) // this refuses any replaced view, so it covers the second case too
	}
	if view := definitions.OutdatedView(s.guard.Role(), s.plan.Uses, s.plan.Catalog); view != nil {
		return sqlerr.New(sqlerr.SnapshotTooOld, `the definition of %s "%s" has changed`, view.Kind, view.Name).WithHint("Run the query again.")
	}
	return nil
}
