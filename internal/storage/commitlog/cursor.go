package commitlog

import "sort"

// cursor walks a stream's entries.
type cursor struct {
	stream *Stream
	window fileWindow
	offset int64 // of the next entry, in the stream
	rows   int64 // the number of that entry's first row
	entry  entry // the last one read

	// The entries of a rewritten segment have no offsets in the stream. Within one, offset stays at its start.
	inFile int64 // where the next entry is in such a segment's file, or else 0
	after  int64 // the offset at which that segment ends
}

// moveTo puts the cursor at a point that the stream keeps in memory.
func (c *cursor) moveTo(p *point) { c.offset, c.rows, c.inFile, c.window.end = p.Offset, p.Rows, 0, 0 }

// at is where the next entry is in the window's file.
func (c *cursor) at() int64 {
	if c.inFile != 0 {
		return c.inFile
	}
	return c.offset - c.window.file.number + fileHeaderSize
}

// next reads the next entry, which must be visible, and returns where its header ends in the window.
func (c *cursor) next() (int64, error) {
	if c.window.end == 0 || c.inFile == 0 && (c.at() >= c.window.end || c.window.file.revision != 0) {
		if err := c.locate(); err != nil {
			return 0, err
		}
	}
	at := c.at()
	body, err := c.entry.read(&c.window, at)
	if err != nil {
		return 0, err
	}
	if len(c.entry.watermarks) != len(c.stream.def.Load().TimeColumns) {
		return 0, c.window.damaged(at)
	}
	c.rows += c.entry.rows
	switch end := body + c.entry.inline(); {
	case c.inFile == 0:
		c.offset += end - at
	case end < c.window.end:
		c.inFile = end
	default:
		c.offset, c.inFile = c.after, 0
	}
	return body, nil
}

// locate points the window at the visible part of the segment that has the next entry.
func (c *cursor) locate() error {
	s := c.stream
	s.mu.Lock()
	defer s.mu.Unlock()
	i := sort.Search(len(s.segments), func(i int) bool { return s.segments[i].Start.Offset > c.offset }) - 1
	if i < 0 {
		return errTrimmed
	}
	seg, end := s.segments[i], s.segmentEnd(i)
	if visible := s.visible.Load(); visible.Offset < end.Offset {
		end = visible
	}
	if seg.Revision != nil {
		if c.offset != seg.Start.Offset {
			return errRewritten
		}
		c.inFile, c.after = fileHeaderSize, end.Offset
	}
	c.window.setFile(s.segmentFile(seg), fileHeaderSize+seg.size(end))
	return nil
}
