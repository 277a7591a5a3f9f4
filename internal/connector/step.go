package connector

import (
	"encoding/json"

	"aurora-sql/catalog"
	"aurora-sql/catalog/constraint"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// stepRows is how many rows a connector that is behind puts in a commit.
const stepRows = 32 * train.TargetRows

// step is one commit of a connector.
type step struct {
	run      *run
	txn      *transaction.Transaction
	began    int64
	progress progress
	records  records // to be stored with it
	taken    int     // rows, written or skipped
	rowError error   // of the last that was skipped
}

func newStep(r *run) *step {
	s := &step{run: r, txn: r.host.Engine.Begin(true), began: r.host.now(), progress: r.connector.progress, records: records{}}
	r.env.Now, r.env.Position = s.began, r.host.Engine.Head()
	return s
}

// enough reports whether it is time to commit.
func (s *step) enough() bool {
	return s.taken >= stepRows || s.taken > 0 && s.run.host.now()-s.began >= stepInterval
}

// write makes a row of the target from each row of the inputs. It skips those that have already
// failed, those that fail now, and those that the target may not hold.
func (s *step) write(inputs *train.Train, failed []eval.RowError) error {
	r := s.run
	columns, failures := r.row.Run(inputs)
	if err := r.Poll(); err != nil {
		return err
	}
	s.taken += inputs.Len
	rows := &train.Train{Columns: columns, Len: inputs.Len}
	if failed = append(failed, failures...); len(failed) > 0 || constraint.Check(r.target, rows, 0, rows.Len, r.env.Zone) != nil {
		rows = s.rejectFailed(inputs, rows, failed)
	}
	if r.relation.Kind == catalog.Source { // a sink that waited for the queries that read its target would wait for itself
		if err := r.host.Engine.Admit(r.ctx, r.target, rows.Len); err != nil {
			return err
		}
	}
	s.progress.Rows += int64(rows.Len)
	return s.txn.Append(r.target, rows)
}

// rejectFailed gives the rows that can be written, and lists the inputs of the others in aurora.rejects.
func (s *step) rejectFailed(inputs, rows *train.Train, failed []eval.RowError) *train.Train {
	r, causes := s.run, make([]error, rows.Len)
	for _, failure := range failed {
		if causes[failure.Row] == nil {
			causes[failure.Row] = failure.Err
		}
	}
	var kept []int32
	for row, cause := range causes {
		if cause == nil {
			cause = constraint.Check(r.target, rows, row, row+1, r.env.Zone)
		}
		if cause == nil {
			kept = append(kept, int32(row))
			continue
		}
		s.progress.Skipped, s.rowError = s.progress.Skipped+1, cause
		r.host.Engine.Reject(rejects.Reject{
			Relation: r.target.Name, Query: r.relation.Name, Reason: rejects.Failed, Inputs: r.relation.Query.Uses,
			Detail: sqlerr.From(cause).Message, Data: string(rowformat.AppendCSV(nil, inputs, row, r.env.Zone)),
		})
	}
	good := train.New(rows.Types())
	good.AppendRows(rows, kept)
	return good
}

// commit stores the rows with the progress. A step that took none makes no commit.
func (s *step) commit() (err error) {
	if s.taken == 0 {
		return nil
	}
	if s.records[progressRecord], err = json.Marshal(s.progress); err != nil {
		return err
	}
	for name, value := range s.records {
		s.txn.Put(recordKey(s.run.relation.ID, name), value)
	}
	_, err = s.txn.Commit(true)
	return err
}
