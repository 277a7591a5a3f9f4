package commitlog

import (
	"context"
	"math"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/train"
)

// rewriter writes the new version of one segment. It holds one entry at a time, or one block of a bulk file.
type rewriter struct {
	stream   *Stream
	old      segment
	end      *point
	unwanted Unwanted
	erasures *Erasures
	reader   *Reader

	result  segment
	created []fileID // the files to remove, unless the stream takes them
	rows    int64    // those written
	bytes   int64
	entries []byte // those that have yet to be written
	// emptied stands for the entries since the last one written, all of whose rows are erased, or is nil.
	emptied *entry
}

func newRewriter(s *Stream, old segment, end *point, unwanted Unwanted) *rewriter {
	w := &rewriter{stream: s, old: old, end: end, unwanted: unwanted}
	w.reader = s.NewReader(0, lists.UpTo[int](len(s.def.Load().Columns)))
	w.erasures = w.reader.erasures
	return w
}

func (w *rewriter) close() {
	w.reader.Close()
	w.stream.log.files.remove(w.created...)
}

// eachEntry calls visit with the reader at the first block of each entry of the old segment.
func (w *rewriter) eachEntry(ctx context.Context, visit func(e entry) error) error {
	r := w.reader
	for r.cursor.moveTo(w.old.Start); r.cursor.offset < w.end.Offset; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.nextEntry(); err != nil {
			return err
		}
		if err := visit(r.cursor.entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *rewriter) erased(from, to int64) int64 { return w.erasures.orNone().Rows.count(from, to) }

// isNeeded reports whether the segment has anything to remove.
func (w *rewriter) isNeeded(ctx context.Context) (needed bool, err error) {
	if w.erased(w.old.Start.Rows, w.end.Rows) > 0 || w.stream.RowNumberAt(w.unwanted.Before) > w.old.Start.Rows {
		return true, nil
	}
	if len(w.unwanted.Columns) == 0 {
		return false, nil
	}
	err = w.eachEntry(ctx, func(entry) error {
		_, unwanted, err := w.survey()
		needed = needed || unwanted
		return err
	})
	return needed, err
}

// survey counts the stored rows of the reader's entry, and says whether they have an unwanted column. It does not move the reader.
func (w *rewriter) survey() (rows int64, unwanted bool, err error) {
	var b block
	r := w.reader
	for at := r.at; at < r.end; {
		if at, err = b.read(r.body, at, r.end); err != nil {
			return 0, false, r.stream.explain(err, r.body.file, r.current)
		}
		rows, unwanted = rows+int64(b.rows), unwanted || b.hasAny(w.unwanted.Columns)
	}
	return rows, unwanted, nil
}

// run writes the files and syncs them.
func (w *rewriter) run(ctx context.Context) error {
	files := w.stream.log.files
	w.result = segment{Start: w.old.Start, Revision: &revision{Number: w.stream.log.lastBulk.Add(1)}}
	err := w.eachEntry(ctx, func(e entry) error { return w.add(ctx, e) })
	if w.addEmptied(); err == nil {
		err = w.flush()
	}
	if err != nil {
		return err
	}
	w.result.Revision.Rows = w.end.Rows - w.result.Start.Rows - w.rows
	w.result.Revision.Bytes = w.end.Bytes - w.result.Start.Bytes - w.bytes
	return files.with(w.stream.segmentFile(w.result), vfs.File.Sync)
}

// add deals with the reader's entry.
func (w *rewriter) add(ctx context.Context, e entry) error {
	erased := w.erased(w.reader.row, w.reader.row+e.rows)
	switch {
	case e.stamp.Position < w.unwanted.Before:
		// Any offset within the old segment will do, since none but its start is looked for in a rewritten one.
		w.result.Start = w.result.Start.after(&e, 1)
		return nil
	case erased > 0 && erased == e.rows:
		if e.watermarks = slices.Clone(e.watermarks); w.emptied != nil {
			e.rows += w.emptied.rows
		}
		w.emptied = &e
		return nil
	}
	w.addEmptied()
	var blocks []byte
	var err error
	if e.bulk == 0 {
		err = w.copyBlocks(ctx, func(part []byte) { blocks = append(blocks, part...) }, func() error { return nil })
		e.size = int64(len(blocks))
	} else {
		err = w.copyBulk(ctx, &e, erased > 0)
	}
	if w.put(&e, blocks); err != nil || len(w.entries) < w.stream.log.limits.write {
		return err
	}
	return w.flush()
}

// addEmptied writes the entry that keeps the numbers and the watermarks of those that have lost all their rows.
func (w *rewriter) addEmptied() {
	e := w.emptied
	if w.emptied = nil; e == nil {
		return
	}
	b := block{seq: e.stamp.Seq, times: noTimes, horizon: noHorizon, span: e.rows}
	blocks := b.appendTo(nil, &train.Train{}, nil)
	if e.size, e.bulk = int64(len(blocks)), 0; len(e.watermarks) > 0 {
		e.before = e.watermarks[0]
	}
	w.put(e, blocks)
}

func (w *rewriter) put(e *entry, blocks []byte) {
	before := len(w.entries)
	w.entries = append(e.appendTo(w.entries), blocks...)
	if w.bytes += int64(len(w.entries) - before); e.bulk != 0 {
		w.bytes, w.result.Bulk = w.bytes+e.size, append(w.result.Bulk, e.bulk)
	}
}

func (w *rewriter) flush() error {
	files, id, written := w.stream.log.files, w.stream.segmentFile(w.result), &w.result.Revision.Size
	if *written == 0 {
		if err := files.create(id); err != nil {
			return err
		}
		w.created = append(w.created, id)
	}
	err := files.write(id, w.entries, fileHeaderSize+*written)
	*written, w.entries = *written+int64(len(w.entries)), w.entries[:0]
	return err
}

// copyBulk gives an entry a new bulk file, unless the one that it has will do.
func (w *rewriter) copyBulk(ctx context.Context, e *entry, hasErased bool) error {
	rows, unwanted, err := w.survey()
	if err != nil || !hasErased && !unwanted {
		w.rows += rows
		return err
	}
	l := w.stream.log
	e.bulk, e.size = l.lastBulk.Add(1), 0
	file, err := newBulkWriter(l.files, w.stream.bulkFile(e.bulk))
	if err != nil {
		return err
	}
	defer file.close()
	w.created = append(w.created, file.id)
	put := func(part []byte) {
		file.append(part)
		e.size += int64(len(part))
	}
	if err := w.copyBlocks(ctx, put, file.writeBehind); err != nil {
		return err
	}
	return file.finish()
}

// copyBlocks encodes what is left of each block of the reader's entry, and calls done after each.
func (w *rewriter) copyBlocks(ctx context.Context, put func(part []byte), done func() error) error {
	for r := w.reader; r.at < r.end; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, step := range []func() error{r.nextBlock, r.take, func() error { return w.copyBlock(put) }, done} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyBlock encodes the train that the reader has taken. The block moves the watermark as it did. It stores which rows were
// late, since that may have depended on rows that are gone.
func (w *rewriter) copyBlock(put func(part []byte)) error {
	r, was := w.reader, w.reader.last
	numbers, err := r.RowNumbers()
	if err != nil {
		return err
	}
	b := block{seq: was.seq, times: was.times, horizon: was.horizon, span: was.span}
	b.times.least, b.times.disorder = math.MaxInt64, 0
	for _, number := range numbers {
		b.remaining = b.remaining.extended(run{number - was.first, number - was.first + 1})
	}
	t := &train.Train{Len: r.out.Len, Diffs: r.out.Diffs, Columns: slices.Clone(r.out.Columns[:len(was.columns)])}
	for i := range t.Columns {
		if was.columns[i].size == 0 || slices.Contains(w.unwanted.Columns, i) {
			t.Columns[i] = nil
		}
	}
	b.encode(t, r.def.TimeColumns, put)
	w.rows += int64(t.Len)
	return nil
}
