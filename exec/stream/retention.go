package stream

import "aurora-sql/internal/storage/retention"

// retention is how long the log keeps the stream's commits.
func (s *Stream) retention() retention.Period {
	if s.Relation().HasContents() {
		return s.Relation().Options.ChangeRetention
	}
	return s.Relation().Options.Retention
}

// oldestKept is the earliest time of a commit that has not expired.
func (s *Stream) oldestKept(now int64) int64 { return s.stored.Holds().Oldest(s.retention(), now) }

// RetainedFrom is the first position that has not expired at a time.
// If the log cannot be read it gives an earlier one, and leaves the error to the reader that starts there.
func (s *Stream) RetainedFrom(now int64) int64 {
	position, _ := s.SeekRetained(now)
	return position
}

// SeekRetained is RetainedFrom for a caller who will store the answer, and so must have the error.
func (s *Stream) SeekRetained(now int64) (int64, error) {
	position, err := s.PositionAt(s.oldestKept(now))
	return max(s.WithinMaxBytes(), position), err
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
		position = never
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

// Expiry is when there will next be something to delete from the stream, at the earliest.
func (s *Stream) Expiry(now int64) int64 {
	if s.IsOverfull() {
		return now
	}
	return s.stored.Holds().Expiry(s.retention(), min(s.stored.TrimTime(), now), now)
}

// ExpiredBefore is the position before which whole files have expired.
func (s *Stream) ExpiredBefore(now int64) int64 {
	return max(s.stored.SegmentAtCommitTime(s.oldestKept(now)), s.WithinMaxBytes())
}

// WithinMaxBytes is the first position that max_bytes leaves the stream.
func (s *Stream) WithinMaxBytes() int64 {
	if limit := s.Relation().Options.MaxBytes; limit > 0 {
		return s.stored.PositionWithin(limit)
	}
	return s.stored.First()
}

// IsOverfull reports whether the stream has more than its max_bytes.
func (s *Stream) IsOverfull() bool {
	return s.Relation().Options.MaxBytes > 0 && s.WithinMaxBytes() > s.stored.First()
}

// Trim lets the log delete what has expired, except from a position on, and except what a sink has yet to read.
// If expired rows remain, their file is sealed so that it can be deleted later.
func (s *Stream) Trim(now, neededFrom int64) {
	if s.Expiry(now) > now {
		return
	}
	s.stored.Trim(min(s.unreadBySinks(s.ExpiredBefore(now)), neededFrom))
	if s.Expiry(now) <= now {
		s.stored.Seal()
	}
}
