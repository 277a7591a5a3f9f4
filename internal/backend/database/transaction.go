package database

import (
	"cmp"
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// Transaction is the DDL of one SQL transaction. Its statements are staged against a private catalog,
// which only its own session sees. They lock the relations that they change, but do not keep other DDL from committing.
//
// When other DDL commits meanwhile, the statements are staged again on top of that. They are staged a
// last time at commit, under the lock, so what is stored has been checked against the newest definitions.
type Transaction struct {
	// Strict says that the client may have acted on what the statements did, for example by writing rows. If
	// staging them again has another outcome, that is then a serialization failure.
	Strict bool

	db         *Database
	locks      *lock.Holder
	statements []*staging.Statement
	staged     *staging.Change
	dirty      bool // staged includes part of a statement that has failed or been rolled back
	conflict   error
	indexes    indexesByRelation // of those in indexesIn that it has used
	indexesIn  *catalog.Snapshot
	sequences  *sequence.Staged
	index      *pgcatalog.Index // of the staged catalog, or of an earlier one
}

// Begin starts a transaction whose locks are a session's. It holds nothing else, so abandoning it rolls it back.
func (db *Database) Begin(locks *lock.Holder) *Transaction {
	return &Transaction{db: db, locks: locks, sequences: db.sequences.Stage(), staged: db.newChange(context.Background(), staging.Caller{}, db.Catalog())}
}

// Define stages a statement for which ddl.Tag has given a tag. The caller then has to run its Tasks.
func (t *Transaction) Define(ctx context.Context, caller staging.Caller, parsed sqlfront.Statement) error {
	_, step := ddl.Classify(parsed)
	statement, err := t.stageLocked(ctx, step, caller)
	if err != nil {
		return err
	}
	change := t.staged
	t.statements = append(t.statements, statement)
	change.SendNotices(caller.Notify)
	if len(t.statements) == 1 && change.Catalog() == change.Before() && len(change.Affected()) > 0 {
		// RESUME commits at once: it defines nothing that could be rolled back, and later statements may read its query.
		_, err = t.commit(ctx, caller, nil, func() {})
	}
	return err
}

// stageLocked stages a statement, and takes its locks. If other DDL has committed by then, it stages the statement afresh.
func (t *Transaction) stageLocked(ctx context.Context, step staging.Step, caller staging.Caller) (*staging.Statement, error) {
	var statement *staging.Statement
	var fault error
	for {
		if err := t.Refresh(); err != nil {
			return nil, err
		}
		change, before, mark := t.staged, t.staged.Catalog(), t.locks.Mark()
		if statement == nil || fault != nil { // otherwise it keeps what it has learnt of other systems
			statement = change.NewStatement(step, caller, datetime.FromTime(t.db.clock.Now()))
		}
		fault = change.Stage(ctx, statement)
		change.Unlock()
		err := awaitLocks(ctx, t.locks, change)
		isOvertaken := t.locks.Mark() != mark && t.db.Catalog() != change.Before()
		if err == nil && fault == nil && !isOvertaken {
			change.NotePremises(statement, before)
			return statement, nil
		}
		if t.dirty = true; err != nil || !isOvertaken {
			return nil, cmp.Or(err, fault)
		}
	}
}

// Tasks returns what the last statement has asked of its session.
func (t *Transaction) Tasks() []staging.Task { return t.staged.Needs().Tasks }

// Len counts the statements. It serves as a savepoint.
func (t *Transaction) Len() int { return len(t.statements) }

// RollbackTo keeps only the given number of statements.
func (t *Transaction) RollbackTo(statements int) {
	if statements < len(t.statements) {
		t.statements, t.dirty, t.conflict = t.statements[:statements], true, nil
	}
}

// fewStatements is the number below which staging a transaction again costs too little to avoid.
const fewStatements = 16

// Refresh puts the statements on top of the newest definitions, or says why they no longer fit there.
func (t *Transaction) Refresh() error {
	if t.conflict == nil && t.dirty {
		t.rebase(t.staged.Before())
	}
	if newest := t.db.Catalog(); t.conflict == nil && t.staged.Before() != newest && (len(t.statements) < fewStatements || !t.staged.Absorb(newest)) {
		t.rebase(newest)
	}
	return t.conflict
}

func (t *Transaction) rebase(before *catalog.Snapshot) {
	ctx := context.Background()
	change := t.db.newChange(ctx, staging.Caller{}, before)
	defer change.Unlock()
	if _, t.conflict = t.restage(ctx, change); t.conflict == nil {
		t.staged, t.dirty = change, false
	}
}

// restage stages all the statements in a fresh change, and lists the locks that they now ask for.
func (t *Transaction) restage(ctx context.Context, change *staging.Change) (locks []staging.LockRequest, _ error) {
	var unmet error
	isOvertaken := t.Strict && !t.dirty && !t.staged.IsStagedOn(change.Before())
	for _, statement := range t.statements {
		if err := change.Stage(ctx, statement); err != nil && isOvertaken {
			return nil, staging.Conflict("A statement now fails: %s.", sqlerr.From(err).Message)
		} else if err != nil {
			return nil, sqlerr.From(err).WithoutPosition()
		}
		locks, unmet = append(locks, change.Needs().Locks...), cmp.Or(unmet, change.CheckPremises(statement))
	}
	change.SendNotices(func(*sqlerr.Error) {}) // the client had these when each statement first ran
	if !isOvertaken {
		return locks, unmet
	}
	return locks, cmp.Or(t.staged.CheckSameEffect(change), unmet)
}

// Catalog is the definitions as the transaction sees them. After a conflict it is the committed ones.
func (t *Transaction) Catalog() *catalog.Snapshot {
	if len(t.statements) == 0 || t.Refresh() != nil {
		return t.db.Catalog()
	}
	return t.staged.Catalog()
}

// Index describes Catalog in PostgreSQL's terms.
func (t *Transaction) Index() *pgcatalog.Index {
	if snapshot := t.Catalog(); t.index == nil || t.index.Snapshot != snapshot {
		t.index = t.db.newIndex(snapshot)
	}
	return t.index
}

// Commit stores the definitions and some writes in one commit of the log, rebuilds the queries whose input they erase, and waits for the new queries to
// catch up. If it fails, nothing has been committed. The writes may be nil, and are ended in any case.
func (t *Transaction) Commit(ctx context.Context, caller staging.Caller, writes *transaction.Transaction) ([]transaction.Disorder, error) {
	return t.commit(ctx, caller, writes, func() { t.locks.ReleaseTo(0) })
}

// commit calls unlock before it waits for queries and connectors, which may take long or need the locks themselves.
func (t *Transaction) commit(ctx context.Context, caller staging.Caller, writes *transaction.Transaction, unlock func()) ([]transaction.Disorder, error) {
	c := &commit{db: t.db, ctx: ctx, caller: caller, writes: writes, sequences: t.sequences}
	if writes != nil {
		defer writes.Abort()
	}
	alone := len(t.statements) == 1 && writes == nil
	err := t.Refresh()
	if err == nil {
		err = c.run(func(change *staging.Change) error {
			defer func() { t.staged = change }()
			locks, err := t.restage(ctx, change)
			if err == nil {
				err = t.ensureLocks(locks)
			}
			if err != nil || writes == nil {
				return err
			}
			return rebuild.AfterErasures(change, writes)
		})
	}
	t.RollbackTo(0) // a held cursor keeps the transaction, and is to see the committed definitions through it
	if unlock(); err == nil {
		err = c.await()
	}
	switch {
	case err == nil:
	case !c.committed:
		return nil, err
	case alone && len(c.awaited) == 1 && c.change.IsNew(c.awaited[0]) && t.db.undo(c.awaited[0]):
		return nil, err // the commit did nothing but create the query that failed, so dropping that undoes it
	default:
		c.warn(err)
	}
	c.change.SendNotices(caller.Notify)
	return c.disorder, nil
}

// Relation implements transaction.Definitions.
func (t *Transaction) Relation(id uint64) (relation *catalog.Relation, redefined bool) {
	relation = t.staged.Catalog().ByID(id)
	return relation, relation != nil && t.staged.Redefines(relation)
}

// Stored implements transaction.Definitions.
func (*Transaction) Stored(relation *catalog.Relation) commitlog.Definition {
	return stored.LogDefinition(relation)
}

// NewQuery implements transaction.Definitions.
func (t *Transaction) NewQuery(relation *catalog.Relation) (query pipeline.Query, isNew bool, err error) {
	if !t.staged.Starts(relation) {
		return pipeline.Query{}, false, nil
	}
	query, err = stored.Query(relation, t.staged.Catalog())
	return query, true, err
}
