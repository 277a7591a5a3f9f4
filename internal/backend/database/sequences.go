package database

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/function/eval"
	"aurora-sql/translate"
)

// Counter implements sequence.Counters, for the committed sequences.
func (db *Database) Counter(r *catalog.Relation) (*sequence.Counter, error) {
	return db.sequences.Counter(r)
}

// Counter implements sequence.Counters, for the sequences as the transaction has them. Only one that it has itself
// created or restarted has a private counter: that of any other may be newer than its definition.
func (t *Transaction) Counter(r *catalog.Relation) (*sequence.Counter, error) {
	own, committed := t.staged.Catalog().ByID(r.ID), t.staged.Before().ByID(r.ID)
	if len(t.statements) == 0 || own == nil || committed != nil && committed.Sequence.Epoch == own.Sequence.Epoch {
		return t.db.Counter(r)
	}
	return t.sequences.Counter(own)
}

// lastValue is how far a sequence has counted, unless it has been created or restarted since the last commit.
func (db *Database) lastValue(r *catalog.Relation) int64 {
	counter, _ := db.sequences.Stage().Counter(r)
	state, _ := counter.State()
	return state.Last
}

// planConnector plans a source or a sink that is about to run. The defaults of the rows that it writes may draw from sequences.
func (db *Database) planConnector(r *catalog.Relation, among *catalog.Snapshot) (*translate.ConnectorPlan, eval.Env, error) {
	plan, at, err := stored.ConnectorAsOwner(r, among)
	at.Sequences = sequence.NewFunctions(connectorCaller{db, r})
	return plan, at, err
}

// connectorCaller implements sequence.Caller. A connector acts as its owner.
type connectorCaller struct {
	*Database
	connector *catalog.Relation
}

func (c connectorCaller) Role() access.RoleID                         { return c.Catalog().Owner(c.connector) }
func (connectorCaller) CheckWritable(string, *catalog.Relation) error { return nil }
