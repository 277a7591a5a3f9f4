package session

import (
	"context"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
)

// Apply carries out statements of DDL, all or none. If basis is not nil, it fails unless that is still the committed catalog.
func (s *Session) Apply(ctx context.Context, statements []string, basis *catalog.Snapshot) error {
	return s.runBatch(ctx, statements, basis, s.server.Database.Apply)
}

// DryRun checks the statements as Apply would, and has no effect.
func (s *Session) DryRun(ctx context.Context, statements []string, basis *catalog.Snapshot) error {
	return s.runBatch(ctx, statements, basis, s.server.Database.DryRun)
}

func (s *Session) runBatch(ctx context.Context, texts []string, basis *catalog.Snapshot, run func(context.Context, staging.Caller, database.Batch) error) error {
	s.showActive(strings.Join(texts, ";\n"))
	defer s.showIdle()
	defer s.memory.ReleaseTo(0)
	s.transactions.Begin()
	defer s.transactions.Rollback() // the batch commits by itself
	if err := s.transactions.Current().CheckWritable("DDL"); err != nil {
		return err
	}
	batch := database.Batch{Basis: basis, Locks: s.transactions.Locks()}
	for i, text := range texts {
		parsed, err := s.parse(ctx, text)
		if err == nil && len(parsed) != 1 {
			err = sqlerr.New(sqlerr.SyntaxError, "expected one statement, and found %d", len(parsed))
		}
		if err != nil {
			return &staging.StatementError{Index: i, Err: err}
		}
		batch.Statements = append(batch.Statements, parsed[0])
	}
	return s.runStatement(ctx, func(ctx context.Context) error { return run(ctx, s.transactions.Caller(), batch) })
}
