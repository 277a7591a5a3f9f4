package outflow

import (
	"aurora-sql/exec/layout"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// reader follows a relation's part of the log.
type reader struct {
	job     *job.Job
	stream  *stream.Stream
	log     *commitlog.Reader
	row     *eval.Program
	chunker *chunker
	changes *changes // nil for a stream

	read      int64 // the last position that it has read
	passed    int64 // the last position all of whose rows have been given out
	drained   int64 // the position up to which it has found nothing more to give out
	isBlocked bool
	err       error // why chunks has ended
}

func newReader(j *job.Job, s *stream.Stream, from driver.Mark) (_ *reader, err error) {
	// The log may have deleted commits after the mark, but only those that had nothing to send.
	position := max(from.Position, s.Stored().First()-1)
	r := &reader{job: j, stream: s, read: position, passed: position, chunker: newChunker(j.Spec().Columns, len(j.Plan.Row), from)}
	if j.Spec().Relation.HasContents() {
		r.changes = newChanges(r, startsWithContents(j.Relation, j.Among) && from.Position < firstChange(j.Relation, j.Among)-1)
	}
	r.row, err = eval.Compile(j.Plan.Row, &j.Env)
	return r, err
}

// chunks gives the rows, and nil whenever it has to wait for more.
func (r *reader) chunks(yield func(*driver.Chunk) bool) {
	defer r.closeLog()
	r.chunker.yield = yield
	step := r.sendCommit
	if r.changes != nil {
		step = r.changes.step
	}
	for r.err == nil {
		var limit int64
		moved := false
		if limit, r.err = r.stream.Frontier(r.job.Host.Engine.Head()); r.err == nil {
			moved, r.err = step(limit)
		}
		if r.err == nil {
			r.err = r.job.Poll()
		}
		if r.err != nil || moved {
			continue
		}
		if !r.isBlocked {
			r.drained = limit
		}
		if !yield(nil) {
			r.err = errClosed
		}
	}
}

func (r *reader) closeLog() {
	if r.log != nil {
		r.log.Close()
	}
}

// peek gives the stamp of the next train, if that is not past a limit.
func (r *reader) peek(limit int64) (commitlog.Stamp, bool, error) {
	if r.log == nil {
		r.log = r.stream.Stored().NewReader(r.read+1, r.job.Plan.Slots)
	}
	return r.log.Peek(limit)
}

// readThrough passes the trains up to a position to a function, as the sink's columns.
func (r *reader) readThrough(position int64, take func(*train.Train) error) error {
	for {
		if _, ok, err := r.peek(position); !ok {
			r.read = position
			return err
		}
		stored, err := layout.Read(r.log, r.job.Plan.Slots, r.stream.Relation())
		if err == nil && stored.Len > 0 {
			err = r.project(&stored, take)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) project(stored *train.Train, take func(*train.Train) error) error {
	columns, failures := r.row.Run(stored)
	if len(failures) > 0 {
		return failures[0].Err
	}
	if err := take(&train.Train{Columns: columns, Len: stored.Len, Diffs: stored.Diffs}); err != nil {
		return err
	}
	return r.job.Poll()
}

// sendCommit sends the next commit of a stream, and reports whether there was one.
func (r *reader) sendCommit(limit int64) (bool, error) {
	stamp, ok, err := r.peek(limit)
	if !ok {
		return false, err
	}
	r.chunker.begin(stamp.Position, stamp.Time, false)
	first := r.log.PeekedRowNumber()
	if err := r.readThrough(stamp.Position, func(t *train.Train) error { return r.addTrain(t, first) }); err != nil {
		return false, err
	}
	return true, r.endCommit()
}

func (r *reader) hasErased() bool { return r.stream.Stored().Erasures().Last() > 0 }

// addTrain adds the train that has just been read to the commit whose first row has some number.
func (r *reader) addTrain(t *train.Train, first int64) error {
	if !r.hasErased() {
		return r.chunker.addRange(t.Columns, 0, t.Len)
	}
	numbers, err := r.log.RowNumbers()
	for start, end := 0, 1; start < t.Len && err == nil; start, end = end, end+1 {
		for end < t.Len && numbers[end] == numbers[end-1]+1 {
			end++
		}
		if err = r.chunker.passErased(numbers[start] - first); err == nil {
			err = r.chunker.addRange(t.Columns, start, end)
		}
	}
	return err
}

func (r *reader) endCommit() error {
	end := r.chunker.end
	if r.hasErased() {
		end = r.chunker.endErased
	}
	err := end()
	if err == nil && r.chunker.chunk.End.EndsCommit() {
		r.passed = r.read
	}
	return err
}

// block says why the relation cannot be sent at present, or with nil that it can.
func (r *reader) block(cause error) {
	r.isBlocked = cause != nil
	r.job.Block(cause)
}
