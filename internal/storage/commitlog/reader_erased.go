package commitlog

import "aurora-sql/internal/value/train"

// This file is the part of a Reader that leaves out erased rows, and that finds its place again when a segment has been
// rewritten under it.

// sieve is what a reader knows of erased rows.
type sieve struct {
	erasures    *Erasures // the stream's, when the reader last looked
	frozen      bool
	asOf        *Erasures // those that a frozen reader goes by
	hidden      RowSet    // see Reader.Hide
	showsErased bool

	// These concern the block that Next last took.
	numbers []int64 // of its stored rows, if any is erased or they have been asked for
	kept    []int32 // its rows that are not erased, if sifts is set
	sifts   bool
	all     *train.Train // has its rows before they are sifted
}

// milestone is how far a reader has got, in terms that a rewrite does not change.
type milestone struct {
	position int64 // of the last block that it has taken, or 0 if there is none
	rows     int64 // the number of the row after that block
	empties  int   // the blocks that never had a row, and that it has taken at this position since the last that had
}

func (m *milestone) pass(b *locatedBlock) {
	if b.span > 0 || b.stamp.Position != m.position {
		m.empties = 0
	}
	if m.position, m.rows = b.stamp.Position, b.first+b.span; b.span == 0 {
		m.empties++
	}
}

// skips reports whether a block comes before the milestone. It must be shown the blocks in order, once each.
func (m *milestone) skips(b *locatedBlock) bool {
	switch end := b.first + b.span; {
	case b.stamp.Position != m.position:
		return b.stamp.Position < m.position
	case b.span == 0 && end == m.rows:
		m.empties--
		return m.empties >= 0
	default:
		return end <= m.rows
	}
}

// Freeze has the reader go by the erasures that the stream had at some time, and not by later ones. It fails once the rows
// of those have left the files.
func (r *Reader) Freeze(asOf *Erasures) {
	r.frozen, r.asOf = true, asOf
	r.checkFrozen()
}

func (r *Reader) checkFrozen() {
	if r.err == nil && r.frozen && r.erasures.LastRemoved() > r.asOf.Last() {
		r.err = r.stream.errRemoved()
	}
}

// Hide has the reader also leave out some other rows, such as those that an open transaction has erased.
func (r *Reader) Hide(rows RowSet) { r.hidden = rows }

// ShowErased has the reader give the erased rows too, as far as the files still have them.
func (r *Reader) ShowErased() { r.showsErased = true }

// PeekedRowNumber is the number of the first row, erased or not, of the train that Peek has found.
func (r *Reader) PeekedRowNumber() int64 { return r.next.first }

// RowNumbers gives those of the train that Next last returned. They are valid until the next call to Next.
func (r *Reader) RowNumbers() ([]int64, error) {
	if err := r.number(); err != nil || !r.sifts {
		return r.numbers, err
	}
	numbers := make([]int64, len(r.kept))
	for i, row := range r.kept {
		numbers[i] = r.numbers[row]
	}
	return numbers, nil
}

// followErasures takes note of the stream's newest erasures. It reports whether a rewrite has cost the reader its place,
// which it will then look for again.
func (r *Reader) followErasures() (moved bool) {
	was := r.erasures.orNone()
	r.erasures = r.stream.Erasures()
	is, offset := r.erasures.orNone(), r.cursor.offset
	if r.peeked || r.at < r.end {
		offset = r.current
	}
	if moved = is.Revision != was.Revision && offset < is.RewrittenTo; moved {
		r.positioned, r.peeked, r.at, r.end, r.err = false, false, 0, 0, nil
	}
	r.checkFrozen()
	return moved
}

// sift finds which rows of the block that Next has taken are erased.
func (r *Reader) sift() error {
	r.numbers, r.sifts = r.numbers[:0], false
	if r.erasures == nil && r.hidden == nil || r.showsErased {
		return nil
	}
	b, erasures := r.last, r.erasures
	if r.frozen {
		erasures = r.asOf
	}
	erased := erasures.orNone().Rows.overlapping(b.first, b.first+b.span).Union(r.hidden.overlapping(b.first, b.first+b.span))
	if len(erased) == 0 {
		return nil
	}
	if err := r.number(); err != nil {
		return err
	}
	r.kept, r.sifts = r.kept[:0], true
	for row, number := range r.numbers {
		for len(erased) > 0 && erased[0].to <= number {
			erased = erased[1:]
		}
		if len(erased) == 0 || number < erased[0].from {
			r.kept = append(r.kept, int32(row))
		}
	}
	return nil
}

// number fills in the numbers of that block's stored rows, unless that has been done.
func (r *Reader) number() error {
	b := r.last
	if len(r.numbers) == b.rows {
		return nil
	}
	left := RowSet{{0, int64(b.rows)}}
	if b.left.size > 0 {
		data, w := make([]byte, b.left.size), r.lastWindow()
		if err := w.fetch(data, b.left.offset, b.left.sum); err != nil {
			return r.stream.explain(err, b.file, b.entry)
		}
		if left, _ = DecodeRowSet(data); left.End() > b.span || left.count(0, b.span) != int64(b.rows) {
			return w.damaged(b.left.offset)
		}
	}
	for _, run := range left {
		for row := run.from; row < run.to; row++ {
			r.numbers = append(r.numbers, b.first+row)
		}
	}
	return nil
}

// decodeKept is decode for the rows that are not erased. scratch keeps a train of the same types for the next call.
func (r *Reader) decodeKept(t *train.Train, columns []int, scratch **train.Train) error {
	if !r.sifts {
		return r.decode(t, columns, r.lastWindow())
	}
	if *scratch == nil {
		*scratch = r.newTrain(columns)
	}
	if err := r.decode(*scratch, columns, r.lastWindow()); err != nil {
		return err
	}
	t.Select(*scratch, r.kept)
	return nil
}
