package commitlog

import (
	"aurora-sql/internal/train"
	"aurora-sql/internal/vfs"
)

// spool holds a transaction's blocks for one stream: in memory while they are few, and then in a
// bulk file, where they stay for good.
type spool struct {
	tally
	stream *Stream
	buffer *buffer     // the blocks, until there is a file
	bulk   int64       // the file's number, or 0
	writer *bulkWriter // of the file, if there is one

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
	b.encode(rows, nil, func(part []byte) {
		if sp.size += int64(len(part)); sp.writer != nil {
			sp.writer.append(part)
		} else {
			sp.buffer.data = append(sp.buffer.data, part...)
		}
	})
	sp.rows, sp.seq, sp.span = sp.rows+int64(rows.Len), b.seq, sp.span.then(b.span)
}

func (sp *spool) spillIfFull() error {
	l := sp.stream.log
	if sp.writer == nil && len(sp.buffer.data) < l.limits.inline {
		return nil
	}
	return l.reserve.noteFull(vfs.Explain(sp.spill()))
}

func (sp *spool) spill() (err error) {
	if l := sp.stream.log; sp.writer == nil {
		number := l.lastBulk.Add(1)
		if sp.writer, err = newBulkWriter(l.files, sp.stream.bulkFile(number)); err != nil {
			return err
		}
		sp.writer.append(sp.buffer.data)
		sp.bulk, sp.buffer.data = number, sp.buffer.data[:0]
	}
	return sp.writer.writeBehind()
}

// sync makes the contents of the bulk file durable.
func (sp *spool) sync() error { return vfs.Explain(sp.writer.finish()) }

func (sp *spool) rewind(to tally) {
	if sp.tally = to; sp.writer != nil {
		sp.writer.rewind(fileHeaderSize + to.size)
	} else {
		sp.buffer.data = sp.buffer.data[:to.size]
	}
}

// release gives up the spool's memory.
func (sp *spool) release() {
	if sp.buffer.release(); sp.writer != nil {
		sp.writer.close()
	}
}

func (sp *spool) discard() {
	if sp.release(); sp.bulk != 0 {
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
