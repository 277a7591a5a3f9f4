package persistent

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/pipeline"
	"aurora-sql/internal/value/train"
)

// traceOpenRows runs a copy of the query's windows over all its input through a position. Lookups has the positions from which
// the tables that it looks up can be followed.
func (q *Query) traceOpenRows(ctx context.Context, open *handover.OpenRows, lookups map[uint64]int64, position int64) error {
	if err := q.Inputs().Await(ctx, position); err != nil {
		return err
	}
	query, was := q.planned, q.handover()
	query.Graph, query.Lookups, query.Echo, query.Env.TracesRows = open.Graph, lookups, true, true
	query.Handover = &catalog.Handover{Time: was.Time, Cuts: slices.Clone(was.Cuts)}
	for i := range query.Handover.Cuts {
		query.Handover.Cuts[i].Sent = train.NoWatermark // a window that the query before had sent is spent too
	}
	var p *pipeline.Pipeline
	var unreadable error
	host := pipeline.Host{
		Deliver: func(*train.Train) error { return nil },
		Poll:    func() error { return cmp.Or(unreadable, p.SetResultBytes(open.Bytes()), context.Cause(ctx)) },
	}
	p, err := pipeline.New(q.manager.runtime, query, host, pipeline.Options{Label: q.name(), Name: q.name})
	if err != nil {
		return err
	}
	defer p.Discard()
	p.Intercept(open.Graph.Output(), 0, open.Leave)
	p.Intercept(open.Window, 0, func(t *train.Train) *train.Train {
		stream, numbers, err := p.Scans.RowNumbers(t)
		unreadable = cmp.Or(unreadable, err)
		return open.Enter(t, stream, numbers)
	})
	p.Scans.Skip(was.Spent)
	return q.guard(func() error {
		start := q.startOfCopy(position)
		if q.definition.Generation > 0 {
			start.PresentAt = start.Position + 1
		}
		located, err := p.Startup.Locate(start)
		if err == nil {
			err = p.Replay(located, position, nil)
		}
		return cmp.Or(err, unreadable)
	})
}
