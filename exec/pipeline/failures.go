package pipeline

import (
	"cmp"
	"slices"

	"aurora-sql/exec/failing"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// Failing is the rows that fail now. It is nil if they are skipped, or if the pipeline has been restored from a
// checkpoint that could not tell. Any goroutine may call it.
func (p *Pipeline) Failing() *failing.Set { return p.failing }

// FirstFailure finds the earliest failure, from one position through another, that the pipeline would meet in
// the views under some of its inputs. It gives nil for none.
func (p *Pipeline) FirstFailure(inputs stream.Inputs, from, through int64) *stream.ViewFailure {
	if p.options.Overlay == nil {
		return inputs.FirstFailure(from, through, nil)
	}
	// The preview of a view that the transaction replaces whole finds that view's failures for itself.
	stored := slices.DeleteFunc(slices.Clone(inputs), func(input stream.Input) bool { return p.scanAt(input.Box).writes.ReplacesStored() })
	return stored.FirstFailure(from, through, p.options.Overlay.Redefined)
}

// describeFailure describes a row, and notes that the failing rows are about to change.
func (p *Pipeline) describeFailure(t *train.Train, row int, cause error) failing.Row {
	text := func(t *train.Train, row int) string {
		return string(rowformat.AppendCSV(nil, t, row, p.query.Env.Zone))
	}
	f, position := failing.NewRow(cause, text(t, row)), p.stamp.Position
	if whole, at := p.trace(t, row); whole != nil {
		f.TraceTo(p.current.spec.Name, text(whole, at))
		position = cmp.Or(p.current.wholePosition(), position)
	}
	p.failing.NoteChange(position)
	return f
}

// countFailure adds a row of a box to the failing ones, or retracts it.
func (n *node) countFailure(t *train.Train, row int, cause error) error {
	p := n.pipeline
	if p.failing.Add(p.describeFailure(t, row, cause), t.Diff(row)) {
		n.failingRows += int64(t.Diff(row))
	}
	return p.holdOutput()
}

// holdOutput is called when the failing rows change, and carries out HoldOnFailure.
func (p *Pipeline) holdOutput() error {
	switch {
	case p.options.Failures != HoldOnFailure:
		return nil
	case p.direct: // nothing is being retracted, so the failure stands
		return p.host.ShowFailing(p.began.Contents)
	case p.silent || p.result.gathered != nil:
		return nil
	}
	p.result.held = true
	return p.result.gather()
}

// endCommit shows the outcome of the commits up to a position: the rows that have been held back, or the failure.
func (p *Pipeline) endCommit(position int64) error {
	if p.presentAt != presented && !p.result.held {
		return nil
	}
	if p.failing != nil {
		if err := p.host.ShowFailing(position); err != nil {
			return err
		}
		p.failing.EndCommit()
	}
	return p.result.sendGathered()
}
