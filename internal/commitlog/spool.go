package commitlog

import (
	"aurora-sql/internal/train"
	"aurora-sql/internal/vfs"
)

// spool holds a transaction's blocks for one stream: in memory while they are few, and then in a
// bulk file, where they stay for good.
type spool struct {
	tally
	stream  *Stream
	buffer  *buffer // the blocks that follow those in the file
	bulk    int64   // the file's number, or 0
	spilled int64   // the size of the blocks in it

	forgotten bool // it is to be left out of the commit
}

// tally sums up a spool's blocks.
type tally struct {
	size, rows int64
	seq        int // of the last
	span       span
	greatest   int64
	ahead      int64
}

func newSpool(s *Stream) *spool {
	return &spool{stream: s, buffer: newBuffer(), tally: tally{span: emptySpan, greatest: train.NoWatermark}}
}

func (sp *spool) add(b *block, rows *train.Train) {
	sp.buffer.data = b.appendTo(sp.buffer.data, rows, nil)
	sp.size, sp.rows = sp.spilled+int64(len(sp.buffer.data)), sp.rows+int64(rows.Len)
	sp.seq, sp.span = b.seq, sp.span.then(b.span)
}

func (sp *spool) spillIfFull() error {
	limits, size := &sp.stream.log.limits, len(sp.buffer.data)
	if size >= limits.inline || sp.bulk != 0 && size >= limits.write {
		return sp.stream.log.reserve.noteFull(sp.spill())
	}
	return nil
}

func (sp *spool) spill() error {
	l := sp.stream.log
	if sp.bulk == 0 {
		number := l.lastBulk.Add(1)
		if err := l.files.create(sp.stream.bulkFile(number)); err != nil {
			return vfs.Explain(err)
		}
		sp.bulk = number
	}
	if err := l.files.write(sp.stream.bulkFile(sp.bulk), sp.buffer.data, fileHeaderSize+sp.spilled); err != nil {
		return vfs.Explain(err)
	}
	sp.spilled, sp.buffer.data = sp.size, sp.buffer.data[:0]
	return nil
}

// sync makes the contents of the bulk file durable.
func (sp *spool) sync() error {
	if err := sp.spill(); err != nil {
		return err
	}
	return vfs.Explain(sp.stream.log.files.with(sp.stream.bulkFile(sp.bulk), func(file vfs.File) error {
		if err := file.Truncate(fileHeaderSize + sp.size); err != nil { // a rollback may have left more
			return err
		}
		return file.Sync()
	}))
}

func (sp *spool) rewind(to tally) {
	sp.tally, sp.spilled = to, min(sp.spilled, to.size)
	sp.buffer.data = sp.buffer.data[:to.size-sp.spilled]
	// What failed may have been a full disk, which should not stay full until the transaction ends.
	if sp.bulk != 0 {
		_ = sp.stream.log.files.with(sp.stream.bulkFile(sp.bulk), func(file vfs.File) error {
			return file.Truncate(fileHeaderSize + sp.spilled)
		})
	}
}

func (sp *spool) discard() {
	sp.buffer.release()
	if sp.bulk != 0 {
		sp.stream.log.files.remove(sp.stream.bulkFile(sp.bulk))
	}
}

// entry is the header that the blocks get if they are committed at a point.
func (sp *spool) entry(stamp Stamp, at *point) entry {
	stamp.Seq = sp.seq
	e := entry{
		stamp: stamp, rows: sp.rows, size: sp.size, bulk: sp.bulk,
		greatest: max(at.Greatest, sp.greatest), before: train.NoWatermark, slack: sp.stream.def.Load().Slack,
	}
	if len(at.Watermarks) > 0 {
		e.before = at.Watermarks[0]
		e.watermarks = []int64{sp.span.after(e.before, e.slack)}
	}
	return e
}

// countLate reads back the event times, if any may have arrived behind the watermark. The commit
// stands whatever happens here, so a failure only cuts the count short.
func (sp *spool) countLate(e entry) (late int64) {
	if len(e.watermarks) == 0 || !sp.span.mayStraggle(e.before, e.slack) {
		return 0
	}
	r := sp.stream.privateReader(e, sp.buffer.data, sp.stream.def.Load().TimeColumns)
	defer r.Close()
	for t, _ := r.Next(); t != nil; t, _ = r.Next() {
		for _, arrival := range t.Columns[0].Arrivals {
			if arrival != train.NoWatermark {
				late++
			}
		}
	}
	return late
}
