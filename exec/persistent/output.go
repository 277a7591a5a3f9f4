package persistent

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// openOutput readies the query to write, from the watermarks that its stream has stored.
func (q *Query) openOutput(relation *catalog.Relation) {
	q.writer, q.caughtUp = q.output.Stored().Writer(), make([]bool, len(q.marks.Columns))
	if relation.IsStream() {
		q.timeColumns = q.Graph().Output().Schema.TimeColumns()
	}
	for _, column := range q.timeColumns {
		q.marks.Columns[column].Watermark = q.output.Watermark(column)
	}
}

// deliver stores a train of the result, if it has rows or moves a watermark. A stored watermark goes back only if an input's has.
func (q *Query) deliver(t *train.Train) error {
	changed := t.Len > 0
	for _, i := range q.timeColumns {
		mark, own := q.marks.Columns[i], t.Columns[i].Watermark
		// A query that replaces another may be behind it until this very train.
		if !q.pipeline.TakesBack() && (own < mark.Watermark || q.definition.Generation > 0 && !q.caughtUp[i]) {
			t = fence.Raise(t, i, mark.Watermark)
		}
		if own > mark.Watermark || own < mark.Watermark && q.pipeline.TakesBack() {
			mark.Watermark, changed = own, true
		}
		q.caughtUp[i] = own == mark.Watermark
	}
	if !changed {
		return nil
	}
	return q.write(t)
}

func (q *Query) write(t *train.Train) error {
	stamp := q.pipeline.Sharing.OutputStamp()
	if first := q.definition.Position + 1; !q.output.Relation().IsStream() && stamp.Position < first {
		stamp = commitlog.Stamp{Position: first, Time: q.definition.Time} // a view has nothing from before its CREATE
	}
	return q.writer.Write(stamp, t)
}

func (q *Query) storedWatermarks() ([]int, *train.Train) { return q.timeColumns, q.marks }

// publish makes visible the output of the positions that are done.
func (q *Query) publish() error {
	if err := q.writer.Complete(q.pipeline.Progress.Done()); err != nil {
		return err
	}
	q.complete.Store(q.pipeline.Progress.Done())
	return nil
}

// Frontier implements stream.Producer. A query with no input waiting is as far as its inputs are, without having had to run.
func (q *Query) Frontier(head int64, memo stream.Memo) (int64, error) {
	if len(q.Inputs()) < 2 || q.complete.Load() >= head {
		return q.frontier(head, memo)
	}
	// Paths divide here, and may meet again upstream.
	if memo == nil {
		return q.frontier(head, stream.Memo{})
	}
	key := stream.MemoKey{Producer: q, Head: head}
	if position, ok := memo[key]; ok {
		return position, nil
	}
	position, err := q.frontier(head, memo)
	memo[key] = position // an error ends the whole search
	return position, err
}

func (q *Query) frontier(head int64, memo stream.Memo) (int64, error) {
	complete := q.complete.Load()
	if complete >= head {
		return head, nil
	}
	if Of(q.output) != q { // it has just been replaced
		return complete, nil
	}
	if err := q.health(); err != nil {
		return 0, err
	}
	if complete == 0 {
		_, err := q.Inputs().Frontier(head, memo)
		return 0, err
	}
	inputs, err := q.Live().Frontier(min(head, q.ceiling.Load()), memo)
	if err == nil {
		complete = q.pipeline.Status.ClearUpTo(complete, inputs)
	}
	if complete < head {
		q.pipeline.Sharing.Demand(head) // whoever asks may wait to be told of its progress
	}
	return complete, err
}

// stampReject depends on the log alone, so that a replay gives each reject the same time and serial again.
func (q *Query) stampReject() (int64, rejects.Serial) {
	late, failed := q.pipeline.Status.Rejected()
	serial := rejects.Serial{Relation: q.output.Relation().ID, Generation: q.definition.Generation, Number: late + failed}
	return max(q.pipeline.Stamp().Time, q.definition.Time), serial
}
