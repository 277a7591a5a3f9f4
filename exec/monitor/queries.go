// Package monitor describes the running queries and the streams, for the system views, the editor and the metrics.
//
// It reads only what any goroutine may, so it never waits for a query. The Registry's mutex is a leaf.
package monitor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
)

// QueryStatus describes a running query.
type QueryStatus struct {
	ID       int64
	Relation *catalog.Relation // that a persistent query writes
	PID      int32             // of a cursor's session
	Role     access.RoleID     // of a cursor
	SQL      string
	Failure  string
	// SkipsErrors says that its readers get the sound rows while some fail. Otherwise they get RowFailure.
	SkipsErrors bool
	RowFailure  string
	FailingRows int64 // those that fail now, if it counts them
	// Position is the last that it has finished, and Lag how far that is behind its newest input.
	Position, Lag       int64
	Delay               int64 // the age of the oldest commit that it has yet to finish
	OutputDelay         int64 // that, or the delay of its latest output if that is greater
	Utility             float64
	HasUtility          bool
	ShedRows            int64
	WaitingFor          string
	LateRows, ErrorRows int64
	Graph               *graph.Graph
	Meters              []graph.Meter // by box
}

// State is the word that users see.
func (q *QueryStatus) State() string {
	if q.Failure != "" {
		return "failed"
	}
	return "running"
}

// OnError is what the query does about a row that fails, in the words of that option.
func (q *QueryStatus) OnError() string { return catalog.Options{SkipErrors: q.SkipsErrors}.OnError() }

// Registry lists the persistent queries and the continuous cursors.
type Registry struct {
	runtime *pipeline.Runtime

	mu      sync.Mutex
	queries map[int64]entry
	lastID  int64
}

type entry struct {
	status   *pipeline.Status
	describe func(*QueryStatus)
}

// NewRegistry makes an empty registry.
func NewRegistry(runtime *pipeline.Runtime) *Registry {
	return &Registry{runtime: runtime, queries: map[int64]entry{}}
}

// Register lists a pipeline until unregister is called. Describe, which any goroutine may call, adds to its
// status what only its host knows.
func (r *Registry) Register(p *pipeline.Status, describe func(*QueryStatus)) (unregister func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	id := r.lastID
	r.queries[id] = entry{p, describe}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.queries, id)
	}
}

// Queries describes the queries, oldest first.
func (r *Registry) Queries(zone *datetime.Zone) []QueryStatus {
	r.mu.Lock()
	queries := maps.Clone(r.queries)
	r.mu.Unlock()
	report := report{runtime: r.runtime, zone: zone, backlogs: stream.Backlogs{}, texts: map[watermark.Need]string{}}
	return lists.Map(slices.Sorted(maps.Keys(queries)), func(id int64) QueryStatus {
		status := report.statusOf(queries[id].status)
		status.ID = id
		queries[id].describe(&status)
		return status
	})
}

// report is one call of Queries. It caches what thousands of queries may have in common.
type report struct {
	runtime  *pipeline.Runtime
	zone     *datetime.Zone
	backlogs stream.Backlogs
	texts    map[watermark.Need]string
}

func (r *report) statusOf(p *pipeline.Status) QueryStatus {
	log := r.runtime.Log
	newest := log.Head().Position
	status := QueryStatus{Graph: p.Graph(), Meters: p.Meters(), FailingRows: p.Failing().Len(), Position: p.Position(), WaitingFor: r.waitingFor(p)}
	status.LateRows, status.ErrorRows = p.Rejected()
	if last := p.Live().LastCommit(); last > status.Position {
		newest = last
	}
	status.Lag = log.CommitsBetween(status.Position, newest)
	for _, input := range p.Live() {
		backlog := r.backlogs.After(input.Stream, status.Position)
		status.Meters[input.Box.ID].Queued, status.Delay = backlog.Rows, max(status.Delay, backlog.Age(r.runtime.Now()))
	}
	return status
}

// waitingFor names the earliest watermark that a query waits for, or gives "".
func (r *report) waitingFor(p *pipeline.Status) string {
	needs := p.Needs()
	if len(needs) == 0 {
		return ""
	}
	oldest := slices.MinFunc(needs, func(a, b watermark.Need) int { return cmp.Compare(a.Watermark, b.Watermark) })
	if r.texts[oldest] == "" {
		r.texts[oldest] = fmt.Sprintf("%s to reach %s", oldest.Stream.Relation().Label(), oldest.Text(r.zone))
	}
	return r.texts[oldest]
}
