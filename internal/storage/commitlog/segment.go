package commitlog

import (
	"errors"
	"io/fs"
	"slices"
	"sort"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// seekPointSpacing bounds how much of the newest segment a search reads.
const seekPointSpacing = 64 << 10

// segment is a file of a stream's entries. A commit never spans two segments.
type segment struct {
	Start    *point    `json:"start"`
	Bulk     []int64   `json:"bulk,omitempty"`     // the bulk files that its entries refer to
	Revision *revision `json:"revision,omitempty"` // nil unless it has been rewritten
}

// size is that of the entries of a segment that ends at a point.
func (seg segment) size(end *point) int64 {
	if seg.Revision != nil {
		return seg.Revision.Size
	}
	return end.Offset - seg.Start.Offset
}

func (s *Stream) segmentFile(seg segment) fileID {
	id := fileID{stream: s.id, number: seg.Start.Offset}
	if seg.Revision != nil {
		id.revision = seg.Revision.Number
	}
	return id
}

func (s *Stream) bulkFile(number int64) fileID {
	return fileID{stream: s.id, number: number, bulk: true}
}

func (s *Stream) filesOf(segments []segment) (ids []fileID) {
	for _, seg := range segments {
		ids = append(ids, s.segmentFile(seg))
		for _, number := range seg.Bulk {
			ids = append(ids, s.bulkFile(number))
		}
	}
	return ids
}

// segmentEnd is the point at which the ith segment ends. The caller holds s.mu.
func (s *Stream) segmentEnd(i int) *point {
	if i+1 < len(s.segments) {
		return s.segments[i+1].Start
	}
	return s.tip
}

// write writes entries at the tip of the stream, starting a new segment if need be. position is that of the first
// entry. The entries are not part of the stream until advance is called. The caller holds s.mu.
func (s *Stream) write(entries []byte, position int64) error {
	if s.dropped.Load() {
		return s.errDropped()
	}
	if n := len(s.segments); n > 0 && s.segments[n-1].Revision == nil {
		newest := s.segments[n-1]
		used := s.tip.Bytes - newest.Start.Bytes
		full := used > 0 && (s.sealed || used >= s.segmentLimit())
		if !full || position == s.tip.Last.Position {
			err := s.log.files.write(s.segmentFile(newest), entries, fileHeaderSize+s.tip.Offset-newest.Start.Offset)
			// A lost or damaged segment spoils its own rows, and need not stop new ones.
			lost := errors.Is(err, fs.ErrNotExist) || sqlerr.Is(err, sqlerr.DataCorrupted)
			if !lost || used == 0 {
				return vfs.Explain(err)
			}
		}
	}
	next := segment{Start: s.tip}
	if err := s.log.files.create(s.segmentFile(next)); err != nil {
		return vfs.Explain(err)
	}
	s.segments, s.sealed, s.seekPoints = append(s.segments, next), false, nil
	return vfs.Explain(s.log.files.write(s.segmentFile(next), entries, fileHeaderSize))
}

// advance moves the tip over what was just written. The caller holds s.mu.
func (s *Stream) advance(tip *point) {
	marked := s.segments[len(s.segments)-1].Start
	if len(s.seekPoints) > 0 {
		marked = s.seekPoints[len(s.seekPoints)-1]
	}
	if tip.Offset-marked.Offset >= seekPointSpacing {
		s.seekPoints = append(s.seekPoints, tip)
	}
	s.tip = tip
}

// listBulk records a bulk file in the segment of the entry that refers to it. end is the point after that entry.
func (s *Stream) listBulk(number int64, end *point) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := sort.Search(len(s.segments), func(i int) bool { return s.segments[i].Start.Offset >= end.Offset }) - 1
	s.segments[i].Bulk = append(s.segments[i].Bulk, number)
}

// skipFunc says whether a search passes over an entry, given its stamp and the greatest time so
// far. Once false, it is false of all later entries.
type skipFunc func(last Stamp, greatest int64) bool

// seek returns the point before the first visible entry that is not skipped, and that entry's position. If all are
// skipped, it returns the end and the position after the last. On an error it returns the same for the entries that it
// could read.
func (s *Stream) seek(skip skipFunc) (*point, int64, error) {
	for {
		revision := s.Erasures().orNone().Revision
		if p, position, err := s.seekOnce(skip); err == nil || revision == s.Erasures().orNone().Revision {
			return p, position, err
		}
	}
}

// seekOnce is seek, except that it may fail because a segment is rewritten meanwhile.
func (s *Stream) seekOnce(skip skipFunc) (*point, int64, error) {
	p, end := s.nearest(skip)
	c := cursor{stream: s, offset: p.Offset, window: fileWindow{files: s.log.files}}
	defer c.window.release()
	found := point{Offset: p.Offset, Rows: p.Rows, Last: p.Last, Greatest: p.Greatest, Watermarks: slices.Clone(p.Watermarks)}
	for found.Offset < end.Offset {
		if _, err := c.next(); err != nil {
			return &found, found.Last.Position + 1, s.explain(err, c.window.file, found.Offset)
		}
		if !skip(c.entry.stamp, c.entry.greatest) {
			return &found, c.entry.stamp.Position, nil
		}
		found.Offset, found.Rows, found.Last, found.Greatest = c.offset, found.Rows+c.entry.rows, c.entry.stamp, c.entry.greatest
		copy(found.Watermarks, c.entry.watermarks)
	}
	return &found, found.Last.Position + 1, nil
}

// nearest returns the latest point known in memory from which a search can start, and the visible end.
func (s *Stream) nearest(skip skipFunc) (from, end *point) {
	s.mu.Lock()
	defer s.mu.Unlock()
	end = s.visible.Load()
	tooFar := func(p *point) bool { return p.Offset > end.Offset || p.Offset > 0 && !skip(p.Last, p.Greatest) }
	if !tooFar(end) {
		return end, end
	}
	if i := sort.Search(len(s.seekPoints), func(i int) bool { return tooFar(s.seekPoints[i]) }); i > 0 {
		return s.seekPoints[i-1], end
	}
	if i := sort.Search(len(s.segments), func(i int) bool { return tooFar(s.segments[i].Start) }); i > 0 {
		return s.segments[i-1].Start, end
	}
	return s.start, end
}

// explain turns an error from reading the entry at an offset into its likely cause: a drop, a trim or a missing file.
func (s *Stream) explain(err error, file fileID, offset int64) error {
	switch {
	case s.dropped.Load():
		return s.errDropped()
	case offset < s.oldest().Offset:
		return errTrimmed
	case errors.Is(err, fs.ErrNotExist):
		return missing(s.log.files.path(file))
	}
	return vfs.Explain(err)
}
