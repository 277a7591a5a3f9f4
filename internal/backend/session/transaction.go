package session

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// transaction is the state of a transaction, explicit or not.
type transaction struct {
	explicit bool // it began with BEGIN
	block    bool // it is that of a Query message with several statements
	failed   bool
	started  int64
	mode     transactionMode
	// A repeatable read sees one position, once it has looked. These were the definitions just before that.
	position int64
	catalog  *catalog.Snapshot

	writes      *exec.Transaction     // nil until the first
	definitions *database.Transaction // nil until the first statement of DDL
	before      settings
	savepoints  []savepoint
}

type savepoint struct {
	name              string
	writes            exec.Savepoint
	definitions       int // how many statements of DDL it follows
	mode              transactionMode
	settings, lasting settings
}

func (t *transaction) inBlock() bool { return t.explicit || t.block }

// begin returns the transaction that is under way, starting an implicit one if none is.
func (s *Session) begin() *transaction {
	if s.txn == nil {
		s.txn = &transaction{started: s.now(), mode: s.settings.defaultMode, before: s.settings}
	}
	return s.txn
}

// Status implements pgwire.Session.
func (s *Session) Status() byte {
	switch {
	case s.txn == nil || !s.txn.explicit:
		return 'I'
	case s.txn.failed:
		return 'E'
	}
	return 'T'
}

// Fail implements pgwire.Session.
func (s *Session) Fail() {
	defer s.showIdle()
	switch {
	case s.txn == nil:
	case s.txn.explicit:
		s.txn.failed = true
		s.txn.dropFailedWrites()
	default:
		s.rollback()
	}
}

// dropFailedWrites undoes what can no longer be committed, so that it stands in no other writer's way.
func (t *transaction) dropFailedWrites() {
	if n := len(t.savepoints); n > 0 {
		t.writes.RollbackTo(t.savepoints[n-1].writes)
	} else if t.writes != nil {
		t.writes.Abort()
		t.writes = nil
	}
}

// checkNotFailed lets through only the statements that can end a failed transaction.
func (s *Session) checkNotFailed(statement sqlfront.Statement) error {
	if s.txn == nil || !s.txn.failed || endsTransaction(statement) {
		return nil
	}
	return sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

// endsTransaction is true of COMMIT, ROLLBACK and ROLLBACK TO.
func endsTransaction(statement sqlfront.Statement) bool {
	plain, ok := statement.(*sqlfront.Plain)
	return ok && slices.Contains([]pg.TransactionStmtKind{
		pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO,
	}, plain.Node.GetTransactionStmt().GetKind())
}

func (s *Session) checkWritable(verb string) error {
	if s.txn.mode.readOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	return nil
}

// snapshot is the position at which a query reads, or 0 for the newest.
func (s *Session) snapshot(plan *translate.Plan) (position int64, err error) {
	t := s.txn
	if t.mode.isolation != repeatableRead {
		return t.position, nil
	}
	if t.position == 0 {
		t.catalog = s.Database.Catalog()
		t.position, err = s.Database.Engine.Newest()
		return t.position, err
	}
	// In PostgreSQL that DDL would have waited for a transaction that had read the relation.
	if r := plan.Catalog.RedefinedSince(t.catalog, t.position, plan.Uses); r != nil && !plan.Graph.IsContinuous() {
		return 0, sqlerr.New(sqlerr.SerializationFailure, `%s "%s" was replaced after this transaction took its snapshot`, r.Kind, r.Name).
			WithHint("Run the transaction again.")
	}
	return t.position, nil
}

// writes is where the transaction's rows go.
func (s *Session) writes() *exec.Transaction {
	if s.txn.writes == nil {
		s.txn.writes = s.Database.Engine.Begin(!s.txn.inBlock())
		s.txn.writes.Role = s.settings.identity.Current
		s.txn.showDefinitions()
	}
	return s.txn.writes
}

// commitSoFar commits the rows and the definitions so far, and leaves the transaction open.
func (s *Session) commitSoFar(ctx context.Context) error {
	disorder, err := s.commitQuietly(ctx)
	for _, d := range disorder {
		s.reportDisorder(d)
	}
	return err
}

func (s *Session) commitQuietly(ctx context.Context) ([]exec.Disorder, error) {
	writes, definitions := s.txn.writes, s.staged()
	s.txn.writes, s.txn.definitions = nil, nil
	switch {
	case definitions != nil:
		return definitions.Commit(ctx, s.caller(), writes)
	case writes != nil:
		return writes.Commit(s.settings.synchronous)
	}
	return nil, nil
}

func (s *Session) commitImplicit(ctx context.Context) error {
	if s.txn == nil || s.txn.explicit {
		return nil
	}
	if s.staged() != nil { // it waits for its queries to catch up
		return s.timed(ctx, s.commit)
	}
	return s.commit(ctx)
}

func (s *Session) commit(ctx context.Context) error {
	if err := s.commitSoFar(ctx); err != nil {
		s.rollback()
		return err
	}
	s.closePortals(func(p *portal) bool {
		p.born = nil
		return !p.hold
	})
	s.restoreSettings(s.lasting, s.lasting)
	s.Roster.statistics.commits.Add(1)
	s.txn = nil
	return nil
}

func (s *Session) rollback() {
	if s.txn.writes != nil {
		s.txn.writes.Abort()
	}
	s.txn.rollBackDDL(0)
	s.closePortals(func(p *portal) bool { return p.born == s.txn })
	s.restoreSettings(s.txn.before, s.txn.before)
	s.Roster.statistics.rollbacks.Add(1)
	s.txn = nil
}

func (s *Session) compileTransactionControl(control *pg.TransactionStmt) (*command, error) {
	switch control.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return action("BEGIN", func(context.Context) error { return s.beginBlock(control.Options) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return action("START TRANSACTION", func(context.Context) error { return s.beginBlock(control.Options) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return &command{run: func(ctx context.Context) (string, error) { return s.endBlock(ctx, "COMMIT", control.Chain) }}, nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &command{run: func(ctx context.Context) (string, error) { return s.endBlock(ctx, "ROLLBACK", control.Chain) }}, nil
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return action("SAVEPOINT", func(context.Context) error { return s.setSavepoint(control.SavepointName) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return action("RELEASE", func(context.Context) error { return s.release(control.SavepointName) }), nil
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return action("ROLLBACK", func(context.Context) error { return s.rollbackTo(control.SavepointName) }), nil
	}
	return nil, sqlerr.Unsupported("two-phase commit")
}

func (s *Session) beginBlock(options []*pg.Node) error {
	if s.txn.explicit {
		s.warn(sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	if err := s.setTransactionMode(options, "transaction_"); err != nil {
		return err
	}
	s.txn.explicit = true
	return nil
}

func (s *Session) endBlock(ctx context.Context, verb string, chain bool) (tag string, err error) {
	if !s.txn.explicit {
		if chain {
			return "", errNeedsBlock(verb + " AND CHAIN")
		}
		s.warn(sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	mode := s.txn.mode
	if verb == "ROLLBACK" || s.txn.failed {
		verb = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(ctx); err != nil {
		return "", err
	}
	if chain {
		s.begin().explicit, s.begin().mode = true, mode
	}
	return verb, nil
}

func errNeedsBlock(verb string) error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", verb)
}

func (s *Session) setSavepoint(name string) error {
	if !s.txn.explicit {
		return errNeedsBlock("SAVEPOINT")
	}
	if len(s.txn.savepoints) >= maxSavepoints {
		return errTooMany("savepoints", maxSavepoints, "RELEASE those that are no longer needed.")
	}
	s.txn.savepoints = append(s.txn.savepoints, savepoint{
		name: name, writes: s.writes().Savepoint(), definitions: s.txn.statementsOfDDL(),
		mode: s.txn.mode, settings: s.settings, lasting: s.lasting,
	})
	return nil
}

// findSavepoint gives the index of the newest savepoint of a name.
func (s *Session) findSavepoint(verb, name string) (int, error) {
	if !s.txn.explicit {
		return 0, errNeedsBlock(verb)
	}
	for i, point := range slices.Backward(s.txn.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, `savepoint "%s" does not exist`, name)
}

func (s *Session) release(name string) error {
	i, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	s.txn.savepoints = s.txn.savepoints[:i]
	for _, p := range s.portals {
		p.depth = min(p.depth, i)
	}
	return nil
}

func (s *Session) rollbackTo(name string) error {
	i, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := s.txn.savepoints[i]
	s.txn.writes.RollbackTo(point.writes)
	s.txn.rollBackDDL(point.definitions)
	s.txn.savepoints, s.txn.mode, s.txn.failed = s.txn.savepoints[:i+1], point.mode, false
	s.closePortals(func(p *portal) bool { return p.born == s.txn && p.depth > i })
	s.restoreSettings(point.settings, point.lasting)
	return nil
}
