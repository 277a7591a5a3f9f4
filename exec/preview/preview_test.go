package preview_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/sqlerr"
)

type row = exectest.Row

func TestAPreviewClosesTheWindowsThatTheCommitWill(t *testing.T) {
	db := exectest.NewDatabase(t)
	input, counts := db.Create(catalog.Stream, "input"), db.Create(catalog.DerivedStream, "counts")
	e, _ := db.Engine(input)
	exectest.Check(t, e.Derive(counts, exectest.Query(exectest.Count(exectest.Live(input), 10, 0))))
	e.Start()
	expect := func(txn *transaction.Transaction, want ...row) {
		t.Helper()
		rows, err := exectest.Read(t.Context(), e, exectest.History(counts), txn)
		exectest.Check(t, err)
		exectest.ExpectRows(t, rows, want...)
	}
	db.Append(input, row{1, 0, 0}, row{11, 0, 0})
	txn := e.Begin()
	exectest.Check(t, txn.Append(input, exectest.Train(row{12, 0, 0}, row{20, 0, 0})))
	expect(txn, row{0, 10, 1}, row{10, 20, 2})
	expect(nil, row{0, 10, 1})

	txn.EndMessage() // a later message does not pay for a preview
	expect(txn, row{0, 10, 1})
	_, err := txn.Commit(true)
	exectest.Check(t, err)
	expect(nil, row{0, 10, 1}, row{10, 20, 2})
}

func TestAPreviewFailsIfTheViewWill(t *testing.T) {
	db := exectest.NewDatabase(t)
	input, view := db.Create(catalog.Stream, "input"), db.Create(catalog.MaterializedView, "quotients")
	e, _ := db.Engine(input)
	exectest.Check(t, e.Derive(view, exectest.Query(exectest.Divide(exectest.Live(input)))))
	e.Start()
	txn := e.Begin()
	defer txn.Abort()
	exectest.Check(t, txn.Append(input, exectest.Train(row{1, 1, 0})))
	if _, err := exectest.Read(t.Context(), e, exectest.History(view), txn); !sqlerr.Is(err, sqlerr.DivisionByZero) {
		t.Errorf("got %v, want a division by zero", err)
	}
}
