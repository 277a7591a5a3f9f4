package commitlog

import (
	"math"
	"sort"
)

// segmentsPerCap is how many segments make up a stream's MaxBytes. Trimming deletes whole segments, so this sets how
// closely the limit is kept.
const segmentsPerCap = 8

func (s *Stream) segmentLimit() int64 {
	if limit := s.def.Load().MaxBytes; limit > 0 {
		return min(s.log.limits.segment, limit/segmentsPerCap)
	}
	return s.log.limits.segment
}

// FirstTime is the time of the oldest stored commit, or math.MaxInt64 if there is none.
func (s *Stream) FirstTime() int64 {
	start := s.oldest()
	if known := s.firstTime.Load(); known != nil && known.at == start {
		return known.time
	}
	if start.Offset == s.visible.Load().Offset {
		return math.MaxInt64
	}
	c := cursor{stream: s, offset: start.Offset, window: fileWindow{files: s.log.files}}
	defer c.window.release()
	if _, err := c.next(); err != nil {
		return start.Last.Time // a lower bound, so that damage does not keep a segment from expiring
	}
	s.firstTime.Store(&firstTime{start, c.entry.stamp.Time})
	return c.entry.stamp.Time
}

type firstTime struct {
	at   *point
	time int64
}

// TrimmedTime is the time of the last commit that has been trimmed, or 0.
func (s *Stream) TrimmedTime() int64 { return s.oldest().Last.Time }

// TrimTime is the time of the commit that must expire before Trim or Seal has anything to do.
func (s *Stream) TrimTime() int64 {
	first := s.FirstTime()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.segments) > 1 || len(s.segments) == 1 && s.sealed {
		return max(first, s.segmentEnd(0).Last.Time)
	}
	return first
}

// PositionWithin is the start of the first segment from which the stream takes no more than so many
// bytes. It always leaves the newest commit.
func (s *Stream) PositionWithin(bytes int64) int64 {
	end := s.visible.Load()
	return s.firstSegment(func(from, to *point) bool {
		_, removed := s.removedFrom(from)
		return end.Bytes-from.Bytes-removed <= bytes || to.Offset >= end.Offset
	})
}

// SegmentAtCommitTime is the start of the first segment with a commit at or after a time. Unlike
// PositionAtCommitTime it reads nothing.
func (s *Stream) SegmentAtCommitTime(t int64) int64 {
	return s.firstSegment(func(_, to *point) bool { return to.Last.Time >= t })
}

// firstSegment returns the position at which the first wanted segment starts, or the position after the last commit.
func (s *Stream) firstSegment(wanted func(from, to *point) bool) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := sort.Search(len(s.segments), func(i int) bool { return wanted(s.segments[i].Start, s.segmentEnd(i)) })
	if i == len(s.segments) {
		return s.visible.Load().Last.Position + 1
	}
	return s.segments[i].Start.Last.Position + 1
}

// Seal makes the next commit start a new segment, if the stream has only one. Otherwise a slow stream would keep its
// expired rows until that segment was full.
func (s *Stream) Seal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealed = s.sealed || len(s.segments) == 1
}

// Trim removes from the stream the segments that hold only positions before the given one. DeleteTrimmed frees their
// space.
func (s *Stream) Trim(before int64) {
	l := s.log
	l.checkpointing.Lock()
	defer l.checkpointing.Unlock()
	l.mu.Lock() // so that no commit is between Stream.write and Stream.advance
	defer l.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	for ; n < len(s.segments); n++ {
		end := s.segmentEnd(n)
		if end.Last.Position >= before || end.Offset > s.visible.Load().Offset || end.Offset == s.start.Offset {
			break
		}
		s.start = end
	}
	s.forgetTrimmedErasures()
	l.garbage = append(l.garbage, s.filesOf(s.segments[:n])...)
	if s.segments = s.segments[n:]; len(s.segments) == 0 {
		s.seekPoints = nil
	}
}

// DeleteTrimmed deletes the files that have been trimmed or rewritten, once the manifest no longer lists them.
func (l *Log) DeleteTrimmed() error {
	l.checkpointing.Lock()
	defer l.checkpointing.Unlock()
	if len(l.garbage) == 0 {
		return nil
	}
	return l.WithDiskReserve(l.checkpoint)
}

// discard deletes the files of a stream that has been dropped.
func (s *Stream) discard() {
	s.mu.Lock()
	ids := s.filesOf(s.segments)
	s.segments, s.seekPoints = nil, nil
	s.mu.Unlock()
	s.log.files.removeUnpinned(ids...)
}
