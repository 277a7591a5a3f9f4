package commitlog

import (
	"math"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// idleFootprint is the most memory that a reader keeps once it has caught up.
const idleFootprint = 16 << 10

// Reader reads some columns of a stream, a train at a time. Once it has failed, it keeps failing.
type Reader struct {
	stream      *Stream
	def         *Definition
	columns     []int
	from        int64
	positioned  bool // the cursor has been moved to from, or to the end if that comes first
	singleEntry bool // it reads a single entry, which need not be in the log
	err         error

	cursor    cursor
	current   int64      // the offset of the cursor's entry in the stream
	bulk      fileWindow // reads the entry's bulk file
	lastBulk  int64      // the newest bulk file when the reader began
	body      *fileWindow
	at, end   int64 // the entry's unread blocks, in body
	watermark int64 // an input's watermark before those blocks

	peeked     bool
	next, last *locatedBlock
	out, whole *train.Train
}

// locatedBlock is a block, with the location, stamp and watermarks that follow from its entry and the blocks before it.
type locatedBlock struct {
	block
	file         fileID
	entry, start int64
	stamp        Stamp
	before       int64
	rule         watermarkRule
	watermarks   []int64
}

// NewReader returns a reader of the trains from a position on. The columns may include CommitTime.
func (s *Stream) NewReader(from int64, columns []int) *Reader {
	return s.newReader(s.def.Load(), from, columns)
}

// NewReaderAs is NewReader under an uncommitted definition that has more columns.
func (s *Stream) NewReaderAs(def Definition, from int64, columns []int) *Reader {
	return s.newReader(def.normalized(), from, columns)
}

func (s *Stream) newReader(def *Definition, from int64, columns []int) *Reader {
	r := &Reader{
		stream: s, def: def, columns: slices.Clone(columns), from: max(from, 1),
		cursor: cursor{stream: s, window: fileWindow{files: s.log.files}},
		bulk:   fileWindow{files: s.log.files}, lastBulk: s.log.lastBulk.Load(),
		next: new(locatedBlock), last: new(locatedBlock),
	}
	for _, column := range columns {
		if column != CommitTime && (column < 0 || column >= len(r.def.Columns)) {
			r.err = sqlerr.New(sqlerr.InternalError, "the stream has no column %d", column)
		}
	}
	return r
}

// Peek returns the stamp of the next train, if there is one and its position is not past limit. The train that Next
// last returned stays valid.
func (r *Reader) Peek(limit int64) (Stamp, bool, error) {
	if r.err == nil && r.stream.dropped.Load() {
		r.err = r.stream.errDropped()
	}
	if r.err == nil && !r.peeked {
		r.err = r.advance()
	}
	if r.err != nil || !r.peeked || r.next.stamp.Position > limit && !r.singleEntry {
		return Stamp{}, false, r.err
	}
	return r.next.stamp, true, nil
}

// advance reads the header of the next block, if there is one.
func (r *Reader) advance() error {
	if !r.positioned {
		p, _, err := r.stream.seek(func(last Stamp, _ int64) bool { return last.Position < r.from })
		if err != nil {
			return err
		}
		if p.Last.Position >= r.from {
			return errTrimmed
		}
		r.cursor.offset, r.positioned = p.Offset, true
	}
	e := &r.cursor.entry
	for r.at == r.end {
		if r.singleEntry || r.cursor.offset >= r.stream.visible.Load().Offset {
			r.releaseBuffers()
			return nil
		}
		r.current = r.cursor.offset
		body, err := r.cursor.next()
		if err != nil {
			return r.stream.explain(err, r.cursor.window.file, r.current)
		}
		if e.stamp.Position >= r.from {
			r.enter(body)
		}
	}
	b := r.next
	end, err := b.read(r.body, r.at, r.end)
	if err != nil {
		return r.stream.explain(err, r.body.file, r.current)
	}
	b.file, b.entry, b.start, b.stamp = r.body.file, r.current, r.at, Stamp{e.stamp.Position, e.stamp.Time, b.seq}
	b.before, b.rule, b.watermarks = r.watermark, e.watermarkRule, append(b.watermarks[:0], e.watermarks...)
	r.at, r.watermark, r.peeked = end, b.times.after(r.watermark, e.watermarkRule), true
	return nil
}

// enter starts on the blocks of the cursor's entry, whose header ends at the given offset.
func (r *Reader) enter(offset int64) {
	e := &r.cursor.entry
	r.body = &r.cursor.window
	if e.bulk != 0 {
		r.body, offset = &r.bulk, fileHeaderSize
		r.bulk.setFile(r.stream.bulkFile(e.bulk), offset+e.size)
		r.bulk.tailing = e.bulk > r.lastBulk && !r.singleEntry
	}
	r.at, r.end, r.watermark = offset, offset+e.size, e.before
}

// releaseBuffers frees the memory that a reader does not need once it has caught up.
func (r *Reader) releaseBuffers() {
	r.cursor.window.release()
	r.bulk.release()
	if r.whole = nil; r.out != nil && r.out.Footprint() > idleFootprint {
		r.out = nil
	}
}

// Next returns the next train, or nil if there is none yet. The train is valid until Next is called again.
func (r *Reader) Next() (*train.Train, error) {
	if _, ok, err := r.Peek(math.MaxInt64); !ok {
		return nil, err
	}
	r.last, r.next, r.peeked, r.whole = r.next, r.last, false, nil
	if r.out == nil {
		r.out = r.newTrain(r.columns)
	}
	if r.err = r.decode(r.out, r.columns, r.body); r.err != nil {
		return nil, r.err
	}
	return r.out, nil
}

// Lacks reports whether the train that Next last returned was stored before a column was added.
func (r *Reader) Lacks(column int) bool { return column >= len(r.last.columns) }

// AllColumns reads again the train that Next last returned, with all the stream's columns.
func (r *Reader) AllColumns() (*train.Train, error) {
	if r.whole != nil || r.err != nil {
		return r.whole, r.err
	}
	columns := make([]int, len(r.def.Columns))
	for i := range columns {
		columns[i] = i
	}
	w := r.body
	if w == nil || w.file != r.last.file {
		w = &fileWindow{files: r.stream.log.files, file: r.last.file}
	}
	whole := r.newTrain(columns)
	if err := r.decode(whole, columns, w); err != nil {
		return nil, err
	}
	r.whole = whole
	return whole, nil
}

// Close frees the reader's memory.
func (r *Reader) Close() {
	r.releaseBuffers()
	r.out, r.err = nil, errClosed
}

// NewTrain makes an empty train of the columns that the reader gives.
func (r *Reader) NewTrain() *train.Train { return r.newTrain(r.columns) }

func (r *Reader) newTrain(columns []int) *train.Train {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = types.Timestamptz.Type()
		if column != CommitTime {
			list[i] = r.def.Columns[column]
		}
	}
	return train.New(list)
}

// decode fills a train from the block that Next last took.
func (r *Reader) decode(t *train.Train, columns []int, w *fileWindow) (err error) {
	b := r.last
	t.Reset()
	t.Len = b.rows
	if b.diffs.size > 0 {
		t.Diffs = resized(t.Diffs, b.rows)
		err = w.fetch(bytesOf(t.Diffs), b.diffs.offset, b.diffs.sum)
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		err = r.decodeColumn(t.Columns[i], columns[i], w)
	}
	if err != nil {
		return r.stream.explain(err, b.file, b.entry)
	}
	return nil
}

func (r *Reader) decodeColumn(v *train.Vector, column int, w *fileWindow) error {
	b := r.last
	switch {
	case column == CommitTime:
		v.Ints, v.Watermark = resized(v.Ints, b.rows), b.stamp.Time
		for row := range v.Ints {
			v.Ints[row] = b.stamp.Time
		}
		return nil
	case column >= len(b.columns):
		for range b.rows {
			v.AppendNull()
		}
	default:
		if err := readColumn(v, w, &b.columns[column], b.rows); err != nil {
			return err
		}
	}
	switch i := slices.Index(r.def.TimeColumns, column); {
	case i < 0:
	case r.def.Derived:
		v.Watermark = b.watermarks[i]
	default:
		v.Watermark = b.times.after(b.before, b.rule)
		if b.times.mayHaveLateRows(b.before, b.rule) {
			markLateRows(v, b.before, b.rule, b.horizon)
		}
	}
	return nil
}

// entryReader returns a reader of one entry, which need not be visible. blocks holds the entry's blocks, unless they
// are in a bulk file.
func (s *Stream) entryReader(def *Definition, e entry, blocks []byte, columns []int) *Reader {
	r := s.newReader(def, 0, columns)
	r.positioned, r.singleEntry, r.current = true, true, math.MaxInt64
	r.cursor.entry, r.cursor.window = e, memoryWindow(s.log.files, blocks)
	r.enter(0)
	return r
}
