package commitlog

import (
	"math"
	"slices"

	"aurora-sql/internal/value/train"
)

// block is the header of a stored train. The chunks follow it: the diffs, then each column.
type block struct {
	seq     int
	rows    int
	times   timeSummary
	horizon int64 // rows dated past it do not move the watermark
	diffs   chunk
	columns []chunk // one of no size is all NULL

	// span is how many rows the block had at first. If a rewrite has removed some, chunk left comes last, and says which
	// remain. To encode such a block, remaining must have those.
	span      int64
	left      chunk
	remaining RowSet
}

// One of these may end a block's header.
const (
	blockResets = iota + 1
	blockIsThinned
)

// hasAny reports whether the block stores any of some columns.
func (b *block) hasAny(columns []int) bool {
	return b.rows > 0 && slices.ContainsFunc(columns, func(i int) bool { return i < len(b.columns) && b.columns[i].size > 0 })
}

// chunk says where a column is. It holds the values, then the bitmap of NULLs, then the arrival
// watermarks.
type chunk struct {
	offset    int64 // in its file; computed from the sizes, not stored
	size      int64
	nullWords int64
	arrivals  int64
	sum       uint32
}

// extras is the size of the NULL bitmap and the arrival watermarks, which follow the values.
func (c *chunk) extras() int64 { return 8 * (c.nullWords + c.arrivals) }

func (c *chunk) appendTo(dst []byte) []byte {
	return le.AppendUint32(appendInts(dst, c.size, c.nullWords, c.arrivals), c.sum)
}

// parse decodes the description of a chunk that starts at offset and must end by end. It returns where the next chunk
// starts.
func (c *chunk) parse(f *fieldDecoder, offset, end int64) int64 {
	c.offset, c.size = offset, f.count(end-offset)
	c.nullWords = f.count(c.size / 8)
	c.arrivals = f.count(c.size/8 - c.nullWords)
	c.sum = f.uint32()
	return offset + c.size
}

// appendTo encodes a train, keeping the arrival watermarks of the listed columns.
func (b *block) appendTo(dst []byte, t *train.Train, withArrivals []int) []byte {
	b.encode(t, withArrivals, func(part []byte) { dst = append(dst, part...) })
	return dst
}

// encode passes the parts of a block to put, in order. Each is valid only during that call. The header stores
// differences, which may wrap round, to keep the usual values short.
func (b *block) encode(t *train.Train, withArrivals []int, put func(part []byte)) {
	// The chunks' sizes come before them, so they are measured first and copied afterwards.
	scratch := scratchBuffers.Get().(*scratch)
	defer scratch.release()
	header, start := beginHeader(scratch.header[:0])
	s := b.times
	header = appendInts(header, int64(b.seq), int64(t.Len), noHorizon-b.horizon,
		s.least, s.lead-s.least, int64(s.disorder), s.advance-train.NoWatermark, int64(len(t.Columns)))
	diffs := scratch.add(bytesOf(t.Diffs))
	header = diffs.appendTo(header)
	for i, column := range t.Columns {
		var c chunk
		if column != nil {
			c = scratch.addColumn(column, t.Len, slices.Contains(withArrivals, i))
		}
		header = c.appendTo(header)
	}
	if b.span > int64(t.Len) {
		left := scratch.add(b.remaining.Encode())
		header = left.appendTo(appendInts(header, blockIsThinned, b.span))
	} else if s.resets { // such a block has never had rows
		header = appendInts(header, blockResets)
	}
	scratch.header = endHeader(header, start)
	put(scratch.header)
	for _, part := range scratch.parts {
		put(part)
	}
}

// read loads the header of a block that must end by end, and returns where the block ends.
func (b *block) read(w *fileWindow, offset, end int64) (int64, error) {
	data, next, err := w.header(offset)
	if err != nil {
		return 0, err
	}
	f := fieldDecoder{data: data}
	b.seq, b.rows, b.horizon = int(f.int()), int(f.count(math.MaxInt32)), noHorizon-f.int()
	b.times.least = f.int()
	b.times.lead = b.times.least + f.int()
	b.times.disorder, b.times.advance = uint64(f.int()), train.NoWatermark+f.int()
	b.columns = resized(b.columns, int(f.count(int64(len(data)))))
	next = b.diffs.parse(&f, next, end)
	for i := range b.columns {
		next = b.columns[i].parse(&f, next, end)
	}
	var kind int64
	if len(f.data) > 0 {
		kind = f.count(blockIsThinned)
	}
	if b.times.resets, b.span, b.left = kind == blockResets, int64(b.rows), (chunk{}); kind == blockIsThinned {
		b.span = f.count(math.MaxInt64 / 2)
		next = b.left.parse(&f, next, end)
	}
	if f.malformed || b.diffs.size != 0 && b.diffs.size != int64(b.rows) {
		return 0, w.damaged(offset)
	}
	return next, nil
}
