package preview

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// preview fills in what the transaction will do to a relation, on top of a position.
func (o *Overlay) preview(ctx context.Context, p *pending, position int64) (err error) {
	query, relation := p.query, p.relation
	if p.starts && (!p.whole || relation.Query.BeginsToKeep()) {
		if query.Handover, err = o.config.Persistent.Handover(ctx, relation, query, position, handover.Cause{}); err != nil {
			return err
		}
	}
	options := pipeline.Options{Label: relation.Name, Overlay: o, FollowsWrites: !p.starts}
	if relation.HasContents() && !relation.Options.SkipErrors {
		options.Failures = pipeline.CountFailures
	}
	if query.Echo = true; options.FollowsWrites {
		query.Lookups = nil // LocateLookups finds them, and they may be later than the stored ones
	}
	var private *pipeline.Pipeline
	host := pipeline.Host{
		Deliver: func(t *train.Train) error {
			p.add(t)
			return private.SetResultBytes(p.bytes)
		},
		Poll: func() error { return context.Cause(ctx) },
	}
	if private, err = pipeline.New(o.config.Runtime, query, host, options); err != nil {
		return err
	}
	defer private.Discard()
	p.rows, p.shape = contents.New(), table.ShapeOf(relation)
	return guard.Run(o.config.Runtime.Logger, relation.Name, func() error {
		located, err := o.locate(ctx, private, p, position)
		if err != nil {
			return err
		}
		return o.run(private, located, relation, position)
	})
}

// locate waits for the inputs of a preview, and decides where its scans start. It fails if the log no longer has that.
func (o *Overlay) locate(ctx context.Context, private *pipeline.Pipeline, p *pending, position int64) (*pipeline.Located, error) {
	if err := private.Scans.ComputeWrites(ctx, position); err != nil {
		return nil, err
	}
	if err := private.Status.Inputs().Await(ctx, position); err != nil {
		return nil, err
	}
	if f := private.Scans.FirstFailure(private.Status.Inputs(), position, position); f != nil && p.relation.HasContents() {
		return nil, f.Row.ViewError(f.View.Name, o.mayRead(f.Inputs)).WithHint("%s", f.Row.ViewHint())
	}
	located, err := private.Startup.Locate(p.start(position))
	if err != nil {
		return nil, err
	}
	if expired, err := located.LocateLookups(position, p.relation.Query.LookedUpFrom); err != nil {
		return nil, err
	} else if expired != "" {
		return nil, sqlerr.New(sqlerr.SnapshotTooOld, `"%s" cannot show this transaction's writes before they are committed`, p.relation.Name).
			WithDetail(`Its query would have to run again over rows of "%s" that have expired.`, expired).
			WithHint("Commit first, and read it in a message of its own.")
	}
	return located, nil
}

// run takes a preview through the log and the transaction's writes. It fails if the view would then have a failing row.
func (o *Overlay) run(private *pipeline.Pipeline, located *pipeline.Located, relation *catalog.Relation, position int64) error {
	if err := private.Replay(located, position, relation); err != nil {
		return err
	}
	if err := private.PushWrites(position + 1); err != nil || private.Status.Failing() == nil {
		return err
	}
	if f := private.Status.Failing().Example(); f != nil {
		return f.ViewError(relation.Name, o.mayRead(private.Status.Inputs().IDs())).WithHint("%s", f.ViewHint())
	}
	return nil
}

// start says how the preview on top of a position begins.
func (p *pending) start(position int64) pipeline.Start {
	stored := p.relation.Query
	start := pipeline.Start{Moment: pipeline.Moment{Position: stored.Position, Time: stored.Time, Contents: position}, Retained: stored.Starts}
	if p.starts {
		start.Position = position
	} else if p.relation.IsStream() && p.query.Handover != nil {
		start.PresentAt = stored.Position + 1 // what it sent at its switch is stored
	}
	if start.SendFrom = position + 1; p.whole {
		start.SendFrom = 1
	}
	if p.query.Since.Kind == graph.SincePosition {
		start.SendFrom = max(start.SendFrom, p.query.Since.Position)
	}
	start.OutputFrom = start.SendFrom
	return start
}

// add keeps a train of the preview's result.
func (p *pending) add(t *train.Train) {
	if p.relation.HasContents() {
		for row := range t.Len {
			p.rows.Add(p.shape.Encode(t.Columns, row), int64(t.Diff(row)))
		}
		p.bytes = p.rows.Bytes()
		return
	}
	kept := train.New(t.Types())
	kept.AppendRange(t, 0, t.Len)
	for i, column := range t.Columns {
		kept.Columns[i].Watermark = column.Watermark
	}
	p.trains, p.bytes = append(p.trains, kept), p.bytes+int64(kept.Footprint())
}
