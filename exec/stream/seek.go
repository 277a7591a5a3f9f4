package stream

import "aurora-sql/internal/base/saturating"

// RetainedFrom is the first position that has not expired at a time.
// If the log cannot be read it gives an earlier one, and leaves the error to the reader that starts there.
func (s *Stream) RetainedFrom(now int64) int64 {
	position, _ := s.SeekRetained(now)
	return position
}

// Retained is RetainedFrom for the present.
func (s *Stream) Retained() int64 { return s.RetainedFrom(s.registry.now()) }

// SeekRetained is RetainedFrom for a caller who will store the answer, and so must have the error.
func (s *Stream) SeekRetained(now int64) (int64, error) {
	position, err := s.PositionAt(s.retention.oldestKept(now))
	return max(s.retention.WithinMaxBytes(), position), err
}

// PositionAt is the first position, at or after a time, that the stream has or is yet to be given.
func (s *Stream) PositionAt(time int64) (int64, error) {
	return s.positionGiven(map[*Stream]int64{}, time)
}

// positionGiven is PositionAt, given the answers for the streams that other paths have led to.
func (s *Stream) positionGiven(known map[*Stream]int64, time int64) (position int64, err error) {
	if position, ok := known[s]; ok {
		return position, nil
	}
	defer func() { known[s] = position }()
	last := s.stored.Last()
	switch q := s.Producer(); {
	case last.Time >= time && s.stored.FirstTime() >= time:
		return s.stored.First(), nil
	case last.Time >= time || q == nil || len(q.Live()) == 0:
		return s.stored.SeekCommitTime(time)
	default: // its query may have yet to write rows that are already older
		position = saturating.Never
		for _, input := range q.Live() {
			first, err := input.Stream.positionGiven(known, time)
			if err != nil {
				return last.Position + 1, err
			}
			position = min(position, first)
		}
		return max(position, last.Position+1), nil
	}
}
