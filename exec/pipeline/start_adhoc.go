package pipeline

import (
	"slices"

	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// LocateAdHoc is Locate for a cursor, which begins at the newest position and the present time. What it reads and
// sends follows from its SINCE.
func (p *Pipeline) LocateAdHoc(position, now int64) error {
	p.began = Moment{Position: position, Time: now, Contents: position}
	p.gate = p.nodes[replay.Gate(p.query.Graph).ID]
	if !p.output().flows {
		p.query.Since = p.sinceAsPosition()
	}
	rightFrom, err := p.applySince()
	if err != nil {
		return err
	}
	for _, s := range p.scans {
		s.from = s.stream.RetainedFrom(now)
	}
	if err := p.locateLive(rightFrom, false); err != nil {
		return err
	}
	p.setClockToInputs()
	firstRead := position + 1
	for _, s := range p.live {
		firstRead = min(firstRead, s.from)
	}
	p.done.Store(firstRead - 1)
	return nil
}

// sinceAsPosition is what SINCE means for tables and views alone, which are never read from empty:
// only their changes from then on are wanted.
func (p *Pipeline) sinceAsPosition() graph.Since {
	from := p.began.Position + 1
	switch p.query.Since.Kind {
	case graph.SinceNow:
	case graph.SinceAgo:
		for _, s := range p.live {
			if first := s.firstSinceAgo(); first <= s.stream.Stored().Last().Position {
				from = min(from, first)
			}
		}
	default:
		return p.query.Since
	}
	return graph.Since{Kind: graph.SincePosition, Position: from}
}

// applySince decides from which position the cursor sends, and whether the present rows of its result come first.
// It returns the first position whose results have to be right.
func (p *Pipeline) applySince() (rightFrom int64, err error) {
	since := p.query.Since
	p.sendFrom = 1
	switch since.Kind {
	case graph.SinceUnsaid:
		p.sendFrom = p.began.Position + 1
	case graph.SincePosition:
		p.sendFrom = max(since.Position, 1)
		if p.IsContinuous() {
			p.began.Contents = min(p.began.Position, p.sendFrom-1)
		}
	}
	resumes := since.Kind == graph.SincePosition && p.sendFrom > 1
	if !p.IsContinuous() {
		p.stamp.Position = p.began.Position
	}
	if p.silent = resumes; !resumes {
		p.presentAt = p.began.Contents
	}
	switch {
	case resumes || !p.query.Graph.Output().Schema.Retracts:
		return p.sendFrom, nil
	case p.needsNetting():
		return 1, p.result.gather()
	}
	p.direct, p.stamp.Position = true, p.began.Contents
	return 1, nil
}

// needsNetting reports whether the boxes could retract a row before they have read any change.
//
// EMIT CHANGES starts with the present rows of its result. In general those are the net effect of all that
// the boxes send while they fill, which takes a copy of the result. If no box can retract a row until an input
// changes, the rows go straight from the indexes to the client. Netting is right for any box, so it is the default.
func (p *Pipeline) needsNetting() bool {
	return slices.ContainsFunc(p.query.Graph.Boxes, func(box *graph.Box) bool {
		switch spec := box.Spec.(type) {
		case *graph.Scan:
			return spec.Contents == nil
		case *graph.Join:
			return spec.Type != graph.InnerJoin
		case *graph.Values, *graph.Filter, *graph.Map, *graph.Series, *graph.Union, *graph.Restream, *graph.Net, *graph.Output:
			return false
		}
		return true
	})
}

// passesThrough reports whether the box is a Net that has nothing to do for now.
func (n *node) passesThrough() bool {
	if !n.pipeline.direct {
		return false
	}
	_, isNet := n.box.Spec.(*graph.Net)
	return isNet
}

// setClockToInputs has timers begin at the time of the last commit that is taken as read. A replay would not
// bring them there, since a table's earlier commits, ticks included, come as its contents.
func (p *Pipeline) setClockToInputs() {
	if len(p.timers) == 0 {
		return
	}
	last := train.NoWatermark
	for _, s := range p.live {
		last = max(last, s.stream.Stored().WatermarkAt(p.began.Contents, commitlog.CommitTime))
	}
	if last != train.NoWatermark {
		p.began.Time, p.query.Env.Now, p.presentAt = last, last, p.began.Contents
	}
}

// TakeUnstored fixes the rows that are not in the log, since they may change before they are read: those of
// system views, which a function gives, and those that the transaction has added to streams.
func (p *Pipeline) TakeUnstored(system func(*graph.System) []*train.Train) {
	p.unstoredRows = map[*graph.Box][]*train.Train{}
	for _, n := range p.nodes {
		if spec, ok := n.box.Spec.(*graph.System); ok {
			p.unstoredRows[n.box] = system(spec)
			for _, t := range p.unstoredRows[n.box] {
				n.scratch += int64(t.Footprint())
			}
			_ = n.measure() // a refusal stands, and is met by the first fetch
		}
	}
	for _, s := range p.scans {
		if s.writes != nil {
			s.written = s.writes.Appended()
		}
	}
}
