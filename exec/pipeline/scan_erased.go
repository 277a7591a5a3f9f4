package pipeline

import (
	"slices"

	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
)

// scanErasures is what a scan of a stream knows of its erased rows, which the log's readers leave out by themselves.
type scanErasures struct {
	erasures *commitlog.Erasures // the stream's, when the scan last looked
	hidden   commitlog.RowSet    // those that the overlay's transaction has erased, or that a handover skips
	hasRead  bool                // its boxes or its client may have some of the stream's rows
}

// freezeErasures has the scans of history go by the erasures so far, so that no result is made of half of a later one. That is
// needless if the query passes each row on by itself, and its client may then be spared rows that it has yet to fetch.
func (ss *Scans) freezeErasures() {
	ss.frozen = slices.ContainsFunc(ss.query.Graph.Boxes, func(box *graph.Box) bool {
		switch box.Spec.(type) {
		case *graph.Scan, *graph.Filter, *graph.Map, *graph.Limit, *graph.Output:
			return false
		}
		return true
	})
	for _, s := range ss.all {
		if !s.node.Box.Schema.Endless {
			s.erasures = s.stream.Stored().Erasures()
		}
	}
}

// followErasures comes before each live train. A scan whose stream has been erased from leaves its shared scan, which may have
// read the rows already. If it has read them itself, a cursor fails.
func (ss *Scans) followErasures() error {
	for _, s := range ss.all {
		newest := s.stream.Stored().Erasures()
		if newest == s.erasures {
			continue
		}
		if err := s.checkErased(); err != nil {
			return err
		}
		if sub := s.subscriber.Load(); sub != nil {
			if sub.HasPeeked() { // it can leave only after that train
				continue
			}
			s.leaveShared()
		}
		s.erasures = newest
	}
	return nil
}

func (s *scan) checkErased() error {
	ss, from := s.set, s.from
	if !ss.options.EndsIfErased || !s.hasRead && ss.query.Since.Kind != graph.SincePosition {
		return nil
	}
	if s.node.Box.Schema.Endless {
		needed := replay.DependsFrom(ss.query.Graph, ss.liveInputs, s.input(), ss.progress.done.Load())
		if needed == 0 {
			return nil
		}
		from = max(from, needed)
	}
	if position := s.stream.Stored().ErasedAfter(max(s.erasures.Last(), ss.progress.began.Position), from); position > 0 {
		return replay.ErrErased(s.stream, position)
	}
	return nil
}
