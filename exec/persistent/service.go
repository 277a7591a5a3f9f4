package persistent

import (
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
)

// service looks after a query's quality of service: how urgent its work is, which rows it drops under load, and
// whether it may wait for a shared scan. It implements shed.Query, whose methods any goroutine may call.
type service struct {
	runtime  *pipeline.Runtime
	shedder  *shed.Shedder
	task     *schedule.Task
	wake     func()
	pipeline *pipeline.Pipeline
	output   *stream.Stream
	drops    *shed.Drops
	hasShed  bool // the query had dropped rows before this run began

	// Other goroutines read these.
	oldest     atomic.Int64 // the time of the commit that it had got to when it last stopped with input left, or 0
	delay      atomic.Int64 // that of its latest output
	lastWorked atomic.Int64 // the time of the last commit that it had to run for
}

func (s *service) Quality() qos.Spec         { return s.output.Relation().Options.Quality }
func (s *service) Drops() *shed.Drops        { return s.drops }
func (s *service) Graph() *graph.Graph       { return s.pipeline.Graph() }
func (s *service) Meter(box int) graph.Meter { return s.pipeline.Status.Meter(box) }
func (s *service) Live() stream.Inputs       { return s.pipeline.Status.Live() }
func (s *service) Position() int64           { return s.pipeline.Status.Position() }
func (s *service) LastWorked() int64         { return s.lastWorked.Load() }
func (s *service) Wake()                     { s.wake() }

func (s *service) mayShed() bool { return len(s.Quality().Loss) > 0 }

func (s *service) beginCommit(position int64) { s.drops.BeginCommit(s.pipeline, position, s.mayShed()) }

// mayShare is false of a query that must not wait for the turn of a shared scan, or whose Drop boxes or cutters
// have to see every row.
func (s *service) mayShare() bool {
	quality := s.Quality()
	return len(quality.Latency)+len(quality.Loss) == 0 && !s.hasShed && !s.pipeline.AwaitsHandover() && !s.drops.IsInstalled()
}

// noteSlice records the delay after a slice, and starts load shedding if that is allowed. FirstTime is the time of
// the first commit that the slice worked on, or 0, and more says that input is left.
func (s *service) noteSlice(firstTime int64, more bool) {
	p, worked := s.pipeline, firstTime != 0
	if s.oldest.Store(0); more {
		s.oldest.Store(p.Stamp().Time)
	}
	if worked {
		s.lastWorked.Store(p.Stamp().Time)
		s.delay.Store(max(0, s.runtime.Now()-firstTime))
	}
	s.task.SetRated(len(s.Quality().Latency) > 0)
	mayShed := s.mayShed()
	if p.Sharing.Unshare(); mayShed && !p.Sharing.IsShared() {
		s.drops.Install(p)
	}
	if mayShed && worked || s.drops.IsDropping() {
		s.shedder.Wake()
	}
}

// lags reports whether a query that has more input is so far behind that its writers should be slowed.
func (s *service) lags() bool {
	tolerated := backpressure.ToleratedLag
	if s.mayShed() {
		tolerated = backpressure.ToleratedLossyLag
	}
	return s.runtime.Log.Head().Time-s.pipeline.Stamp().Time > tolerated
}

// urgency is how fast the output is losing utility, if the query has been queued since some time.
func (s *service) urgency(now, queued int64) float64 {
	if oldest := s.oldest.Load(); oldest != 0 {
		queued = oldest
	}
	return s.Quality().Urgency(now - queued)
}

func (s *service) describe(status *monitor.QueryStatus) {
	status.OutputDelay, status.ShedRows = max(status.Delay, s.delay.Load()), s.drops.Dropped()
	if quality := s.Quality(); len(quality.Latency)+len(quality.Loss)+len(quality.Value) > 0 {
		status.Utility, status.HasUtility = quality.Utility(status.OutputDelay, s.drops.Delivered()), true
	}
	status.Graph, status.Meters = s.drops.AddTo(status.Graph, status.Meters)
}
