// Package intake turns what a connector has read into commits.
//
// A Step is one commit, which has both rows and progress, so one that is cut short leaves nothing and is simply done
// again. That serves for crashes, for failures and for DDL. Intake builds on steps for the sources of other systems: it
// decodes and shapes their messages, and moves their stream's watermark by their partitions.
package intake

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/constraint"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/function/check"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

const (
	// StepInterval is how often a busy generator commits, and about the longest that it or a sink gathers rows.
	StepInterval = 10 * datetime.Millisecond
	// stepRows is how many rows a connector that is behind puts in a commit.
	stepRows = 32 * train.TargetRows
)

// Writer makes the steps of one job. It belongs to one goroutine.
type Writer struct {
	job        *job.Job
	row        *eval.Program
	generation generated.Program
	checks     check.Program
	rejects    *rejectLog
}

// NewWriter compiles a job's plan.
func NewWriter(j *job.Job) (_ *Writer, err error) {
	w := &Writer{job: j, rejects: openRejectLog(j.Host, j.Relation.ID, j.Progress)}
	if w.generation, err = generated.Compile(j.Plan.Generated, j.Env.Supervisor); err != nil {
		return nil, err
	}
	if w.checks, err = check.Compile(j.Plan.Checks, &j.Env); err != nil {
		return nil, err
	}
	w.row, err = eval.Compile(j.Plan.Row, &j.Env)
	return w, err
}

// Step is one commit of a connector. It must end with Commit or Abort.
type Step struct {
	Began   int64
	Totals  job.Totals
	Records driver.Records // to be stored with it

	*Writer
	txn      *transaction.Transaction
	taken    int  // rows, written or not
	ticks    bool // it moves a watermark
	rejected rejectBatch
}

// Begin starts a step.
func (w *Writer) Begin() *Step {
	j := w.job
	s := &Step{Writer: w, txn: j.Host.Engine.Begin(), Totals: j.Progress.Totals(), Records: driver.Records{}}
	s.setTime()
	return s
}

// setTime takes the present as the step's time, unless it has rows already. A driver may wait long for the first.
func (s *Step) setTime() {
	if j := s.job; s.taken == 0 {
		s.Began = j.Host.Now()
		j.Env.Now, j.Env.Position = s.Began, j.Host.Engine.Head()
	}
}

func (s *Step) isEmpty() bool { return s.taken == 0 && len(s.Records) == 0 && !s.ticks }

// Enough reports whether it is time to commit.
func (s *Step) Enough() bool {
	return s.taken >= stepRows || s.taken > 0 && s.job.Host.Now()-s.Began >= StepInterval
}

// Write adds to the target stream a row for each row of the inputs. It rejects those that have already failed, those
// that fail now, and those that the stream may not hold.
func (s *Step) Write(inputs *train.Train, failed []eval.RowError) error {
	j := s.job
	rows, failures, err := s.compute(inputs, nil)
	if err != nil {
		return err
	}
	s.taken += inputs.Len
	if causes := s.check(rows, append(failed, failures...), func(int) *catalog.Relation { return j.Target }); causes != nil {
		var kept []int32
		for row, cause := range causes {
			if cause == nil {
				kept = append(kept, int32(row))
			} else {
				s.reject(rejects.Failed, cause, "", rowformat.AppendCSV(nil, inputs, row, j.Env.Zone))
			}
		}
		good := train.New(rows.Types())
		good.AppendRows(rows, kept)
		rows = good
	}
	_, err = s.append(rows)
	return err
}

// compute gives the target's row for each row of the inputs. If isSpared is not nil, it says which generated values are not needed.
func (s *Step) compute(inputs *train.Train, isSpared func(row, column int) bool) (*train.Train, []eval.RowError, error) {
	columns, failures := s.row.Run(inputs)
	rows, more := s.generation.Run(&train.Train{Columns: columns, Len: inputs.Len})
	for _, failure := range more {
		if isSpared == nil || !isSpared(failure.Row, failure.Column) {
			failures = append(failures, failure.RowError)
		}
	}
	return rows, failures, s.job.Poll()
}

// check says why each row cannot be written, or gives nil if all can. rulesFor gives the definition that a row is held to.
func (s *Step) check(rows *train.Train, failed []eval.RowError, rulesFor func(row int) *catalog.Relation) []error {
	zone, violations := s.job.Env.Zone, s.checks.Run(rows)
	if len(failed)+len(violations) == 0 && constraint.Check(s.job.Target, rows, 0, rows.Len, zone) == nil {
		return nil
	}
	causes := make([]error, rows.Len)
	for _, failure := range failed {
		if causes[failure.Row] == nil {
			causes[failure.Row] = failure.Err
		}
	}
	for row, cause := range causes {
		if cause == nil {
			causes[row] = constraint.Check(rulesFor(row), rows, row, row+1, zone)
		}
	}
	for _, violation := range violations {
		if causes[violation.Row] == nil && rulesFor(violation.Row) == s.job.Target { // otherwise it is not a whole row
			causes[violation.Row] = violation.Err
		}
	}
	return causes
}

// admit waits until nobody has a relation locked against writers, and the queries that read it can take some more rows.
func (s *Step) admit(target *catalog.Relation, rows int) error {
	if err := s.txn.Locks().Acquire(s.job.Context, lock.Relation(target.ID), lock.RowExclusive); err != nil {
		return err
	}
	if s.job.Relation.Kind == catalog.Sink { // in a loop it would wait for itself
		return nil
	}
	return s.job.Host.Engine.Admit(s.job.Context, target, rows)
}

// append gives the rows that the stream has kept, as transaction.Transaction.AppendNew does.
func (s *Step) append(rows *train.Train) (*train.Train, error) {
	if err := s.admit(s.job.Target, rows.Len); err != nil {
		return nil, err
	}
	kept, err := s.txn.AppendNew(s.job.Target, rows)
	if err == nil {
		s.Totals.Rows += int64(kept.Len)
	}
	return kept, err
}

// Commit stores the rows with the progress, and then lists the rejects.
func (s *Step) Commit() error {
	defer s.Abort()
	if err := s.rejects.stage(&s.rejected, s.Records); err != nil || s.isEmpty() {
		return err
	}
	if err := s.job.Progress.Commit(s.job.Context, s.txn, s.Totals, s.Records); err != nil {
		return err
	}
	if s.rejects.publish(&s.rejected); s.rejected.lastCause != nil {
		s.job.NoteSkipped(s.rejected.lastCause)
	}
	return nil
}

// Abort discards the step, unless it has committed.
func (s *Step) Abort() { s.txn.Abort() }
