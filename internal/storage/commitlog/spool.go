package commitlog

import (
	"cmp"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/train"
)

// spool holds a transaction's blocks for one stream. They start in memory, and spill to a bulk file, which is then
// their permanent place.
type spool struct {
	totals
	stream *Stream
	buffer *buffer     // the blocks, until there is a file
	writer *bulkWriter // of the file, if there is one
	draft  *Definition // the stream's new definition, if the transaction redefines it
	synced bool
	logged bool // the journal has the commit, so the file belongs to the log
}

// totals sums up a spool's blocks. A savepoint is a copy of it.
type totals struct {
	size, rows int64
	seq        int // of the last block
	times      timeSummary
	greatest   int64
	reached    int64 // the watermark that the next row's MaxStep is counted from
	ahead      int64
	held       bool // see Txn.HoldWatermark
	columns    int  // the fewest columns that any of its rows has
}

func newSpool(s *Stream, draft *Definition) *spool {
	return &spool{stream: s, draft: draft, buffer: newBuffer(), totals: totals{times: noTimes, greatest: train.NoWatermark, reached: train.NoWatermark}}
}

func (sp *spool) add(b *block, rows *train.Train) {
	b.encode(rows, nil, func(part []byte) {
		if sp.size += int64(len(part)); sp.writer != nil {
			sp.writer.append(part)
		} else {
			sp.buffer.data = append(sp.buffer.data, part...)
		}
	})
	if rows.Len > 0 && (sp.rows == 0 || len(rows.Columns) < sp.columns) {
		sp.columns = len(rows.Columns)
	}
	sp.rows, sp.seq, sp.times = sp.rows+int64(rows.Len), b.seq, sp.times.concat(b.times)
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
		if sp.writer, err = newBulkWriter(l.files, sp.stream.bulkFile(l.lastBulk.Add(1))); err != nil {
			return err
		}
		sp.writer.append(sp.buffer.data)
		sp.buffer.data = sp.buffer.data[:0]
	}
	return sp.writer.writeBehind()
}

// sync makes the bulk file durable, once. No block may be added afterwards.
func (sp *spool) sync() (err error) {
	if !sp.synced {
		err = vfs.Explain(sp.writer.finish())
		sp.synced = err == nil
	}
	return err
}

// definition is the stream's definition under which the blocks are committed.
func (sp *spool) definition() *Definition { return cmp.Or(sp.draft, sp.stream.def.Load()) }

func (sp *spool) rewind(to totals) {
	if sp.totals = to; sp.writer != nil {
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
	if sp.release(); sp.writer != nil && !sp.logged {
		sp.stream.log.files.remove(sp.writer.id)
	}
}

// entry builds the header that the blocks get if they are committed at the given point of the stream.
func (sp *spool) entry(stamp Stamp, at *point) entry {
	stamp.Seq = sp.seq
	e := entry{
		stamp: stamp, rows: sp.rows, size: sp.size,
		greatest: max(at.Greatest, sp.greatest), before: train.NoWatermark, watermarkRule: watermarkRule{sp.definition().Slack, noCeiling},
	}
	if sp.writer != nil {
		e.bulk = sp.writer.id.number
	}
	if len(at.Watermarks) > 0 {
		sp.setWatermarks(&e, at)
	}
	return e
}

// countLate counts the rows that arrived behind the watermark. It reads the event times back only if there may be some.
// The commit has already succeeded, so a failure only cuts the count short.
func (sp *spool) countLate(e entry) (late int64) {
	if len(e.watermarks) == 0 || !sp.times.mayHaveLateRows(e.before, e.watermarkRule) {
		return 0
	}
	r := sp.stream.entryReader(sp.definition(), e, sp.buffer.data, sp.definition().TimeColumns)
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
