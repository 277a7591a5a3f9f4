package commitlog

import (
	"context"
	"errors"
	"slices"

	"aurora-sql/internal/base/vfs"
)

// A rewritten segment is a new file, with new bulk files in place of those that have changed. Nothing refers to them until
// they are synced. The next manifest then lists them, and no longer the old files nor the numbers of the rows that are
// gone. So a crash leaves one version or the other, and both read the same.

// revision describes a segment that has been rewritten. Nothing is appended to it. The stream's offsets and counts still go by
// what it first held.
type revision struct {
	Number int64 `json:"number"` // unique in the log
	Size   int64 `json:"size"`   // of its entries
	// These are how much less it holds than its points say.
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// Cut makes the next commit start a new segment, so that the present ones can be trimmed or rewritten.
func (s *Stream) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealed = true
}

// Unwanted is what Rewrite is to remove besides erased rows.
type Unwanted struct {
	Before  int64 // the commits before this position, as if they had been trimmed
	Columns []int // the values of these columns, which then read as NULL
}

// Rewrite removes the erased rows, and whatever else is unwanted, from the segments that end at or before a position. Cut must
// have been called before the commit at that position. It leaves alone the files that have nothing to remove, and makes a
// checkpoint after each segment, which frees the old files. Commits and readers go on meanwhile.
func (s *Stream) Rewrite(ctx context.Context, through int64, unwanted Unwanted) error {
	s.log.rewriting.Lock()
	defer s.log.rewriting.Unlock()
	s.Trim(unwanted.Before)
	for offset := int64(0); ; {
		seg, end, found := s.closedSegment(offset, through)
		if !found {
			return nil
		}
		if err := s.rewriteSegment(ctx, seg, end, unwanted); err != nil {
			return s.log.reserve.noteFull(vfs.Explain(err))
		}
		offset = end.Offset
	}
}

// closedSegment finds the first segment that starts at or after an offset, if it is complete and ends by a position.
func (s *Stream) closedSegment(offset, through int64) (seg segment, end *point, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.segments, func(seg segment) bool { return seg.Start.Offset >= offset })
	if i < 0 {
		return seg, nil, false
	}
	seg, end = s.segments[i], s.segmentEnd(i)
	return seg, end, seg.Start.Offset < end.Offset && end.Offset <= s.visible.Load().Offset && end.Last.Position <= through
}

func (s *Stream) rewriteSegment(ctx context.Context, old segment, end *point, unwanted Unwanted) error {
	w := newRewriter(s, old, end, unwanted)
	defer w.close()
	needed, err := w.isNeeded(ctx)
	if err != nil {
		return err
	}
	if !needed {
		return s.cutStaleTail(old, end)
	}
	if err := w.run(ctx); err != nil {
		return err
	}
	if err := s.replaceSegment(old, w); err != nil {
		return err
	}
	return s.log.DeleteTrimmed()
}

// cutStaleTail removes what a derived stream's writer has left past the end of a segment, before a crash or a failure.
func (s *Stream) cutStaleTail(seg segment, end *point) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.def.Load().Derived || !s.isAsItWas(seg, end) {
		return nil
	}
	return s.log.files.truncate(s.segmentFile(seg), fileHeaderSize+seg.size(end))
}

// isAsItWas reports whether the stream still has a segment, with the same end. The caller holds s.mu.
func (s *Stream) isAsItWas(seg segment, end *point) bool {
	i := s.indexOf(seg)
	return i >= 0 && s.segmentEnd(i).Offset == end.Offset
}

func (s *Stream) indexOf(seg segment) int {
	return slices.IndexFunc(s.segments, func(other segment) bool { return other.Start == seg.Start })
}

// replaceSegment puts a rewritten segment in the place of the old one, whose files become garbage.
func (s *Stream) replaceSegment(old segment, w *rewriter) error {
	l := s.log
	l.checkpointing.Lock()
	defer l.checkpointing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.indexOf(old)
	switch {
	case i < 0: // it has been trimmed or dropped
		return nil
	case !s.isAsItWas(old, w.end) || s.Erasures().Last() != w.erasures.Last():
		return s.errChanged()
	}
	s.segments = slices.Clone(s.segments)
	if s.segments[i], w.created = w.result, nil; i == 0 {
		s.start = w.result.Start
	}
	s.seekPoints = slices.DeleteFunc(s.seekPoints, func(p *point) bool { return p.Offset <= w.end.Offset })
	s.editErasures(func(e *Erasures) {
		e.Rows, e.Removed = e.Rows.without(old.Start.Rows, w.end.Rows), e.Last()
		e.Revision, e.RewrittenTo = w.result.Revision.Number, max(e.RewrittenTo, w.end.Offset)
	})
	kept := s.filesOf(s.segments[i : i+1])
	l.garbage = append(l.garbage, slices.DeleteFunc(s.filesOf([]segment{old}), func(id fileID) bool { return slices.Contains(kept, id) })...)
	return nil
}

// removedFrom is how many rows and bytes rewrites have taken out of the segments from a point on. The caller holds s.mu.
func (s *Stream) removedFrom(p *point) (rows, bytes int64) {
	if s.Erasures() == nil {
		return 0, 0
	}
	for _, seg := range s.segments {
		if seg.Revision != nil && seg.Start.Offset >= p.Offset {
			rows, bytes = rows+seg.Revision.Rows, bytes+seg.Revision.Bytes
		}
	}
	return rows, bytes
}

// LastObsolete is for the stream of a table or a view. It gives the position of the last commit through another that retracts
// a row or has values in some columns, or 0 if none does. It reads no values. If the stream is trimmed meanwhile, it reads what is left.
func (s *Stream) LastObsolete(ctx context.Context, through int64, columns []int) (int64, error) {
	for {
		first := s.First()
		if last, err := s.lastObsolete(ctx, first, through, columns); !errors.Is(err, errTrimmed) || s.First() == first {
			return last, err
		}
	}
}

func (s *Stream) lastObsolete(ctx context.Context, from, through int64, columns []int) (last int64, err error) {
	r := s.NewReader(from, nil)
	defer r.Close()
	for ctx.Err() == nil {
		stamp, ok, err := r.Peek(through)
		if !ok {
			return last, err
		}
		t, err := r.Next()
		if err != nil {
			return 0, err
		}
		if slices.Contains(t.Diffs, -1) || r.last.hasAny(columns) {
			last = stamp.Position
		}
	}
	return 0, context.Cause(ctx)
}

// SegmentAfter is the position at which the first segment starts that has nothing of a position.
func (s *Stream) SegmentAfter(position int64) int64 {
	return s.firstSegment(func(from, _ *point) bool { return from.Last.Position >= position })
}
