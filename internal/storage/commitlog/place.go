package commitlog

// Place is a reader's position between two trains, which may belong to one commit.
type Place struct {
	from      int64
	found     bool  // the fields below are set
	entry     int64 // the offset of the entry that has, or will have, the next train
	block     int64 // of that train in the entry's body, or 0 if the entry is yet to come
	watermark int64 // an input's watermark before that train
	// These are the numbers of the first row of that entry, and of that train.
	entryRow, row int64
	passed        milestone // serves instead of the offsets in a segment that has been rewritten
}

// PlaceOf is the place before the first train at or after a position.
func PlaceOf(position int64) Place { return Place{from: position} }

// NotBefore returns the later of p and PlaceOf(position). next is the position of the train that follows p, or a lower
// bound on it.
func (p Place) NotBefore(position, next int64) Place {
	if next < position {
		return PlaceOf(position)
	}
	return p
}

// Place is the place before the train that Peek has just found, or the end of the stream if it found none.
func (r *Reader) Place() Place {
	if r.peeked {
		return Place{r.from, true, r.next.entry, r.next.start, r.next.before, r.cursor.rows - r.cursor.entry.rows, r.next.first, r.passed}
	}
	return Place{from: r.from, found: r.positioned, entry: r.cursor.offset, entryRow: r.cursor.rows, passed: r.passed}
}

// NewReaderAt is NewReader, starting from a place that a reader of the same stream gave.
func (s *Stream) NewReaderAt(p Place, columns []int) *Reader {
	r := s.NewReader(p.from, columns)
	if r.passed = p.passed; !p.found || p.entry < r.erasures.orNone().RewrittenTo {
		return r
	}
	r.positioned, r.cursor.offset, r.cursor.rows, r.current = true, p.entry, p.entryRow, p.entry
	if p.block == 0 || r.err != nil {
		return r
	}
	if r.err = r.nextEntry(); r.err != nil {
		r.followErasures()
		return r
	}
	r.at, r.watermark, r.row = p.block, p.watermark, p.row
	return r
}
