package exec

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/train"
)

// trainsPerSlice bounds how long one persistent query keeps a worker from the others.
const trainsPerSlice = 64

// persistent is the query that feeds a derived stream or a materialized view.
//
// Its output is a function of the log, so it is stored without a sync. After a restart the query
// restores its checkpoint, replays silently, and goes on from the last position of which output has survived.
type persistent struct {
	*pipeline
	checkpoint
	spin
	service
	drops      drops
	spans      failingSpans
	planned    Query // as it is translated now; a checkpoint brings a graph of its own
	derived    *stream
	definition *catalog.Query
	writer     *commitlog.Writer
	task       task
	alarm      alarm
	pace       pace
	release    []func()

	running     lock // held for each slice
	started     bool
	replays     bool         // it was there when the server started
	marks       *train.Train // no rows, and the watermarks last stored
	timeColumns []int
	caughtUp    []bool // by column, whether the query's own watermark has reached the stored one
	tickedAt    int64  // the position of the last tick that it has stored

	// Other goroutines use these.
	ceiling  atomic.Int64 // the last position that is its to process, if it is being replaced
	complete atomic.Int64 // the position up to which all output is visible
	launched atomic.Bool
	stopping atomic.Bool
	failure  atomic.Pointer[sqlerr.Error]
}

// Derive makes a derived stream or a materialized view known to queries, and runs the query that
// feeds it. One that already feeds it must have been retired, or have failed.
func (e *Engine) Derive(relation *catalog.Relation, query Query) (err error) {
	query.keepsFailures = relation.HasContents()
	query.expiresRows = relation.HasContents() && relation.Options.Retention != retention.Off
	q := &persistent{planned: query, running: make(lock, 1), definition: relation.Query, marks: train.New(relation.StoredTypes())}
	q.ceiling.Store(never)
	lost := q.restore(e, relation.ID, relation.Name)
	if errors.Is(lost, errSuperseded) {
		lost = nil
	}
	if q.pipeline == nil {
		q.drops, q.spans.spans = drops{}, nil
		if q.pipeline, err = e.newPipeline(query, q, relation.Name); err != nil {
			return err
		}
	}
	q.derived = e.define(relation)
	if old := q.derived.producer(); old != nil && q.covered.Load() == 0 {
		q.spans.inherit(&old.spans, q.definition.Position)
	}
	wake := func() { e.scheduler.wake(&q.task) }
	q.task.run, q.task.urgency, q.alarm = q.runSlice, q.urgency, alarm{pipeline: q.pipeline, wake: wake}
	q.pace, q.pacesWriters, q.replays = pace{engine: e, reads: q.inputs(), moved: &q.derived.progress}, true, !e.started.Load()
	q.running.Lock()
	defer q.running.Unlock()
	if old := q.derived.query.Swap(q); old != nil {
		old.stop()
		e.upkeep.untidy.Store(true)
	}
	q.drops.recorded, q.drops.settled = e.decisions(q.ledger()), e.log.Head().Position
	q.hasShed = len(q.drops.recorded) > 0
	q.writer, q.caughtUp = q.derived.stored.Writer(), make([]bool, len(q.marks.Columns))
	if relation.IsStream() {
		q.timeColumns = q.Graph.Output().Schema.TimeColumns()
	}
	for _, column := range q.timeColumns {
		q.marks.Columns[column].Watermark = q.derived.watermark(column)
	}
	q.release = []func(){q.subscribe(wake, relation.IsStream()), e.register(q.pipeline), q.alarm.cancel, q.free, func() { q.pace.set(false) }}
	if err := cmp.Or(query.Invalid, q.halted, q.checkDecisions(), q.checkReplayable(lost)); err != nil {
		q.fail(err)
	} else if lost != nil {
		e.logger.Warn("a checkpoint cannot be read, so its query starts from the beginning", "query", q.label, "error", lost)
	}
	e.publish(q.derived)
	q.launched.Store(true)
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

func (q *persistent) runSlice() (more bool) {
	if !q.running.try() { // a checkpoint has it, and may for long
		q.engine.scheduler.setAside(&q.task)
		q.running.Lock()
	}
	defer q.running.Unlock()
	if q.health() != nil {
		return false
	}
	q.attempt(func() (err error) {
		more, err = q.advance()
		return err
	})
	return more && q.health() == nil
}

func (q *persistent) advance() (more bool, err error) {
	if err := q.checkMemory(); err != nil {
		return false, err
	}
	if !q.started {
		if q.started, err = q.start(); !q.started || err != nil {
			return false, err
		}
		for i := 0; q.replays && i < len(q.live); i++ {
			q.live[i].join(1, true)
		}
	}
	if err := q.engine.checkRoom(q.derived); err != nil {
		return false, err
	}
	// While an input has failed, the query waits where it is.
	head := q.engine.log.Head().Position
	limit, failed := frontier(q.live, min(head, q.ceiling.Load()))
	before, first := q.work.Load(), int64(0)
	more = true
	// The meter has read the clock for each box already. A feed expects a member to finish a batch in a slice.
	shares := q.shares()
	for i, end := 0, time.Since(meterEpoch)+sliceTime; more && (shares || i < trainsPerSlice) && q.meter.since < end; i++ {
		if more, err = q.stepAndMark(limit); err != nil {
			return false, err
		}
		if i == 0 && more {
			first = q.stamp.Time
		}
	}
	if !more && !q.inCommit {
		q.beginCommit(q.done.Load() + 1) // so that an idle query takes its Drop boxes out
	}
	q.served(first, more)
	if q.pace.update(q.work.Load()-before, more && q.lags()); q.presentAt != presented {
		return more, nil
	}
	if q.isDue() {
		q.engine.upkeep.wake.raise()
	}
	if err := q.publish(); err != nil || more || failed != nil {
		return more, err
	}
	q.rest(limit < head && (len(q.timers) > 0 || q.awaitsClock())) // its alarm has yet to be set
	return limit == head && q.alarm.check(), nil
}

func (q *persistent) stepAndMark(limit int64) (more bool, err error) {
	q.beginTrain()
	if more, err = q.step(limit); !more || err != nil {
		return false, err
	}
	q.work.Add(int64(q.current.train.Len) + rowsPerTrain)
	// A tick has to reach the derived stream's own _time even if no box passes it on. It is stored once for each
	// commit, however many inputs bring it, or the ticks would double with each layer of views.
	if !q.silent && q.current.isTick && q.tickedAt != q.stamp.Position {
		q.tickedAt = q.stamp.Position
		return true, q.write(q.marks)
	}
	return true, nil
}

// publish shows the output of the positions that are done.
func (q *persistent) publish() error {
	if err := q.writer.Complete(q.done.Load()); err != nil {
		return err
	}
	q.complete.Store(q.done.Load())
	return nil
}

// start readies the boxes and the readers, unless a derived input has yet to catch up.
func (q *persistent) start() (bool, error) {
	q.began = moment{position: q.definition.Position, time: q.definition.Time, contents: q.definition.ContentsAt()}
	stored := q.derived.stored.Last().Position
	wanted := max(q.began.position, stored)
	restored := q.covered.Load() > 0
	if reached, _ := frontier(q.scans, max(wanted, q.began.contents)); reached < max(wanted, q.began.contents) {
		return false, nil
	}
	sendFrom := stored + 1
	q.outputFrom = 1
	switch {
	case !q.derived.relation().IsStream() && !restored:
		// All that a view has at first is the change of one position, that of its CREATE.
		if q.presentAt = q.began.position + 1; stored < q.presentAt {
			sendFrom = 1
			if err := q.gatherDifference(); err != nil {
				return false, err
			}
		}
	case q.derived.relation().IsStream() && q.definition.Generation > 0:
		if sendFrom, q.outputFrom = wanted+1, q.began.position+1; q.awaitsHandover() && !restored {
			q.presentAt = q.began.position + 1 // windows may be due at the switch itself
		}
	}
	if q.Since.Kind == graph.SincePosition {
		sendFrom, q.outputFrom = max(sendFrom, q.Since.Position), max(q.outputFrom, q.Since.Position)
	}
	if restored {
		q.sendFrom, q.unsettled = sendFrom, false
		for _, s := range q.live {
			s.from = max(s.from, q.done.Load()+1)
			s.reader = s.stream.stored.NewReader(s.from, s.spec.Columns)
		}
		return true, nil
	}
	// It replays all that it read the first time, since the rows that failed are not in its output.
	if err := q.locate(q.outputFrom); err != nil {
		return false, err
	}
	q.sendFrom = sendFrom
	if err := q.takeContents(); err != nil {
		return false, err
	}

	// What the finite inputs give by themselves is stored before all else, at the first position.
	q.stamp, q.silent = commitlog.Stamp{Position: 1, Time: q.earliestInput()}, sendFrom > 1
	kept, err := q.keptRows(q.derived.relation())
	if err == nil {
		err = q.pushFinite(q.began.position, kept)
	}
	if err != nil {
		return false, err
	}
	return true, q.openLive()
}

// gatherDifference has a new view send how its rows differ from those of the query that it replaces.
func (q *persistent) gatherDifference() error {
	if q.definition.Generation == 0 && !q.Graph.Output().Schema.Retracts {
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
	var f frontiers
	return q.frontierGiven(&f, head)
}

func (q *persistent) frontierGiven(f *frontiers, head int64) (int64, error) {
	complete := q.complete.Load()
	if complete >= head {
		return head, nil
	}
	if q.derived.producer() != q { // it has just been replaced
		return complete, nil
	}
	if err := q.health(); err != nil {
		return 0, err
	}
	if complete == 0 {
		_, err := f.ofScans(q.scans, head)
		return 0, err
	}
	inputs, err := f.ofScans(q.live, min(head, q.ceiling.Load()))
	if err == nil {
		complete = q.clearUpTo(complete, inputs)
	}
	if complete < head {
		q.demand(head) // whoever asks may wait to be told of its progress
	}
	return complete, err
}

func (q *persistent) deliver(t *train.Train) error {
	changed := t.Len > 0
	for _, i := range q.timeColumns {
		mark, own := q.marks.Columns[i], t.Columns[i].Watermark
		// A query that replaces another may be behind it until this very train.
		if !q.takingBack && (own < mark.Watermark || q.definition.Generation > 0 && !q.caughtUp[i]) {
			t = keepPromise(t, i, mark.Watermark)
		}
		if own > mark.Watermark || own < mark.Watermark && q.takingBack {
			mark.Watermark, changed = own, true
		}
		q.caughtUp[i] = own == mark.Watermark
	}
	if !changed {
		return nil
	}
	return q.write(t)
}

// keepPromise raises a column's watermark to at least one that an earlier query has stored. Rows behind it
// become stragglers.
func keepPromise(t *train.Train, column int, watermark int64) *train.Train {
	times := train.NewVector(t.Columns[column].Type)
	times.AppendRange(t.Columns[column], 0, t.Len)
	times.Watermark = max(watermark, t.Columns[column].Watermark)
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
	if q.merges {
		stamp = runOf(stamp)
	}
	if first := q.began.position + 1; !q.derived.relation().IsStream() && stamp.Position < first {
		stamp = commitlog.Stamp{Position: first, Time: q.began.time}
	}
	return q.writer.Write(stamp, t)
}

func (*persistent) rowFailed(error) {}

func (q *persistent) storedMarks() ([]int, *train.Train) { return q.timeColumns, q.marks }

func (q *persistent) describe(status *QueryStatus) {
	status.Name = q.label
	if cause := q.failure.Load(); cause != nil {
		status.Failure = cause.Message
	}
	q.describeFailing(status)
	q.describeService(status)
}
