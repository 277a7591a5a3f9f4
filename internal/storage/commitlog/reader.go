package commitlog

import (
	"math"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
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
	row       int64 // the number of their first row

	sieve
	passed milestone // what Next has taken
	skip   milestone // what it had taken when the reader last looked for its place

	peeked     bool
	next, last *locatedBlock
	out, whole *train.Train
}

// locatedBlock is a block, with the location, stamp and watermarks that follow from its entry and the blocks before it.
type locatedBlock struct {
	block
	file         fileID
	entry, start int64
	first        int64 // the number of the first row that it had
	stamp        Stamp
	before       int64
	rule         watermarkRule
	watermarks   []int64
}

// NewReader returns a reader of the trains from a position on. The columns may include CommitTime and RowNumber.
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
		next: new(locatedBlock), last: new(locatedBlock), sieve: sieve{erasures: s.Erasures()},
	}
	for _, column := range columns {
		if column != CommitTime && column != RowNumber && (column < 0 || column >= len(r.def.Columns)) {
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
	if r.err == nil && r.erasures != r.stream.Erasures() {
		r.followErasures()
	}
	for r.err == nil && !r.peeked {
		if r.err = r.advance(); r.err == nil || !r.followErasures() {
			break
		}
	}
	if r.err != nil || !r.peeked || r.next.stamp.Position > limit && !r.singleEntry {
		return Stamp{}, false, r.err
	}
	return r.next.stamp, true, nil
}

// advance reads the header of the next block, if there is one.
func (r *Reader) advance() error {
	if !r.positioned {
		if err := r.position(); err != nil {
			return err
		}
	}
	for !r.peeked {
		if r.at < r.end {
			if err := r.nextBlock(); err != nil {
				return err
			}
			r.peeked = r.skip.position == 0 || !r.skip.skips(r.next)
			continue
		}
		if r.singleEntry || r.cursor.offset >= r.stream.visible.Load().Offset {
			r.releaseBuffers()
			return nil
		}
		if err := r.nextEntry(); err != nil {
			return err
		}
		if r.cursor.entry.stamp.Position < max(r.from, r.skip.position) {
			r.at = r.end
		}
	}
	return nil
}

// position moves the cursor to somewhere before the first train that the reader has yet to take.
func (r *Reader) position() error {
	from := max(r.from, r.passed.position)
	p, _ := r.stream.nearest(func(last Stamp, _ int64) bool { return last.Position < from })
	if p.Last.Position >= from && (r.passed.position == 0 || p.Rows > r.passed.rows) {
		return errTrimmed
	}
	r.cursor.moveTo(p)
	r.positioned, r.skip = true, r.passed
	return nil
}

// nextEntry starts on the blocks of the cursor's next entry.
func (r *Reader) nextEntry() error {
	r.current = r.cursor.offset
	body, err := r.cursor.next()
	if err != nil {
		return r.stream.explain(err, r.cursor.window.file, r.current)
	}
	r.enter(body)
	return nil
}

// nextBlock reads the header of the entry's next block into r.next.
func (r *Reader) nextBlock() error {
	b, e := r.next, &r.cursor.entry
	end, err := b.read(r.body, r.at, r.end)
	if err != nil {
		return r.stream.explain(err, r.body.file, r.current)
	}
	b.file, b.entry, b.start, b.first, b.stamp = r.body.file, r.current, r.at, r.row, Stamp{e.stamp.Position, e.stamp.Time, b.seq}
	b.before, b.rule, b.watermarks = r.watermark, e.watermarkRule, append(b.watermarks[:0], e.watermarks...)
	r.at, r.watermark, r.row = end, b.times.after(r.watermark, e.watermarkRule), r.row+b.span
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
	r.at, r.end, r.watermark, r.row = offset, offset+e.size, e.before, r.cursor.rows-e.rows
}

// releaseBuffers frees the memory that a reader does not need once it has caught up.
func (r *Reader) releaseBuffers() {
	r.cursor.window.release()
	r.bulk.release()
	if r.whole, r.all = nil, nil; r.out != nil && r.out.Footprint() > idleFootprint {
		r.out = nil
	}
}

// Next returns the next train, or nil if there is none yet. The train is valid until Next is called again.
func (r *Reader) Next() (*train.Train, error) {
	for {
		if _, ok, err := r.Peek(math.MaxInt64); !ok {
			return nil, err
		}
		if r.err = r.take(); r.err == nil {
			return r.out, nil
		}
		if !r.followErasures() {
			return nil, r.err
		}
	}
}

// take decodes into r.out the block whose header is in r.next.
func (r *Reader) take() error {
	if r.last, r.next, r.whole = r.next, r.last, nil; r.out == nil {
		r.out = r.newTrain(r.columns)
	}
	err := r.sift()
	if err == nil {
		err = r.decodeKept(r.out, r.columns, &r.all)
	}
	if err == nil {
		r.peeked = false
		r.passed.pass(r.last)
	}
	return err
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
	whole := r.newTrain(columns)
	if err := r.decodeKept(whole, columns, new(*train.Train)); err != nil {
		return nil, err
	}
	r.whole = whole
	return whole, nil
}

// lastWindow reads the file of the block that Next last took.
func (r *Reader) lastWindow() *fileWindow {
	if r.body == nil || r.body.file != r.last.file {
		return &fileWindow{files: r.stream.log.files, file: r.last.file}
	}
	return r.body
}

// Close frees the reader's memory.
func (r *Reader) Close() {
	r.releaseBuffers()
	r.out, r.err = nil, errClosed
}

// entryReader returns a reader of one entry, which need not be visible. blocks holds the entry's blocks, unless they
// are in a bulk file.
func (s *Stream) entryReader(def *Definition, e entry, blocks []byte, columns []int) *Reader {
	r := s.newReader(def, 0, columns)
	r.positioned, r.singleEntry, r.current = true, true, math.MaxInt64
	r.cursor.entry, r.cursor.window = e, memoryWindow(s.log.files, blocks)
	r.cursor.rows = firstUncommitted + e.rows
	r.enter(0)
	return r
}
