package persistent

import (
	"cmp"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
)

// Query is the running query of a derived stream or a materialized view. Any goroutine may call its exported methods.
type Query struct {
	manager    *Manager
	firstName  string // what it was called when it was made
	definition *catalog.Query
	planned    pipeline.Query // as it is translated now; a checkpoint brings a graph of its own
	pipeline   *pipeline.Pipeline
	output     *stream.Stream
	failures   *failing.History
	saved      checkpoint.Tracker
	task       schedule.Task
	writer     writer
	service    service
	holds      holds

	running   notify.Lock // held to drive the pipeline, and guards the fields below
	started   bool
	replaying bool // it was there when the server started
	alarm     *watermark.Alarm
	throttle  *backpressure.Throttle
	watch     trainWatch
	release   []func()

	// Other goroutines use these.
	ceiling  atomic.Int64 // the last position that it may process, if it is being replaced
	launched atomic.Bool
	stopping atomic.Bool
	stuck    atomic.Bool // in one train, for longer than stuckAfter
	failure  atomic.Pointer[sqlerr.Error]
}

// A stream holds its Query as a Producer and its readers as Followers, from which Of and readersBefore get them back.
var (
	_ stream.Producer = (*Query)(nil)
	_ stream.Follower = (*Query)(nil)
)

// resetExtras empties the state that a checkpoint holds beside the pipeline: the Drop boxes and the history of failures.
func (q *Query) resetExtras(relation *catalog.Relation) {
	id := shed.QueryID{Relation: relation.ID, Generation: q.definition.Generation}
	q.service.drops = shed.NewDrops(q.manager.config.Decisions, id, &q.saved, q.planned.Value, q.planned.ValueColumn)
	q.failures = &failing.History{}
}

func (q *Query) newPipeline(relation *catalog.Relation, query pipeline.Query) (*pipeline.Pipeline, error) {
	options := pipeline.Options{Label: q.name(), Name: q.name, Persistent: true}
	if relation.HasContents() {
		options.Failures = pipeline.CountFailures
	}
	return pipeline.New(q.manager.runtime, query, pipeline.Host{
		Deliver: q.writer.deliver, Poll: q.poll, Evict: q.Evict,
		BeginCommit: q.service.beginCommit, ShowFailing: q.recordFailing, StampReject: q.writer.stampReject,
		MayShare: q.service.mayShare, StoredWatermarks: q.writer.storedWatermarks, RequestCheckpoint: q.requestCheckpoint,
	}, options)
}

// launch makes the query its stream's producer, and has it run. Lost says why its checkpoint could not be read, if so.
func (q *Query) launch(relation *catalog.Relation, lost error) {
	config, shared := &q.manager.config, q.manager.runtime
	q.service.pipeline, q.service.output = q.pipeline, q.output
	q.holds = holds{definition: q.definition, saved: &q.saved, live: q.Live(), output: q.output}
	q.task.Run, q.task.Urgency = q.runSlice, q.service.urgency
	q.alarm = q.pipeline.NewAlarm(q.Wake)
	q.throttle = config.Backpressure.NewThrottle(q.Live().UpstreamIDs, q.output.Subscribe)
	q.running.Lock()
	defer q.running.Unlock()
	if old := q.output.SwapProducer(q); old != nil {
		old.Stop()
		config.Replaced()
	}
	var unreadable error
	q.service.hasShed, unreadable = q.service.drops.Load(shared.Log.Head().Position)
	q.writer.open(relation, q.pipeline, q.output)
	q.release = []func(){
		q.pipeline.Sharing.Subscribe(q, q.Wake, relation.IsStream()), config.Monitor.Register(q.pipeline.Status, q.describe),
		q.alarm.Cancel, q.pipeline.Free, q.throttle.Release,
	}
	if err := cmp.Or(q.planned.Invalid, q.pipeline.Memory.Halted(), unreadable, q.holds.checkReplayable(config.Store, lost)); err != nil {
		q.fail(err)
	} else if lost != nil {
		shared.Logger.Warn("a checkpoint cannot be read, so its query starts from the beginning", "query", q.name(), "error", lost)
	}
	shared.Streams.Publish(q.output)
	q.launched.Store(true)
	q.Wake()
}

// Stop implements stream.Producer.
func (q *Query) Stop() {
	q.stopping.Store(true)
	q.running.Lock()
	defer q.running.Unlock()
	for _, release := range q.release {
		release()
	}
	q.release = nil
}

// Wake has the query run soon. It does not block.
func (q *Query) Wake() { q.manager.config.Scheduler.Wake(&q.task) }

// Evict implements stream.Producer.
func (q *Query) Evict() {
	if q.launched.Load() { // or else it is about to run anyway
		q.Wake()
	}
}

// Definition implements stream.Producer.
func (q *Query) Definition() *catalog.Query { return q.definition }

// Planned is the query as its text is translated now.
func (q *Query) Planned() pipeline.Query { return q.planned }

// Graph is the one that runs, which may have come from a checkpoint.
func (q *Query) Graph() *graph.Graph { return q.pipeline.Graph() }

// Status is what any goroutine may see of the running boxes.
func (q *Query) Status() *pipeline.Status { return q.pipeline.Status }

// Inputs implements stream.Producer.
func (q *Query) Inputs() stream.Inputs { return q.pipeline.Status.Inputs() }

// Live implements stream.Producer.
func (q *Query) Live() stream.Inputs { return q.pipeline.Status.Live() }

// Output implements stream.Follower.
func (q *Query) Output() *stream.Stream { return q.output }

// Alert implements stream.Follower. A persistent query reads on whether or not a view fails.
func (*Query) Alert(int64) {}

// name is the present one of the relation that the query writes.
func (q *Query) name() string {
	if q.launched.Load() {
		return q.output.Relation().Label()
	}
	return q.firstName
}

func (q *Query) describe(status *monitor.QueryStatus) {
	status.Relation, status.Role, status.SQL = q.output.Relation(), q.planned.Role, q.planned.SQL
	if cause := q.failure.Load(); cause != nil {
		status.Failure = cause.Message
	}
	describeFailing(status, q.output.Relation(), q.failures)
	q.service.describe(status)
}
