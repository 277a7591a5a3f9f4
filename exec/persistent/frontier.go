package persistent

import (
	"aurora-sql/exec/stream"
)

// Frontier implements stream.Producer. A query with no input waiting is as far as its inputs are, without having had to run.
func (q *Query) Frontier(head int64, memo stream.Memo) (int64, error) {
	if len(q.Inputs()) < 2 || q.writer.complete.Load() >= head {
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
	complete := q.writer.complete.Load()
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
