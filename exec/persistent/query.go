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
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Query is the running query of a derived stream or a materialized view. Any goroutine may call its exported methods.
type Query struct {
	manager    *Manager
	name       string
	definition *catalog.Query
	planned    pipeline.Query // as it is translated now; a checkpoint brings a graph of its own
	pipeline   *pipeline.Pipeline
	output     *stream.Stream
	drops      *shed.Drops
	failures   *failing.History
	saved      checkpoint.Tracker
	task       schedule.Task
	service    service

	running   notify.Lock // held to drive the pipeline, and guards the fields below
	started   bool
	replaying bool // it was there when the server started
	hasShed   bool // it had dropped rows before this run began
	alarm     *watermark.Alarm
	throttle  *backpressure.Throttle
	watch     trainWatch
	release   []func()

	writer      *commitlog.Writer
	marks       *train.Train // no rows, and the watermarks last stored
	timeColumns []int
	caughtUp    []bool // by column, whether the query's own watermark has reached the stored one
	tickedAt    int64  // the position of the last tick that it has stored

	// Other goroutines use these.
	ceiling  atomic.Int64 // the last position that it may process, if it is being replaced
	complete atomic.Int64 // the position up to which all output is visible
	launched atomic.Bool
	stopping atomic.Bool
	stuck    atomic.Bool // in one train, for longer than stuckAfter
	failure  atomic.Pointer[sqlerr.Error]
}

// resetExtras gives the query empty state for all that its checkpoint has beside the pipeline.
func (q *Query) resetExtras(relation *catalog.Relation) {
	id := shed.QueryID{Relation: relation.ID, Generation: q.definition.Generation}
	q.drops = shed.NewDrops(q.manager.config.Decisions, id, &q.saved, q.planned.Value, q.planned.ValueColumn)
	q.failures = &failing.History{}
}

func (q *Query) newPipeline(relation *catalog.Relation, query pipeline.Query) (*pipeline.Pipeline, error) {
	options := pipeline.Options{Label: q.name, Persistent: true}
	if relation.HasContents() {
		options.Failures = pipeline.CountFailures
	}
	return pipeline.New(q.manager.runtime, query, pipeline.Host{
		Deliver: q.deliver, Poll: q.poll, Evict: q.Evict,
		BeginCommit: q.beginCommit, ShowFailing: q.recordFailing, StampReject: q.stampReject,
		MayShare: q.mayShare, StoredWatermarks: q.storedWatermarks, RequestCheckpoint: q.requestCheckpoint,
	}, options)
}

// launch makes the query its stream's producer, and has it run. Lost says why its checkpoint could not be read, if so.
func (q *Query) launch(relation *catalog.Relation, lost error) {
	config, shared := &q.manager.config, q.manager.runtime
	q.task.Run, q.task.Urgency = q.runSlice, q.urgency
	q.alarm = q.pipeline.NewAlarm(q.Wake)
	q.throttle = config.Backpressure.NewThrottle(q.Live().UpstreamIDs, q.output.Subscribe)
	q.running.Lock()
	defer q.running.Unlock()
	if old := q.output.SwapProducer(q); old != nil {
		old.Stop()
		config.Replaced()
	}
	var unreadable error
	q.hasShed, unreadable = q.drops.Load(shared.Log.Head().Position)
	q.openOutput(relation)
	q.release = []func(){
		q.pipeline.Sharing.Subscribe(q, q.Wake, relation.IsStream()), config.Monitor.Register(q.pipeline.Status, q.describe),
		q.alarm.Cancel, q.pipeline.Free, q.throttle.Release,
	}
	if err := cmp.Or(q.planned.Invalid, q.pipeline.Memory.Halted(), unreadable, q.checkReplayable(lost)); err != nil {
		q.fail(err)
	} else if lost != nil {
		shared.Logger.Warn("a checkpoint cannot be read, so its query starts from the beginning", "query", q.name, "error", lost)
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

func (q *Query) describe(status *monitor.QueryStatus) {
	status.Name, status.Role, status.SQL = q.name, q.planned.Role, q.planned.SQL
	if cause := q.failure.Load(); cause != nil {
		status.Failure = cause.Message
	}
	q.describeFailing(status)
	q.describeService(status)
}
