package exec

import (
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

// persistent is the query that feeds a derived stream.
//
// Its output is a function of the log, so it is stored without a sync. After a restart the query
// fills its boxes silently and goes on from the last position of which output has survived.
type persistent struct {
	*pipeline
	derived *stream
	writer  *commitlog.Writer
	task    task
	alarm   alarm
	release []func()

	running sync.Mutex // held for each slice
	started bool
	marks   *train.Train // no rows, and the watermarks last stored

	// Other goroutines use these.
	progress broadcast
	complete atomic.Int64 // the position up to which all output is visible
	stopping atomic.Bool
	failure  atomic.Pointer[sqlerr.Error]
}

// Derive makes a derived stream of the log known to queries, and runs the query that feeds it.
func (e *Engine) Derive(relation *catalog.Relation, query Query) error {
	q := &persistent{derived: e.newStream(relation), marks: train.New(relation.Types())}
	var err error
	if q.pipeline, err = e.newPipeline(query, q, relation.Name); err != nil {
		return err
	}
	q.derived.producer, q.writer = q, q.derived.stored.Writer()
	for _, column := range query.Graph.Output().Schema.TimeColumns() {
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
	q.progress.notify()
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
	q.progress.notify()
	return more && err == nil
}

func (q *persistent) advance() (more bool, err error) {
	if !q.started {
		if q.started, err = q.start(); !q.started || err != nil {
			return false, err
		}
	}
	limit, err := frontier(q.live, q.engine.log.Head().Position)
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
			if err := q.writer.Write(q.stamp, q.marks); err != nil {
				return false, err
			}
		}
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
	began := moment{q.derived.relation.Query.Position, q.derived.relation.Query.Time}
	stored := q.derived.stored.Last().Position
	wanted := max(began.position, stored)
	if reached, err := frontier(q.scans, wanted); err != nil || reached < wanted {
		return false, err
	}
	sendFrom := stored + 1
	if q.Since.Kind == graph.SincePosition {
		sendFrom = max(sendFrom, q.Since.Position)
	}
	if err := q.locate(began, sendFrom); err != nil {
		return false, err
	}

	// What the finite inputs give by themselves is stored before all else, at the first position.
	q.stamp, q.silent = commitlog.Stamp{Position: 1, Time: q.earliestInput(began)}, sendFrom > 1
	if err := q.pushFinite(began.position, nil); err != nil {
		return false, err
	}
	return true, q.openLive()
}

// earliestInput is the time of the first commit that the query reads.
func (q *persistent) earliestInput(began moment) int64 {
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
	if err := q.health(); err != nil || complete == 0 {
		return 0, err
	}
	inputs, err := frontier(q.live, head)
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
		return sqlerr.New(cause.Code, `the query of stream "%s" has failed: %w`, q.label, cause).
			WithHint("It starts again with the server.")
	}
	return nil
}

func (q *persistent) deliver(t *train.Train) error {
	changed := t.Len > 0
	for i, column := range q.Graph.Output().Schema.Columns {
		if mark := q.marks.Columns[i]; column.IsTime && t.Columns[i].Watermark > mark.Watermark {
			mark.Watermark, changed = t.Columns[i].Watermark, true
		}
	}
	if !changed {
		return nil
	}
	return q.writer.Write(q.stamp, t)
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
