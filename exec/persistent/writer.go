package persistent

import (
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// writer stores the result of a query in its stream. It belongs to whoever holds Query.running.
type writer struct {
	definition *catalog.Query
	pipeline   *pipeline.Pipeline
	output     *stream.Stream
	log        *commitlog.Writer

	marks       *train.Train // no rows, and the watermarks last stored
	timeColumns []int
	caughtUp    []bool // by column, whether the query's own watermark has reached the stored one
	tickedAt    int64  // the position of the last tick that it has stored

	complete atomic.Int64 // the position up to which all output is visible; other goroutines read it
}

// open readies the writer, from the watermarks that its stream has stored.
func (w *writer) open(relation *catalog.Relation, p *pipeline.Pipeline, output *stream.Stream) {
	w.definition, w.pipeline, w.output, w.marks = relation.Query, p, output, train.New(relation.StoredTypes())
	w.log, w.caughtUp = w.output.Stored().Writer(), make([]bool, len(w.marks.Columns))
	if relation.IsStream() {
		w.timeColumns = p.Graph().Output().Schema.TimeColumns()
	}
	for _, column := range w.timeColumns {
		w.marks.Columns[column].Watermark = w.output.Watermark(column)
	}
}

// deliver stores a train of the result, if it has rows or moves a watermark. A stored watermark goes back only if that of
// an input has been taken back.
func (w *writer) deliver(t *train.Train) error {
	changed := t.Len > 0
	for _, i := range w.timeColumns {
		mark, own := w.marks.Columns[i], t.Columns[i].Watermark
		// A query that replaces another may be behind it until this very train.
		if !w.pipeline.IsRewinding() && (own < mark.Watermark || w.definition.Generation > 0 && !w.caughtUp[i]) {
			t = fence.Raise(t, i, mark.Watermark)
		}
		if own > mark.Watermark || own < mark.Watermark && w.pipeline.IsRewinding() {
			mark.Watermark, changed = own, true
		}
		w.caughtUp[i] = own == mark.Watermark
	}
	if !changed {
		return nil
	}
	return w.write(t)
}

// tick stores a tick, which has to reach the derived stream's own _time even if no box passes it on. It is stored
// once for each commit, however many inputs bring it, or the ticks would double with each layer of views.
func (w *writer) tick() error {
	position := w.pipeline.Stamp().Position
	if w.tickedAt == position {
		return nil
	}
	w.tickedAt = position
	return w.write(w.marks)
}

func (w *writer) write(t *train.Train) error {
	stamp := w.pipeline.Sharing.OutputStamp()
	if first := w.definition.Position + 1; !w.output.Relation().IsStream() && stamp.Position < first {
		stamp = commitlog.Stamp{Position: first, Time: w.definition.Time} // a view has nothing from before its CREATE
	}
	return w.log.Write(stamp, t)
}

func (w *writer) storedWatermarks() ([]int, *train.Train) { return w.timeColumns, w.marks }

// publish makes visible the output of the positions that are done.
func (w *writer) publish() error {
	if err := w.log.Complete(w.pipeline.Progress.Done()); err != nil {
		return err
	}
	w.complete.Store(w.pipeline.Progress.Done())
	return nil
}

// stampReject depends on the log alone, so that a replay gives each reject the same time and serial again.
func (w *writer) stampReject() (int64, rejects.Serial) {
	late, failed := w.pipeline.Status.Rejected()
	serial := rejects.Serial{Relation: w.output.Relation().ID, Generation: w.definition.Generation, Number: late + failed}
	return max(w.pipeline.Stamp().Time, w.definition.Time), serial
}
