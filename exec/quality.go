package exec

import (
	"sync/atomic"

	"aurora-sql/catalog/qos"
)

// lostScale is the whole, for service.lost.
const lostScale = 1 << 20

// service is how well a persistent query's output is being served.
type service struct {
	oldest     atomic.Int64 // the time of the commit that it had got to when it last stopped with input left, or 0
	delay      atomic.Int64 // that of its latest output
	lastWorked atomic.Int64 // the time of the last commit that it had to run for
	lost       atomic.Int64 // the part of its value that is being shed
}

func (q *persistent) quality() qos.Spec { return q.derived.relation().Options.Quality }

// mayShare is false of a query that must not wait for a feed's turn, or whose Drop boxes have to see every row.
func (q *persistent) mayShare() bool {
	quality := q.quality()
	return len(quality.Latency)+len(quality.Loss) == 0 && !q.hasShed && !q.awaitsHandover() && q.drops.droppers.Load() == nil
}

// served is told of each slice, and the time of the first commit that it worked on, if any.
func (q *persistent) served(first int64, more bool) {
	if q.oldest.Store(0); more {
		q.oldest.Store(q.stamp.Time)
	}
	if first != 0 {
		q.lastWorked.Store(q.stamp.Time)
		q.delay.Store(max(0, q.engine.now()-first))
	}
	quality := q.quality()
	q.task.rated.Store(len(quality.Latency) > 0)
	if q.unshare(); len(quality.Loss) > 0 && !q.shares() {
		q.install(q.pipeline)
	}
	if len(quality.Loss) > 0 && first != 0 || q.drops.inForce.Load().dropsAny() {
		q.engine.rouse()
	}
}

// urgency is how fast the output is losing utility, if the query has been queued since some time.
func (q *persistent) urgency(now, queued int64) float64 {
	if oldest := q.oldest.Load(); oldest != 0 {
		queued = oldest
	}
	return q.quality().Urgency(now - queued)
}

func (q *persistent) describeService(status *QueryStatus) {
	status.OutputDelay, status.ShedRows = max(status.Delay, q.delay.Load()), q.drops.shedRows()
	if quality := q.quality(); len(quality.Latency)+len(quality.Loss)+len(quality.Value) > 0 {
		status.Utility, status.HasUtility = quality.Utility(status.OutputDelay, 1-float64(q.lost.Load())/lostScale), true
	}
	status.Graph, status.Meters = q.drops.withDrops(status.Graph, status.Meters)
}
