package pipeline

import (
	"log/slog"

	"aurora-sql/exec/rejects"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Runtime is what all the pipelines of a database share.
type Runtime struct {
	Log         *commitlog.Log
	Streams     *stream.Registry
	SharedScans *sharedscan.Manager
	Rejects     *rejects.List
	Memory      *memory.Budget
	Clock       clock.Clock
	Logger      *slog.Logger
	Tuning      tuning.Options
}

// Now is the time by the database's clock. No box sees it.
func (r *Runtime) Now() int64 { return datetime.FromTime(r.Clock.Now()) }

// Options says how a query is run.
type Options struct {
	// EndsIfErased has it fail once rows are erased on which its results depend.
	EndsIfErased bool
	Label        string        // names it in aurora.rejects and in errors
	Name         func() string // if not nil, gives the label of a query that may be renamed
	// Persistent says that it runs for the database and not for a session, and must be a function of the log alone.
	Persistent bool
	Failures   FailurePolicy
	// Overlay is set if it is to see the writes of a transaction. With FollowsWrites they come as one more
	// commit, by PushWrites, and otherwise the tables and views have them from the start.
	Overlay       Overlay
	FollowsWrites bool
}

// FailurePolicy is what a continuous query does about a row that cannot be computed, beside leaving it out.
type FailurePolicy uint8

// The policies.
const (
	// SkipFailures only lists the row as rejected.
	SkipFailures FailurePolicy = iota
	// CountFailures also counts it until it is retracted.
	CountFailures
	// HoldOnFailure counts it, and keeps back the rest of the commit's output, since the row may yet be
	// retracted within that commit.
	HoldOnFailure
)

// Host is the callbacks of whatever runs a pipeline. Deliver and Poll are required, and any other may be nil.
// They are called on the goroutine that drives the pipeline, unless they say otherwise.
type Host struct {
	// Deliver takes a train of the result, which is valid until it returns.
	Deliver func(*train.Train) error
	// Poll returns an error if the pipeline is to stop.
	Poll func() error

	// Evict sees to it that the pipeline soon fails for want of memory. Any goroutine may call it.
	Evict func()
	// EvictSnapshot is the same for the old rows of a table that a scan has yet to push. If it is nil, the
	// pipeline is taken to push them at once, and they are not counted.
	EvictSnapshot func(cause error)

	// BeginCommit is called before the first train of each position.
	BeginCommit func(position int64)
	// ShowFailing is called when Status.Failing has the failing rows of a position.
	ShowFailing func(position int64) error
	// RowSkipped is told of each row that is rejected for an error.
	RowSkipped func(cause error)
	// StampReject gives the time and the serial of the row that has just been counted as rejected.
	// By default those are the present time and none.
	StampReject func() (time int64, serial rejects.Serial)

	// MayShare reports whether the pipeline may read from shared scans. By default it may not.
	MayShare func() bool
	// StoredWatermarks gives the time columns of the result, and a train with the watermarks that the host has
	// stored of them. A shared scan wakes the pipeline whenever one of those could advance.
	StoredWatermarks func() (columns []int, marks *train.Train)
	// RequestCheckpoint is called when a shared scan has read much on the pipeline's behalf. Any goroutine may call it.
	RequestCheckpoint func()
}

func (h Host) withDefaults(runtime *Runtime) Host {
	if h.Evict == nil {
		h.Evict = func() {}
	}
	if h.BeginCommit == nil {
		h.BeginCommit = func(int64) {}
	}
	if h.ShowFailing == nil {
		h.ShowFailing = func(int64) error { return nil }
	}
	if h.RowSkipped == nil {
		h.RowSkipped = func(error) {}
	}
	if h.StampReject == nil {
		h.StampReject = func() (int64, rejects.Serial) { return runtime.Now(), rejects.Serial{} }
	}
	if h.MayShare == nil {
		h.MayShare = func() bool { return false }
	}
	if h.StoredWatermarks == nil {
		h.StoredWatermarks = func() ([]int, *train.Train) { return nil, nil }
	}
	if h.RequestCheckpoint == nil {
		h.RequestCheckpoint = func() {}
	}
	return h
}
