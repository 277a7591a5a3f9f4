package pipeline

import (
	"context"
	"slices"

	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// LocateAdHoc is Locate for a cursor, which begins at the newest position and the present time. What it reads and
// sends follows from its SINCE.
func (u *Startup) LocateAdHoc(position, now int64) (LocatedAdHoc, error) {
	u.progress.began = Moment{Position: position, Time: now, Contents: position}
	gate := replay.Gate(u.query.Graph)
	u.boxes.SetGate(gate)
	if !u.boxes.Output().Flows {
		u.query.Since = u.sinceAsPosition()
	}
	rightFrom, err := u.applySince()
	if err != nil {
		return LocatedAdHoc{}, err
	}
	for _, s := range u.scans.all {
		s.from = s.stream.RetainedFrom(now)
	}
	if err := u.locateLive(gate, rightFrom, false); err != nil {
		return LocatedAdHoc{}, err
	}
	u.setClockToInputs()
	firstRead := position + 1
	for _, s := range u.scans.live {
		firstRead = min(firstRead, s.from)
	}
	u.progress.done.Store(firstRead - 1)
	return LocatedAdHoc{u.scans}, nil
}

// sinceAsPosition is what SINCE means for tables and views alone, which are never read from empty:
// only their changes from then on are wanted.
func (u *Startup) sinceAsPosition() graph.Since {
	from := u.progress.began.Position + 1
	switch u.query.Since.Kind {
	case graph.SinceNow:
	case graph.SinceAgo:
		for _, s := range u.scans.live {
			if first := s.firstSinceAgo(); first <= s.stream.Stored().Last().Position {
				from = min(from, first)
			}
		}
	default:
		return u.query.Since
	}
	return graph.Since{Kind: graph.SincePosition, Position: from}
}

// applySince decides from which position the cursor sends, and whether the present rows of its result come first.
// It returns the first position whose results have to be right.
func (u *Startup) applySince() (rightFrom int64, err error) {
	since := u.query.Since
	u.progress.sendFrom = 1
	switch since.Kind {
	case graph.SinceUnsaid:
		u.progress.sendFrom = u.progress.began.Position + 1
	case graph.SincePosition:
		u.progress.sendFrom = max(since.Position, 1)
		if u.scans.isContinuous() {
			u.progress.began.Contents = min(u.progress.began.Position, u.progress.sendFrom-1)
		}
	}
	resumes := since.Kind == graph.SincePosition && u.progress.sendFrom > 1
	if !u.scans.isContinuous() {
		u.progress.stamp.Position = u.progress.began.Position
	}
	if u.progress.silent = resumes; !resumes {
		u.progress.presentAt = u.progress.began.Contents
	}
	switch {
	case resumes || !u.query.Graph.Output().Schema.Retracts:
		return u.progress.sendFrom, nil
	case u.needsNetting():
		return 1, u.result.gather()
	}
	u.boxes.BypassNets(true)
	u.progress.stamp.Position = u.progress.began.Contents
	return 1, nil
}

// needsNetting reports whether the boxes could retract a row before they have read any change.
//
// EMIT CHANGES starts with the present rows of its result. In general those are the net effect of all that
// the boxes send while they fill, which takes a copy of the result. If no box can retract a row until an input
// changes, the rows go straight from the heaps to the client. Netting is right for any box, so it is the default.
func (u *Startup) needsNetting() bool {
	return slices.ContainsFunc(u.query.Graph.Boxes, func(box *graph.Box) bool {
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

// setClockToInputs has timers begin at the time of the last commit that is taken as read. A replay would not
// bring them there, since a table's earlier commits, ticks included, come as its contents.
func (u *Startup) setClockToInputs() {
	if !u.boxes.HasTimers() {
		return
	}
	last := train.NoWatermark
	for _, s := range u.scans.live {
		last = max(last, s.stream.Stored().WatermarkAt(u.progress.began.Contents, commitlog.CommitTime))
	}
	if last != train.NoWatermark {
		u.progress.began.Time, u.query.Env.Now, u.progress.presentAt = last, last, u.progress.began.Contents
	}
}

// LocatedAdHoc is the pipeline of a cursor whose scans know where to start.
type LocatedAdHoc struct{ scans *Scans }

// Pin fixes the rows that the cursor starts with, since they may change before its client fetches them.
// System gives the present rows of a system view.
func (l LocatedAdHoc) Pin(ctx context.Context, system func(*graph.System) []*train.Train) (Pinned, error) {
	if err := l.scans.ComputeWrites(ctx, l.scans.progress.began.Position); err != nil {
		return Pinned{}, err
	}
	if err := l.scans.takeContents(); err != nil {
		return Pinned{}, err
	}
	l.scans.takeUnstored(system)
	return Pinned(l), nil
}

// Pinned is the pipeline of a cursor whose first rows are fixed.
type Pinned struct{ scans *Scans }

// Open pushes those rows, and the inputs that end. After that the pipeline can Step.
func (s Pinned) Open() error { return s.scans.open(s.scans.progress.began.Position) }
