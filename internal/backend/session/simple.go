package session

import (
	"context"

	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/base/sqlerr"
)

// Query runs a text of any number of statements, and then commits their implicit transaction. It stops at
// the first error. Like PostgreSQL's simple query, it closes the unnamed statement and portal.
func (s *Session) Query(ctx context.Context, sql string) error {
	s.showActive(sql)
	defer s.showIdle()
	defer s.transactions.EndMessage()
	s.prepared.Close("")
	s.portals.Close("")
	defer s.memory.ReleaseTo(0)
	statements, err := s.parse(ctx, sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		s.client.EmptyQuery()
		return s.commitImplicit(ctx)
	}
	for i, statement := range statements {
		s.transactions.Current().SetMultiStatement(len(statements) > 1)
		if ctx.Err() != nil { // a long script of quick statements would not notice otherwise
			return context.Cause(ctx)
		}
		var tag string
		err := s.runStatement(ctx, func(ctx context.Context) (err error) {
			tag, err = s.compiler.Run(ctx, statement)
			return err
		})
		// The last statement is not complete until its commit is.
		if err == nil && i == len(statements)-1 {
			err = s.commitImplicit(ctx)
		}
		if err != nil {
			return err
		}
		s.client.Complete(tag)
	}
	return nil
}

// Follow sends the rows of a tap, as Query does those of a continuous SELECT.
func (s *Session) Follow(ctx context.Context, tap query.Tap) error {
	s.showActive(tap.Label)
	defer s.showIdle()
	s.transactions.Begin()
	err := s.runStatement(ctx, func(ctx context.Context) error {
		cmd, err := s.compiler.Tap(tap)
		if err != nil {
			return err
		}
		tag, err := s.portals.Run(ctx, cmd)
		if err == nil {
			s.client.Complete(tag)
		}
		return err
	})
	if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	return s.commitImplicit(ctx)
}
