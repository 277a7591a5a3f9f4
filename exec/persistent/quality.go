package persistent

import (
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/shed"
	"aurora-sql/graph"
)

// service is how promptly a query's output is being served. Other goroutines read it.
type service struct {
	oldest     atomic.Int64 // the time of the commit that it had got to when it last stopped with input left, or 0
	delay      atomic.Int64 // that of its latest output
	lastWorked atomic.Int64 // the time of the last commit that it had to run for
}

// Quality implements shed.Query.
func (q *Query) Quality() qos.Spec { return q.output.Relation().Options.Quality }

// Drops implements shed.Query.
func (q *Query) Drops() *shed.Drops { return q.drops }

// Meter implements shed.Query.
func (q *Query) Meter(box int) graph.Meter { return q.pipeline.Status.Meter(box) }

// Position implements shed.Query.
func (q *Query) Position() int64 { return q.pipeline.Status.Position() }

// LastWorked implements shed.Query.
func (q *Query) LastWorked() int64 { return q.service.lastWorked.Load() }

func (q *Query) mayShed() bool { return len(q.output.Relation().Options.Quality.Loss) > 0 }

func (q *Query) beginCommit(position int64) { q.drops.BeginCommit(q.pipeline, position, q.mayShed()) }

// mayShare is false of a query that must not wait for the turn of a shared scan, or whose Drop boxes or cutters
// have to see every row.
func (q *Query) mayShare() bool {
	quality := q.Quality()
	return len(quality.Latency)+len(quality.Loss) == 0 && !q.hasShed && !q.pipeline.AwaitsHandover() && !q.drops.IsInstalled()
}

// noteService is told of each slice: the time of the first commit that it worked on, or 0, and whether it has left input.
func (q *Query) noteService(firstTime int64, more bool) {
	p, worked := q.pipeline, firstTime != 0
	if q.service.oldest.Store(0); more {
		q.service.oldest.Store(p.Stamp().Time)
	}
	if worked {
		q.service.lastWorked.Store(p.Stamp().Time)
		q.service.delay.Store(max(0, q.manager.runtime.Now()-firstTime))
	}
	q.task.SetRated(len(q.Quality().Latency) > 0)
	mayShed := q.mayShed()
	if p.Sharing.Unshare(); mayShed && !p.Sharing.IsShared() {
		q.drops.Install(p)
	}
	if mayShed && worked || q.drops.IsDropping() {
		q.manager.shedder.Wake()
	}
}

// lags reports whether a query that has more input is so far behind that its writers should be slowed.
func (q *Query) lags() bool {
	tolerated := backpressure.ToleratedLag
	if q.mayShed() {
		tolerated = backpressure.ToleratedLossyLag
	}
	return q.manager.runtime.Log.Head().Time-q.pipeline.Stamp().Time > tolerated
}

// urgency is how fast the output is losing utility, if the query has been queued since some time.
func (q *Query) urgency(now, queued int64) float64 {
	if oldest := q.service.oldest.Load(); oldest != 0 {
		queued = oldest
	}
	return q.Quality().Urgency(now - queued)
}

func (q *Query) describeService(status *monitor.QueryStatus) {
	status.OutputDelay, status.ShedRows = max(status.Delay, q.service.delay.Load()), q.drops.Dropped()
	if quality := q.Quality(); len(quality.Latency)+len(quality.Loss)+len(quality.Value) > 0 {
		status.Utility, status.HasUtility = quality.Utility(status.OutputDelay, q.drops.Delivered()), true
	}
	status.Graph, status.Meters = q.drops.AddTo(status.Graph, status.Meters)
}
