package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// Transaction is the DDL of one SQL transaction. Its statements are staged against a private catalog,
// which only its own session sees, and take no lock.
//
// When other DDL commits meanwhile, the statements are staged again on top of that. They are staged a
// last time at commit, under the lock, so what is stored has been checked against the newest definitions.
type Transaction struct {
	// Strict says that its client may have acted on what the statements did, for example by writing rows. To
	// stage them again with another outcome is then a conflict.
	Strict bool

	db         *Database
	statements []*statement
	staged     *change
	spoiled    bool // staged has part of a statement that has failed or been rolled back
	conflict   error
	index      *pgcatalog.Index // of the staged catalog, or of an earlier one
}

// statement is a statement of DDL, with all that it takes to stage it again to the same effect.
type statement struct {
	stage  func(*change) error
	caller Caller
	role   string // the name of the caller's role, whose id is provisional if the transaction created it
	now    int64
	ids    []uint64 // of the relations that it creates
}

// Begin starts a transaction. It holds nothing, so to drop it is to roll it back.
func (db *Database) Begin() *Transaction {
	return &Transaction{db: db, staged: db.privateChange(db.Catalog())}
}

func (db *Database) privateChange(before *catalog.Snapshot) *change {
	c := db.newChange(context.Background(), Caller{})
	c.begin(before)
	return c
}

// Define stages a statement for which Tag has given a tag.
func (t *Transaction) Define(ctx context.Context, caller Caller, parsed sqlfront.Statement) error {
	if err := t.Refresh(); err != nil {
		return err
	}
	c := t.staged
	_, stage := classify(parsed)
	st := &statement{stage: stage, caller: caller, role: c.policy().Name(caller.Current), now: datetime.FromTime(t.db.clock.Now())}
	c.ctx, c.notices = ctx, nil
	err := c.replay(st)
	if c.pause(); err != nil {
		t.spoiled = true
		return err
	}
	t.statements = append(t.statements, st)
	if c.sendNotices(); len(t.statements) == 1 && c.catalog == c.before && len(c.effects) > 0 {
		// RESUME defines nothing that could be rolled back, and what follows it may want to read its query.
		_, err = t.Commit(ctx, caller, nil)
	}
	return err
}

// Len counts the statements. It serves as a savepoint.
func (t *Transaction) Len() int { return len(t.statements) }

// RollbackTo keeps only the first so many statements.
func (t *Transaction) RollbackTo(statements int) {
	if statements < len(t.statements) {
		t.statements, t.spoiled, t.conflict = t.statements[:statements], true, nil
	}
}

// Refresh puts the statements on top of the newest definitions, or says why they no longer fit there.
func (t *Transaction) Refresh() error {
	if t.conflict == nil && t.spoiled {
		t.rebase(t.staged.before)
	}
	if newest := t.db.Catalog(); t.conflict == nil && t.staged.before != newest {
		t.rebase(newest)
	}
	return t.conflict
}

func (t *Transaction) rebase(before *catalog.Snapshot) {
	c := t.db.privateChange(before)
	defer c.pause()
	if t.conflict = t.restage(c); t.conflict == nil {
		t.staged, t.spoiled = c, false
	}
}

// Catalog is the definitions as the transaction sees them. After a conflict it is the committed ones.
func (t *Transaction) Catalog() *catalog.Snapshot {
	if len(t.statements) == 0 || t.Refresh() != nil {
		return t.db.Catalog()
	}
	return t.staged.catalog
}

// Index describes Catalog in PostgreSQL's terms.
func (t *Transaction) Index() *pgcatalog.Index {
	if snapshot := t.Catalog(); t.index == nil || t.index.Snapshot != snapshot {
		t.index = t.db.newIndex(snapshot)
	}
	return t.index
}

// restage stages all the statements in a fresh change.
func (t *Transaction) restage(c *change) error {
	for _, st := range t.statements {
		if err := c.replay(st); err != nil && t.Strict && c.before != t.staged.before {
			return errConcurrentDDL("A statement now fails: %s.", sqlerr.From(err).Message)
		} else if err != nil {
			return sqlerr.From(err).Elsewhere()
		}
	}
	if c.notices = nil; !t.Strict {
		return nil
	}
	return t.staged.compare(c)
}

// Commit stores the definitions and some writes in one commit of the log, and waits for the new queries to
// catch up. If it fails, nothing has been committed. The writes may be nil, and are ended in any case.
func (t *Transaction) Commit(ctx context.Context, caller Caller, writes *exec.Transaction) ([]exec.Disorder, error) {
	c := t.db.newChange(ctx, caller)
	if c.writes = writes; writes != nil {
		defer writes.Abort()
	}
	lone := len(t.statements) == 1 && writes == nil
	err := t.Refresh()
	if err == nil {
		err = c.run(func(c *change) error {
			defer func() { c.caller, t.staged = caller, c }()
			return t.restage(c)
		})
	}
	t.RollbackTo(0) // a cursor that has kept the transaction now sees the committed definitions
	if err == nil {
		err = c.await()
	}
	switch {
	case err == nil:
	case !c.committed, lone && len(c.awaited) == 1 && c.isNew(c.awaited[0]) && t.db.undo(c.awaited[0]):
		return nil, err
	default:
		c.warn(err)
	}
	c.sendNotices()
	return c.disorder, nil
}

// Relation implements exec.Definitions.
func (t *Transaction) Relation(id uint64) (relation *catalog.Relation, redefined bool) {
	c := t.staged
	relation = c.catalog.ByID(id)
	return relation, relation != nil && (c.isNew(relation) || c.effects[id] != 0)
}

// Stored implements exec.Definitions.
func (*Transaction) Stored(relation *catalog.Relation) commitlog.Definition {
	return storedAs(relation)
}

// NewQuery implements exec.Definitions.
func (t *Transaction) NewQuery(relation *catalog.Relation) (query exec.Query, isNew bool, err error) {
	c := t.staged
	if !c.starts(relation) {
		return exec.Query{}, false, nil
	}
	query, err = queryOf(relation, c.catalog)
	return query, true, err
}
