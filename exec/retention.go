package exec

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/retention"
)

// retention is how long the log keeps the stream's commits.
func (s *stream) retention() retention.Period {
	if s.relation().HasContents() {
		return s.relation().Options.ChangeRetention
	}
	return s.relation().Options.Retention
}

// oldestKept is the earliest time of a commit that has not expired.
func (s *stream) oldestKept(now int64) int64 { return s.stored.Holds().Oldest(s.retention(), now) }

// retainedFrom is the first position that has not expired at a time.
// If the log cannot be read it gives an earlier one, and leaves the error to the reader that starts there.
func (s *stream) retainedFrom(now int64) int64 {
	position, _ := s.seekRetained(now)
	return position
}

func (s *stream) seekRetained(now int64) (int64, error) {
	position, err := s.positionAt(s.oldestKept(now))
	return max(s.withinMaxBytes(), position), err
}

// positionAt is the first position, at or after a time, that the stream has or is yet to be given.
func (s *stream) positionAt(time int64) (int64, error) {
	return s.positionGiven(map[*stream]int64{}, time)
}

// positionGiven is positionAt, given the answers for the streams that other paths have led to.
func (s *stream) positionGiven(known map[*stream]int64, time int64) (position int64, err error) {
	if position, ok := known[s]; ok {
		return position, nil
	}
	defer func() { known[s] = position }()
	last := s.stored.Last()
	switch q := s.producer(); {
	case last.Time >= time && s.stored.FirstTime() >= time:
		return s.stored.First(), nil
	case last.Time >= time || q == nil || len(q.live) == 0:
		return s.stored.SeekCommitTime(time)
	default: // its query may have yet to write rows that are already older
		position = never
		for _, input := range q.live {
			first, err := input.stream.positionGiven(known, time)
			if err != nil {
				return last.Position + 1, err
			}
			position = min(position, first)
		}
		return max(position, last.Position+1), nil
	}
}

// Starts gives the first position that each stream under a graph retains, or will once it is created.
func (e *Engine) Starts(g *graph.Graph) (map[uint64]int64, error) {
	starts := map[uint64]int64{}
	for _, box := range g.Boxes {
		if spec, ok := box.Spec.(*graph.Scan); ok && spec.Contents == nil {
			s, err := e.stream(spec.Stream, spec.Name)
			if err != nil {
				starts[spec.Stream] = 1
			} else if starts[spec.Stream], err = s.seekRetained(e.now()); err != nil {
				return nil, err
			}
		}
	}
	return starts, nil
}

// hasRowsBetween reports whether a commit at or after one position and before another added rows, or may have.
func (s *stream) hasRowsBetween(from, before int64) bool {
	reader := s.stored.NewReader(from, nil)
	defer reader.Close()
	for {
		if _, ok, err := reader.Peek(before - 1); err != nil || !ok {
			return err != nil
		}
		if t, err := reader.Next(); err != nil || t.Len > 0 {
			return true
		}
	}
}
