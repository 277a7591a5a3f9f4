package commitlog

import (
	"slices"

	"aurora-sql/internal/value/train"
)

// Writer appends a persistent query's output to a derived stream, under the stamps of the commits that caused it. Once
// it has failed it keeps failing; a new Writer resumes after the stream's Last.
type Writer struct {
	stream *Stream
	stored int64 // the last complete position when the writer was made
	err    error

	buffer        *buffer  // entries that are not yet written, or nil
	firstPosition int64    // the position of the first buffered entry
	midPosition   bool     // that entry continues a position that is partly written
	tip           *point   // the point after the last buffered entry
	ends          []*point // the point after each earlier position that is not yet complete
	entry         entry
}

// Writer returns a writer for a derived stream. It discards whatever the previous writer had not completed, and that
// writer must not be used again.
func (s *Stream) Writer() *Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.visible.Load()
	if s.def.Load().Derived {
		s.discardInvisible()
	}
	return &Writer{stream: s, stored: end.Last.Position, tip: end}
}

// Write adds a train, with its diffs and its time columns' watermarks and arrivals. Positions must not decrease. Those
// that were already stored when the writer was made are skipped, so that a query can replay its input from an earlier
// checkpoint.
func (w *Writer) Write(stamp Stamp, t *train.Train) error {
	if w.err == nil && stamp.Position > w.stored {
		w.err = w.write(stamp, t)
	}
	return w.err
}

func (w *Writer) write(stamp Stamp, t *train.Train) error {
	def := w.stream.def.Load()
	if err := def.checkTrain(t, true); err != nil {
		return err
	}
	continues := stamp.Position == w.tip.Last.Position
	if stamp.Position < w.tip.Last.Position || stamp.Position <= w.stream.Last().Position {
		return errOutOfOrder
	}
	if !continues {
		w.ends = append(w.ends, w.tip)
	}
	// A new segment can start only with a write that begins a position, so a buffer that began in the middle of one
	// ends with it.
	if w.buffer != nil && (len(w.buffer.data) >= min(w.stream.log.limits.write, int(w.stream.segmentLimit())) || w.midPosition && !continues) {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if w.buffer == nil {
		w.buffer, w.firstPosition, w.midPosition = newBuffer(), stamp.Position, continues
	}

	body := newBuffer()
	defer body.release()
	b := block{seq: stamp.Seq, times: noTimes, horizon: noHorizon}
	body.data = b.appendTo(body.data, t, def.TimeColumns)
	e := &w.entry
	*e = entry{stamp: stamp, rows: int64(t.Len), size: int64(len(body.data)), greatest: w.tip.Greatest, watermarks: e.watermarks[:0]}
	for _, column := range def.TimeColumns {
		_, greatest, _ := measure(t.Columns[column], noHorizon)
		e.greatest, e.watermarks = max(e.greatest, greatest), append(e.watermarks, t.Columns[column].Watermark)
	}
	e.before, e.ceiling = e.greatest, noCeiling // unused in a derived stream; these values encode shortest
	start := len(w.buffer.data)
	w.buffer.data = append(e.appendTo(w.buffer.data), body.data...)
	w.tip = w.tip.after(e, len(w.buffer.data)-start)
	return nil
}

func (w *Writer) flush() error {
	s := w.stream
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.log.reserve.noteFull(s.write(w.buffer.data, w.firstPosition))
	if isFull(err) { // noteFull has released some of the reserve
		err = s.write(w.buffer.data, w.firstPosition)
	}
	if err != nil {
		return err
	}
	s.advance(w.tip)
	w.buffer.release()
	w.buffer = nil
	return nil
}

// Complete makes all positions up to the given one visible. No more may be written to them.
func (w *Writer) Complete(position int64) error {
	if w.err == nil && w.buffer != nil {
		w.err = w.flush()
	}
	if w.err != nil {
		return w.err
	}
	end, done := w.tip, len(w.ends)
	for end.Last.Position > position && done > 0 {
		done--
		end = w.ends[done]
	}
	w.ends = slices.Delete(w.ends, 0, done)
	if end.Last.Position <= position && end.Offset > w.stream.visible.Load().Offset {
		w.stream.visible.Store(end)
		w.stream.wake()
	}
	return nil
}
