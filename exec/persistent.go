package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/commitlog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
)

// trainsPerSlice bounds how long one persistent query keeps a worker from the others.
const trainsPerSlice = 64

// persistent is the query that feeds a derived stream or a materialized view.
//
// Its output is a function of the log, so it is stored without a sync. After a restart the query
// fills its boxes silently and goes on from the last position of which output has survived.
type persistent struct {
	*pipeline
	derived    *stream
	definition *catalog.Query
	writer     *commitlog.Writer
	task       task
	alarm      alarm
	release    []func()

	running     sync.Mutex // held for each slice
	started     bool
	marks       *train.Train // no rows, and the watermarks last stored
	timeColumns []int

	// Other goroutines use these.
	ceiling  atomic.Int64 // the last position that is its to process, if it is being replaced
	complete atomic.Int64 // the position up to which all output is visible
	stopping atomic.Bool
	failure  atomic.Pointer[sqlerr.Error]
}

// Derive makes a derived stream or a materialized view known to queries, and runs the query that
// feeds it. One that already feeds it must have been retired.
func (e *Engine) Derive(relation *catalog.Relation, query Query) error {
	q := &persistent{definition: relation.Query, marks: train.New(relation.StoredTypes())}
	q.ceiling.Store(never)
	var err error
	if q.pipeline, err = e.newPipeline(query, q, relation.Name); err != nil {
		return err
	}
	q.derived = e.define(relation)
	if old := q.derived.query.Swap(q); old != nil {
		old.stop()
	}
	q.writer = q.derived.stored.Writer()
	if relation.IsStream() {
		q.timeColumns = query.Graph.Output().Schema.TimeColumns()
	}
	for _, column := range q.timeColumns {
		q.marks.Columns[column].Watermark = q.derived.watermark(column)
	}
	wake := func() { e.scheduler.wake(&q.task) }
	q.task.run, q.alarm = q.runSlice, alarm{pipeline: q.pipeline, wake: wake}
	q.release = []func(){q.subscribe(wake), e.register(q.pipeline), q.alarm.cancel, q.closeReaders}
	e.publish(q.derived)
	wake()
	return nil
}

func (q *persistent) stop() {
	q.stopping.Store(true)
	q.running.Lock()
	defer q.running.Unlock()
	for _, release := range q.release {
		release()
	}
	q.release = nil
}

// Retire holds persistent queries at the newest position, which it returns, and makes their output up
// to there durable. Unless others are then derived in their places, the caller must resume them.
func (e *Engine) Retire(ctx context.Context, relations []*catalog.Relation) (position int64, resume func(), err error) {
	var queries []*persistent
	limit := func(ceiling int64) {
		for _, q := range queries {
			q.ceiling.Store(ceiling)
			e.scheduler.wake(&q.task)
		}
	}
	resume = func() { limit(never) }
	for _, relation := range relations {
		s, err := e.stream(relation.ID, relation.Name)
		if err != nil {
			return 0, resume, err
		}
		// No reader may be told that it has got past the position that is about to be chosen.
		q := s.producer()
		q.running.Lock()
		q.ceiling.Store(q.complete.Load())
		q.running.Unlock()
		queries = append(queries, q)
	}
	if position, err = e.Newest(); err != nil {
		return 0, resume, err
	}
	limit(position)
	for _, q := range queries {
		if err := q.derived.await(ctx, position); err != nil {
			return 0, resume, err
		}
	}
	return position, resume, e.log.Checkpoint()
}

func (q *persistent) runSlice() (more bool) {
	q.running.Lock()
	defer q.running.Unlock()
	if q.health() != nil {
		return false
	}
	err := q.guard(func() (err error) {
		more, err = q.advance()
		return err
	})
	if err != nil && !q.stopping.Load() {
		q.failure.Store(sqlerr.From(err))
		q.engine.logger.Error("persistent query failed", "query", q.label, "error", err)
	}
	q.derived.progress.notify()
	return more && err == nil
}

func (q *persistent) advance() (more bool, err error) {
	if !q.started {
		if q.started, err = q.start(); !q.started || err != nil {
			return false, err
		}
	}
	limit, err := frontier(q.live, min(q.engine.log.Head().Position, q.ceiling.Load()))
	if err != nil {
		return false, err
	}
	more = true
	for i := 0; more && i < trainsPerSlice; i++ {
		if more, err = q.step(limit); err != nil {
			return false, err
		}
		// A tick has to reach the derived stream's own _time even if no box passes it on.
		if more && !q.silent && q.current.train.Len == 0 {
			if err := q.write(q.marks); err != nil {
				return false, err
			}
		}
	}
	if q.presentAt != presented {
		return more, nil
	}
	if err := q.writer.Complete(q.done.Load()); err != nil {
		return false, err
	}
	q.complete.Store(q.done.Load())
	if more {
		return true, nil
	}
	return q.alarm.check()
}

// start readies the boxes and the readers, unless a derived input has yet to catch up.
func (q *persistent) start() (bool, error) {
	q.began = moment{position: q.definition.Position, time: q.definition.Time, contents: q.definition.Position}
	stored := q.derived.stored.Last().Position
	wanted := max(q.began.position, stored)
	if reached, err := frontier(q.scans, wanted); err != nil || reached < wanted {
		return false, err
	}
	sendFrom := stored + 1
	switch {
	case !q.derived.relation().IsStream():
		// All that a view has at first is the change of one position, that of its CREATE.
		if q.presentAt = q.began.position + 1; stored < q.presentAt {
			sendFrom = 1
			if err := q.gatherDifference(); err != nil {
				return false, err
			}
		}
	case q.definition.Replaces:
		sendFrom = wanted + 1
	}
	if q.Since.Kind == graph.SincePosition {
		sendFrom = max(sendFrom, q.Since.Position)
	}
	if err := q.locate(sendFrom); err != nil {
		return false, err
	}
	if err := q.takeContents(nil); err != nil {
		return false, err
	}

	// What the finite inputs give by themselves is stored before all else, at the first position.
	q.stamp, q.silent = commitlog.Stamp{Position: 1, Time: q.earliestInput()}, sendFrom > 1
	if err := q.pushFinite(q.began.position, nil); err != nil {
		return false, err
	}
	return true, q.openLive()
}

// gatherDifference has a new view send how its rows differ from those of the query that it replaces.
func (q *persistent) gatherDifference() error {
	if !q.definition.Replaces && !q.Graph.Output().Schema.Retracts {
		return nil
	}
	index := q.derived.index.Load()
	old, err := index.rowsAt(q.began.position)
	if err == nil {
		err = q.result.gather()
	}
	if err != nil {
		return err
	}
	return decodeRows(index.shape, old.From(""), index.columns(), func(t *train.Train) (bool, error) {
		t.Diffs = slices.Repeat([]int8{-1}, t.Len)
		return true, q.result.gathered.Push(0, t)
	})
}

func (q *persistent) retainedFrom(s *stream) int64 {
	return max(1, q.definition.Starts[s.relation().ID])
}

// earliestInput is the time of the first commit that the query reads.
func (q *persistent) earliestInput() int64 {
	began := q.began
	earliest := began.time
	for _, s := range q.live {
		reader := s.stream.stored.NewReader(s.from, nil)
		if stamp, ok, _ := reader.Peek(began.position); ok { // the scan itself will meet any error
			earliest = min(earliest, stamp.Time)
		}
		reader.Close()
	}
	return earliest
}

// frontier is the last position, up to a durable one, whose output is all visible. A query with no
// input waiting is as far as its inputs are, without having had to run.
func (q *persistent) frontier(head int64) (int64, error) {
	complete := q.complete.Load()
	if complete >= head {
		return head, nil
	}
	if q.derived.producer() != q { // it has just been replaced
		return complete, nil
	}
	if err := q.health(); err != nil || complete == 0 {
		return 0, err
	}
	inputs, err := frontier(q.live, min(head, q.ceiling.Load()))
	if err != nil || q.lastInput() > complete {
		return complete, err
	}
	return max(inputs, complete), nil
}

// health says why the query does not run, if it does not.
func (q *persistent) health() error {
	if q.stopping.Load() {
		return errDropped(q.label)
	}
	if cause := q.failure.Load(); cause != nil {
		return sqlerr.New(cause.Code, `the query of %s "%s" has failed: %w`, q.derived.relation().Kind, q.label, cause).
			WithHint("It starts again with the server.")
	}
	return nil
}

func (q *persistent) deliver(t *train.Train) error {
	changed := t.Len > 0
	for _, i := range q.timeColumns {
		switch mark := q.marks.Columns[i]; {
		case t.Columns[i].Watermark > mark.Watermark:
			mark.Watermark, changed = t.Columns[i].Watermark, true
		case t.Columns[i].Watermark < mark.Watermark:
			t = keepPromise(t, i, mark.Watermark)
		}
	}
	if !changed {
		return nil
	}
	return q.write(t)
}

// keepPromise raises a column's watermark to one that an earlier query has stored. Rows behind it
// become stragglers.
func keepPromise(t *train.Train, column int, watermark int64) *train.Train {
	times := train.NewVector(t.Columns[column].Type)
	times.AppendRange(t.Columns[column], 0, t.Len)
	times.Watermark = watermark
	for row, time := range times.Ints {
		if time < watermark && times.Arrival(row) < watermark {
			times.SetArrival(row, watermark)
		}
	}
	raised := *t
	raised.Columns = slices.Clone(t.Columns)
	raised.Columns[column] = times
	return &raised
}

func (q *persistent) write(t *train.Train) error {
	stamp := q.stamp
	if first := q.began.position + 1; !q.derived.relation().IsStream() && stamp.Position < first {
		stamp = commitlog.Stamp{Position: first, Time: q.began.time}
	}
	return q.writer.Write(stamp, t)
}

func (q *persistent) poll() error {
	if q.stopping.Load() {
		return errDropped(q.label)
	}
	return nil
}

func (*persistent) rowFailed(error) {}

func (q *persistent) describe(status *QueryStatus) {
	status.Name = q.label
	if cause := q.failure.Load(); cause != nil {
		status.Failure = cause.Message
	}
}
