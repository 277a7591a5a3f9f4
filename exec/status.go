package exec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// QueryStatus describes a running query.
type QueryStatus struct {
	ID      int64
	Name    string        // of a persistent query
	PID     int32         // of a cursor's session
	Role    access.RoleID // of a cursor
	SQL     string
	Failure string
	// SkipsErrors says that its readers get the sound rows while some fail. If not, RowFailure is what they get.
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

// StreamStatus describes what a stream stores.
type StreamStatus struct {
	Relation            *catalog.Relation
	Rows, Bytes         int64
	RowsEver, BytesEver int64       // with those that have expired
	Watermark           train.Value // NULL if it has none yet
}

// Queries describes the persistent queries and the continuous cursors, oldest first.
func (e *Engine) Queries(zone *datetime.Zone) []QueryStatus {
	e.mu.Lock()
	pipelines := sortedValues(e.queries)
	e.mu.Unlock()
	statuses := make([]QueryStatus, len(pipelines))
	known, texts := backlogs{}, map[need]string{}
	for i, p := range pipelines {
		statuses[i] = p.status(zone, known, texts)
	}
	return statuses
}

// status shares with those of other queries what is in the log, and the texts of needs.
func (p *pipeline) status(zone *datetime.Zone, known backlogs, texts map[need]string) QueryStatus {
	head := p.engine.log.Head().Position
	status := QueryStatus{
		ID: p.id, Role: p.Role, SQL: p.SQL, Graph: p.Graph, Meters: p.Meters(),
		LateRows: p.lateRows.Load(), ErrorRows: p.errorRows.Load(),
	}
	if p.failing != nil {
		status.FailingRows = p.failing.count.Load()
	}
	status.Position = p.position()
	if last := p.lastInput(); last > status.Position {
		status.Lag = p.engine.log.CommitsBetween(status.Position, last)
	} else {
		status.Lag = p.engine.log.CommitsBetween(status.Position, head)
	}
	if needs := p.needs(); len(needs) > 0 {
		oldest := slices.MinFunc(needs, func(a, b need) int { return cmp.Compare(a.watermark, b.watermark) })
		if texts[oldest] == "" {
			texts[oldest] = fmt.Sprintf("%s to reach %s", oldest.stream.relation().Name, oldest.timeText(zone))
		}
		status.WaitingFor = texts[oldest]
	}
	for _, s := range p.live {
		waiting := known.after(s.stream, status.Position)
		status.Meters[s.node.box.ID].Queued, status.Delay = waiting.rows, max(status.Delay, waiting.age(p.engine.now()))
	}
	p.host.describe(&status)
	return status
}

// backlog is what a stream has after some position.
type backlog struct {
	rows  int64
	since int64 // the time of the first commit, or never
}

func (b backlog) age(now int64) int64 { return now - min(b.since, now) }

// backlogs saves looking in the log again for each of the many queries that stand at one position.
type backlogs map[streamPosition]backlog

type streamPosition struct {
	stream   *stream
	position int64
}

func (known backlogs) after(s *stream, position int64) backlog {
	if s.stored.Last().Position <= position {
		return backlog{since: never}
	}
	b, ok := known[streamPosition{s, position}]
	if !ok {
		b = backlog{s.stored.RowsAfter(position), never}
		reader := s.stored.NewReader(max(position+1, s.stored.First()), nil)
		defer reader.Close()
		if stamp, ok, _ := reader.Peek(never); ok { // the scan itself will meet any error
			b.since = stamp.Time
		}
		known[streamPosition{s, position}] = b
	}
	return b
}

// Meters gives what has been measured of each box.
func (p *pipeline) Meters() []graph.Meter {
	meters := make([]graph.Meter, len(p.nodes))
	for i, n := range p.nodes {
		meters[i] = graph.Meter{
			RowsIn: n.rowsIn.Load(), RowsOut: n.rowsOut.Load(), Nanos: n.nanos.Load(), StateBytes: n.stateBytes.Load(),
		}
	}
	for _, s := range p.live {
		if m, d := s.sleeper(); m != nil && s.key != nil {
			passed, scanned := max(0, d.rows-m.counted.Load()), &meters[s.node.box.ID]
			scanned.RowsIn, scanned.RowsOut = scanned.RowsIn+passed, scanned.RowsOut+passed
			meters[s.node.arcs[0].to.box.ID].RowsIn += passed
		}
	}
	return meters
}

// Streams describes the streams, oldest first.
func (e *Engine) Streams() []StreamStatus {
	var statuses []StreamStatus
	for _, s := range e.allStreams() {
		if !s.relation().IsStream() {
			continue
		}
		column, watermark := commitlog.CommitTime, e.now()
		if s.relation().Time != catalog.ByCommitTime {
			column = s.relation().Slot(s.relation().Time)
			if watermark = s.watermark(column); s.relation().Kind == catalog.Stream {
				watermark = s.presentWatermark(e.now())
			}
		}
		rows, bytes := s.stored.Written()
		statuses = append(statuses, StreamStatus{
			Relation: s.relation(), Rows: s.stored.Rows(), Bytes: s.stored.Bytes(), RowsEver: rows, BytesEver: bytes,
			Watermark: train.Value{Type: s.timeType(column), Int: watermark, Null: watermark == train.NoWatermark},
		})
	}
	return statuses
}

// Size is the bytes that a relation has in the log.
func (e *Engine) Size(relation *catalog.Relation) int64 {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return 0 // it is a view, or has been dropped
	}
	return s.stored.Bytes()
}

func (s *stream) timeType(column int) types.Type {
	if column == commitlog.CommitTime {
		return types.Timestamptz.Type()
	}
	return s.relation().StoredTypes()[column]
}

func (n need) timeText(zone *datetime.Zone) string {
	return codec.Format(train.Value{Type: n.stream.timeType(n.column), Int: n.watermark}, zone)
}

func sortedValues[K cmp.Ordered, V any](m map[K]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
