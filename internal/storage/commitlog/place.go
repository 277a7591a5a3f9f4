package commitlog

// Place is where a reader stands between two trains, which may be of one commit.
type Place struct {
	from      int64
	found     bool  // the rest is known
	entry     int64 // the offset of the entry that has the next train, or will
	block     int64 // of that train in the entry's body, or 0 if the entry is yet to come
	watermark int64 // an input's, before it
}

// PlaceOf is the place before the first train of a position or a later one.
func PlaceOf(position int64) Place { return Place{from: position} }

// NotBefore is the later of the place and that of a position. The caller gives the position of the
// train that follows the place, or a lower one.
func (p Place) NotBefore(position, next int64) Place {
	if next < position {
		return PlaceOf(position)
	}
	return p
}

// Place is that before the train which Peek has just found, or the end if it found none.
func (r *Reader) Place() Place {
	if r.peeked {
		return Place{r.from, true, r.next.entry, r.next.start, r.next.before}
	}
	return Place{from: r.from, found: r.placed, entry: r.cursor.offset}
}

// NewReaderAt is NewReader from a place in the same stream.
func (s *Stream) NewReaderAt(p Place, columns []int) *Reader {
	r := s.NewReader(p.from, columns)
	r.placed, r.cursor.offset, r.current = p.found, p.entry, p.entry
	if p.block == 0 || r.err != nil {
		return r
	}
	body, err := r.cursor.next()
	if err != nil {
		r.err = s.explain(err, r.cursor.window.file, p.entry)
		return r
	}
	r.enter(body)
	r.at, r.watermark = p.block, p.watermark
	return r
}
