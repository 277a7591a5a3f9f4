package commitlog

import (
	"math"
	"slices"
)

// entry is the header of what one commit added to one stream. A derived stream has one for each
// train.
type entry struct {
	stamp         Stamp // of its last block
	rows          int64
	size          int64   // of its blocks
	bulk          int64   // the number of the bulk file that has the blocks, or 0 if they follow the header
	greatest      int64   // the greatest time in this entry or any before it
	before        int64   // an input's watermark before the first row
	watermarkRule         // how the rows move that watermark
	owed          int64   // the advance, by these and all earlier rows, that the ceiling holds back
	watermarks    []int64 // of each time column, after the last row
	// peers is how many other entries the commit has, or withChanges. It is set only for input streams. Recovery uses
	// it to tell whether a commit is whole: see tails.take.
	peers int64
}

// withChanges is the value of peers for a commit that also has changes, which only the journal holds.
const withChanges = -1

// ceilingFollows is stored in the place of the slack, which is never negative, to show that the entry has a ceiling.
const ceilingFollows = -1

// appendTo encodes the header. Times are stored as differences, which may wrap round, to keep them short.
func (e *entry) appendTo(dst []byte) []byte {
	dst, start := beginHeader(dst)
	dst = appendInts(dst, e.stamp.Position, e.stamp.Time, int64(e.stamp.Seq), e.rows, e.size, e.bulk,
		e.greatest, e.greatest-e.before)
	if e.ceiling != noCeiling {
		dst = appendInts(dst, ceilingFollows, e.stamp.Time-e.ceiling, e.owed)
	}
	dst = appendInts(dst, e.slack, int64(len(e.watermarks)))
	for _, watermark := range e.watermarks {
		dst = appendInts(dst, e.greatest-watermark)
	}
	if e.peers != 0 {
		dst = appendInts(dst, e.peers)
	}
	return endHeader(dst, start)
}

// read loads an entry's header, and returns where that ends.
func (e *entry) read(w *fileWindow, offset int64) (int64, error) {
	data, end, err := w.header(offset)
	if err != nil {
		return 0, err
	}
	f := fieldDecoder{data: data}
	e.stamp = Stamp{Position: f.int(), Time: f.int(), Seq: int(f.int())}
	e.rows, e.size, e.bulk, e.greatest = f.int(), f.count(math.MaxInt64/2), f.int(), f.int()
	e.before, e.slack, e.ceiling, e.owed = e.greatest-f.int(), f.int(), noCeiling, 0
	if e.slack == ceilingFollows {
		e.ceiling, e.owed, e.slack = e.stamp.Time-f.int(), f.count(math.MaxInt64), f.int()
	}
	if e.slack < 0 {
		f.fail()
	}
	e.watermarks = resized(e.watermarks, int(f.count(int64(len(data)))))
	for i := range e.watermarks {
		e.watermarks[i] = e.greatest - f.int()
	}
	if e.peers = 0; len(f.data) > 0 {
		e.peers = f.int()
	}
	if f.malformed || e.inline() > w.end-end {
		return 0, w.damaged(offset)
	}
	return end, nil
}

// inline is the number of bytes that follow the header.
func (e *entry) inline() int64 {
	if e.bulk != 0 {
		return 0
	}
	return e.size
}

// point is the state of a stream between two entries. It is immutable.
type point struct {
	// Offset counts the bytes of all earlier entries, as if the segments were one file.
	Offset     int64   `json:"offset"`
	Last       Stamp   `json:"last"`
	Rows       int64   `json:"rows"`
	Bytes      int64   `json:"bytes"` // Offset, plus the size of the blocks in bulk files
	Greatest   int64   `json:"greatest"`
	Watermarks []int64 `json:"watermarks"`
	Owed       int64   `json:"owed,omitempty"` // the advance of an input's watermark that the ceiling holds back: see ceiling.go
}

// after is the point that follows an entry, which takes up length bytes of its segment.
func (p *point) after(e *entry, length int) *point {
	watermarks := p.Watermarks
	if !slices.Equal(watermarks, e.watermarks) {
		watermarks = slices.Clone(e.watermarks)
	}
	return &point{
		Offset: p.Offset + int64(length), Last: e.stamp, Rows: p.Rows + e.rows,
		Bytes: p.Bytes + int64(length) + e.size - e.inline(), Greatest: e.greatest, Watermarks: watermarks, Owed: e.owed,
	}
}
