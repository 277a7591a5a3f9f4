package session

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// DDL is staged in the session's transaction. Until that commits, only this session sees it.

// compileDefinition compiles DDL, and refuses any statement that is left over.
func (s *Session) compileDefinition(statement sqlfront.Statement) (*command, error) {
	tag := database.Tag(statement)
	if tag == "" {
		return nil, sqlerr.Unsupported("%s", commandName(statement.SQL()))
	}
	return action(tag, func(ctx context.Context) error {
		if err := s.checkWritable(tag); err != nil {
			return err
		}
		if s.txn.definitions == nil {
			s.txn.definitions = s.Database.Begin()
			s.txn.showDefinitions()
		}
		s.txn.updateFirmness()
		if err := s.txn.definitions.Define(ctx, s.caller(), statement); err != nil || s.txn.writes == nil {
			return err
		}
		return s.txn.writes.FollowDefinitions()
	}), nil
}

func (s *Session) caller() database.Caller {
	settings := s.settings // as they are now, since a statement is staged again later
	caller := settings.caller()
	caller.Notify, caller.Setting = s.notify, settings.roleSetting
	return caller
}

// staged is the transaction's DDL, or nil if it has none.
func (s *Session) staged() *database.Transaction {
	if s.txn == nil || s.txn.statementsOfDDL() == 0 {
		return nil
	}
	s.txn.updateFirmness()
	return s.txn.definitions
}

// definitions is the catalog as the session sees it.
func (s *Session) definitions() *catalog.Snapshot {
	if staged := s.staged(); staged != nil {
		return staged.Catalog()
	}
	return s.Database.Catalog()
}

func (s *Session) policy() *access.Policy { return s.definitions().Policy() }

// checkDefinitions fails if the transaction's DDL conflicts with what others have committed.
func (s *Session) checkDefinitions() error {
	if staged := s.staged(); staged != nil {
		return staged.Refresh()
	}
	return nil
}

func (t *transaction) statementsOfDDL() int {
	if t.definitions == nil {
		return 0
	}
	return t.definitions.Len()
}

func (t *transaction) updateFirmness() { t.definitions.Firm = t.explicit || t.writes != nil }

// showDefinitions has the transaction's writes go by its own DDL.
func (t *transaction) showDefinitions() {
	if t.definitions != nil && t.writes != nil {
		t.writes.Definitions = t.definitions
	}
}

// rollBackDDL keeps only the first so many statements. The writes that followed those have been undone.
func (t *transaction) rollBackDDL(kept int) {
	if t.statementsOfDDL() <= kept {
		return
	}
	// Either error is met again by the next statement, or by COMMIT.
	if t.definitions.RollbackTo(kept); t.definitions.Refresh() == nil && t.writes != nil {
		_ = t.writes.FollowDefinitions()
	}
}
