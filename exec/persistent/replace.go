package persistent

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/train"
)

// Retire holds persistent queries at the newest position, or one that has failed where it stopped, and
// makes their output durable. It returns those positions. Unless other queries are then derived in
// their places, the caller must resume them.
func (m *Manager) Retire(ctx context.Context, relations []*catalog.Relation) (positions []int64, resume func(), err error) {
	var queries []*Query
	limit := func(ceiling int64) {
		for _, q := range queries {
			q.ceiling.Store(ceiling)
			q.Wake()
		}
	}
	resume = func() { limit(saturating.Never) }
	for _, relation := range relations {
		q, err := m.queryOf(relation)
		if err != nil {
			return nil, resume, err
		}
		// No reader may be told that it has got past the position that is about to be chosen.
		if err := q.pause(ctx, func() {}); err != nil {
			return nil, resume, err
		}
		q.ceiling.Store(q.writer.complete.Load())
		q.running.Unlock()
		queries = append(queries, q)
	}
	head, err := m.runtime.Log.Barrier()
	if err != nil {
		return nil, resume, err
	}
	newest := head.Position
	limit(newest)
	for _, q := range queries {
		switch err := q.AwaitUnlessStuck(ctx, newest); {
		case err == nil:
			positions = append(positions, newest)
		case q.failure.Load() != nil && !q.isStalled():
			positions = append(positions, max(q.writer.complete.Load(), q.saved.Position(), q.output.Stored().Last().Position))
		default:
			return nil, resume, err
		}
	}
	m.runtime.Rejects.Flush() // no replay will find those of a query that has been replaced
	return positions, resume, m.runtime.Log.Checkpoint()
}

// Handover finds where a new query takes over from the one that writes a relation, at a position that the old
// one has reached. It gives nil if neither can have held anything back from the other.
func (m *Manager) Handover(ctx context.Context, relation *catalog.Relation, next pipeline.Query, position int64, cause handover.Cause) (*catalog.Handover, error) {
	q, err := m.queryOf(relation)
	if err != nil {
		return nil, err
	}
	change := handover.Change{
		Relation: relation, Output: q.output.Stored(), Old: q.Graph(), New: next.Graph, Since: next.Since,
		Position: position, Time: m.runtime.Log.Head().Time, Cause: cause, Before: q.handover(),
	}
	return handover.Plan(change, retired{q, ctx, next.Lookups, position})
}

// handover gives the one by which the query began, or the zero value.
func (q *Query) handover() catalog.Handover { return *cmp.Or(q.planned.Handover, &catalog.Handover{}) }

// retired implements handover.Old.
type retired struct {
	query    *Query
	ctx      context.Context
	lookups  map[uint64]int64 // those of the new query
	position int64
}

func (r retired) Shown(windows []handover.Window) ([]int64, error) {
	return r.query.shownWatermarks(r.ctx, windows, r.position)
}

func (r retired) Trace(open *handover.OpenRows) error {
	return r.query.traceOpenRows(r.ctx, open, r.lookups, r.position)
}

// shownWatermarks gives those that the query's window boxes had been shown by the end of a position. The running
// boxes know, unless the query has failed or has since gone on.
func (q *Query) shownWatermarks(ctx context.Context, windows []handover.Window, position int64) (_ []int64, err error) {
	if err := q.Inputs().Await(ctx, position); err != nil {
		return nil, err
	}
	if err := q.pause(ctx, func() {}); err != nil {
		return nil, err
	}
	shown := slices.Repeat([]int64{train.NoWatermark}, len(windows))
	if p := q.pipeline; q.health() == nil && !p.AwaitsHandover() && p.Stamp().Position <= position {
		shown = lists.Map(windows, p.ShownWatermark)
	}
	q.running.Unlock()
	for i, w := range windows {
		if shown[i] == train.NoWatermark {
			if shown[i], err = q.replayWatermark(ctx, w, position); err != nil {
				return nil, err
			}
		}
	}
	return shown, nil
}

// replayWatermark finds the watermark of a window box by running a copy of the boxes upstream of it, over as
// little of the log as they need.
func (q *Query) replayWatermark(ctx context.Context, w handover.Window, position int64) (int64, error) {
	cut := func(w handover.Window) int64 { return handover.Cut(q.planned.Handover, q.Graph(), w) }
	query := q.planned
	query.Graph, query.Handover, query.Lookups, query.Echo = graph.Upstream(w.Box.Inputs[0]), &catalog.Handover{}, nil, true
	for _, upstream := range handover.Windows(query.Graph) {
		query.Handover.Cuts = append(query.Handover.Cuts, catalog.WindowHandover{Watermark: cut(upstream), Sent: train.NoWatermark})
	}
	host := pipeline.Host{Deliver: func(*train.Train) error { return nil }, Poll: func() error { return context.Cause(ctx) }}
	p, err := pipeline.New(q.manager.runtime, query, host, pipeline.Options{Label: q.name(), Name: q.name})
	if err != nil {
		return 0, err
	}
	defer p.Discard()
	p.Startup.SkipHandover()
	shown := train.NoWatermark
	p.Intercept(query.Graph.Output(), 0, func(t *train.Train) *train.Train {
		shown = t.Columns[w.Column].Watermark
		return t
	})
	err = q.guard(func() error {
		located, err := p.Startup.Locate(q.startOfCopy(position))
		if err != nil {
			return err
		}
		located.SkipDeleted()
		return p.Replay(located, position, nil)
	})
	return max(shown, cut(w)), err
}

// startOfCopy begins a copy of some of the query's boxes, which is to run through a position and send nothing.
func (q *Query) startOfCopy(position int64) pipeline.Start {
	stored := q.output.Relation().Query
	began := pipeline.Moment{Position: stored.Position, Time: stored.Time, Contents: position}
	return pipeline.Start{Moment: began, Retained: stored.Starts, OutputFrom: position + 1, SendFrom: position + 1}
}
