package exec

import (
	"context"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
)

// A transaction can write to relations that it has itself created or altered. The engine learns of those
// only after the commit, so until then the transaction keeps streams of its own for them.

// Definitions is the catalog as a transaction with DDL sees it.
type Definitions interface {
	// Relation gives nil for one that has been dropped, and says whether the transaction has created or changed it.
	Relation(id uint64) (relation *catalog.Relation, redefined bool)
	// Stored is what the log has to know of a relation.
	Stored(*catalog.Relation) commitlog.Definition
	// NewQuery gives the persistent query that the commit will start for a relation, if there is one.
	NewQuery(*catalog.Relation) (query Query, isNew bool, err error)
}

// stream finds an input stream or a table that is to be written to or read.
func (t *Transaction) stream(id uint64, name string) (*stream, error) {
	s, err := t.engine.stream(id, name)
	relation := t.redefined(id)
	switch {
	case relation == nil:
		return s, err
	case t.staged[id] != nil:
		s = t.staged[id]
	case err != nil:
		s = t.engine.privateStream(relation, t.txn.Draft(id, t.Definitions.Stored(relation)))
		if relation.HasContents() {
			s.index.Store(t.engine.newIndex(s))
			s.index.Load().stop() // it stays empty: the table's rows are all in the transaction's change
		}
	}
	if t.staged[id] == nil {
		if t.staged == nil {
			t.staged = map[uint64]*stream{}
		}
		t.staged[id] = s
		t.txn.Draft(id, t.Definitions.Stored(relation))
	}
	return s, nil
}

// privateStream makes a stream that the engine does not list.
func (e *Engine) privateStream(relation *catalog.Relation, stored *commitlog.Stream) *stream {
	s := &stream{stored: stored, private: true}
	s.definition.Store(relation)
	return s
}

// redefined gives a relation's definition if the transaction has created or changed it, and otherwise nil.
func (t *Transaction) redefined(id uint64) *catalog.Relation {
	if t.Definitions != nil {
		if relation, redefined := t.Definitions.Relation(id); redefined {
			return relation
		}
	}
	return nil
}

// FollowDefinitions is called when the transaction's definitions have changed. It fails if rows that have
// been written no longer suit them.
func (t *Transaction) FollowDefinitions() error {
	for _, s := range slices.Concat(t.streams, sortedValues(t.staged)) {
		relation, redefined := t.Definitions.Relation(s.relation().ID)
		if relation == nil || !redefined && t.staged[relation.ID] == nil {
			continue
		}
		if _, err := t.stream(relation.ID, relation.Name); err != nil {
			return err
		}
		if s.private {
			s.definition.Store(relation)
		}
		stored := t.Definitions.Stored(relation)
		if err := t.txn.CheckColumns(t.txn.Draft(relation.ID, stored), stored); err != nil {
			return err
		}
	}
	return nil
}

// Admit is Engine.Admit, for a relation that the transaction may have created.
func (t *Transaction) Admit(ctx context.Context, relation *catalog.Relation, rows int) error {
	if t.redefined(relation.ID) != nil && t.engine.log.Stream(relation.ID) == nil {
		return nil
	}
	return t.engine.Admit(ctx, relation, rows)
}

// ChangesTables reports whether the commit will add rows to any table, or remove some.
func (t *Transaction) ChangesTables() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.tables)), func(c *tableChange) bool { return !c.rows.Empty() })
}

// WritesTo reports whether the transaction has written to a relation.
func (t *Transaction) WritesTo(id uint64) bool {
	_, written := t.recent[id]
	return written
}

// NoteSources is told of a query whose rows have been written to a target.
func (t *Transaction) NoteSources(c *Cursor, target *catalog.Relation) {
	for _, s := range c.scans {
		if _, noted := t.copied[s.spec.Stream]; !noted && s.spec.Stream != target.ID {
			if t.copied == nil {
				t.copied = map[uint64]int64{}
			}
			t.copied[s.spec.Stream] = c.began.position
		}
	}
}

// Copied gives the relations from which rows have been written to others, and the position at which each was first read.
func (t *Transaction) Copied() map[uint64]int64 { return t.copied }

// CommitWith is Commit for a transaction with DDL, which a function adds to it. No other commit can
// come between that function and this one, whose position it is given.
func (t *Transaction) CommitWith(define func(txn *commitlog.Txn, position int64) error) ([]Disorder, error) {
	if t.Definitions != nil {
		if err := t.FollowDefinitions(); err != nil {
			t.Abort()
			return nil, err
		}
		t.forgetDropped()
	}
	return t.commit(true, func() error {
		position, err := t.txn.Reserve()
		if err != nil {
			return err
		}
		return define(t.txn, position)
	})
}

func (t *Transaction) drops(s *stream) bool {
	relation, _ := t.Definitions.Relation(s.relation().ID)
	return relation == nil && (s.private || t.engine.log.Stream(s.relation().ID) != nil)
}

// forgetDropped gives up the writes to the relations that the transaction has itself dropped.
func (t *Transaction) forgetDropped() {
	for _, s := range t.streams {
		if t.drops(s) {
			t.txn.Forget(s.stored)
		}
	}
	for s, change := range t.tables {
		if t.drops(s) {
			change.rows = contents.New()
		}
	}
}
