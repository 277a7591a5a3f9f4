package transaction_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/tuning"
)

type row = exectest.Row

func begin(t *testing.T) (db *exectest.Database, txn *transaction.Transaction, events, accounts *catalog.Relation) {
	db = exectest.NewDatabase(t)
	shared, events, accounts := db.Runtime(tuning.Never), db.Create(catalog.Stream, "events"), db.Create(catalog.Table, "accounts")
	exectest.Attach(shared, events)
	exectest.Attach(shared, accounts)
	txn = transaction.Begin(&transaction.Config{Log: db.Log, Streams: shared.Streams, Memory: db.Memory, Locks: lock.NewManager(clock.System{}, db.Memory)}, nil)
	return db, txn, events, accounts
}

func insert(t *testing.T, txn *transaction.Transaction, relation *catalog.Relation, r row) {
	w, err := txn.Table(t.Context(), relation)
	exectest.Check(t, err)
	err = w.Insert(w.Encode(exectest.Train(r).Columns, 0))
	exectest.Check(t, err)
}

func TestStreamsAndTablesChangeAtOnePosition(t *testing.T) {
	db, txn, events, accounts := begin(t)
	before := db.Append(events, row{100, 0, 0})
	exectest.Check(t, txn.Append(events, exectest.Train(row{50, 0, 0}, row{101, 0, 0})))
	insert(t, txn, accounts, row{0, 1, 10})
	disorder, err := txn.Commit(false)
	exectest.Check(t, err)
	for _, relation := range []*catalog.Relation{events, accounts} {
		if last := db.Log.Stream(relation.ID).Last().Position; last != before+1 {
			t.Errorf("%s was last written at %d, want %d", relation.Name, last, before+1)
		}
	}
	if want := (transaction.Disorder{Stream: events, Late: 1}); len(disorder) != 1 || disorder[0] != want {
		t.Errorf("the disorder is %+v", disorder)
	}
}

func TestARollbackUndoesWritesToATableThatCameAfterTheSavepoint(t *testing.T) {
	db, txn, events, accounts := begin(t)
	exectest.Check(t, txn.Append(events, exectest.Train(row{1, 0, 0})))
	savepoint := txn.Savepoint()
	exectest.Check(t, txn.Append(events, exectest.Train(row{2, 0, 0})))
	insert(t, txn, accounts, row{0, 1, 10})
	if txn.RollbackTo(savepoint); txn.ChangesTables() {
		t.Error("the table is still changed")
	}
	_, err := txn.Commit(true)
	exectest.Check(t, err)
	if inEvents, inAccounts := db.Log.Stream(events.ID).Rows(), db.Log.Stream(accounts.ID).Rows(); inEvents != 1 || inAccounts != 0 {
		t.Errorf("%d and %d rows were committed, want 1 and 0", inEvents, inAccounts)
	}
}
