// Package over has the operators of window functions: calls with an OVER clause.
//
// One evaluator computes the calls for the rows of a partition in order. Three operators drive it, and differ in
// when a row's result is known:
//
//	byPartition  when its partition is complete: at the end of the input, or when a watermark passes it
//	byOrder      when the watermark has passed all the rows that it can see, in a partition ordered by time
//	incremental  never for certain, so results are sent at each commit and revised
package over

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/internal/reorder"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// evaluator computes the calls of an Over. Its operator adds rows to a partition in order. The evaluator then
// computes them in that order, and keeps only those that later rows can see.
type evaluator struct {
	out   *emit.Results
	input *reorder.Buffer
	store *rowstore.Store
	order []graph.SortKey

	functions []function
	frames    []*windowFrame
	needs     requirements

	// Computed rows have only their calls' columns in the buffer. The input columns are copied when the rows are
	// sent.
	sending  []rowstore.Ref
	text     int // bytes in their strings
	failures []eval.RowError
	toFree   []rowstore.Ref // rows that no call can see any more, to be freed once sending has been copied
}

// New makes the operator for an Over box.
func New(node *graph.Box, spec *graph.Over, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	input := node.Input(0)
	o := &evaluator{out: emit.NewResults(node.Schema, out), order: spec.Order}
	if err := o.compile(input, spec, env); err != nil {
		return nil, err
	}
	if spec.Pace == graph.ByOrder && input.Endless {
		return newByOrder(o, input, spec), nil
	}
	if spec.Pace == graph.AtEnd && input.Endless {
		return newIncremental(o, node, spec), nil
	}
	return newByPartition(o, input, spec), nil
}

func (o *evaluator) tied(order []graph.SortKey, a, b rowstore.Ref) bool {
	t, i := o.store.At(a)
	u, j := o.store.At(b)
	return keys.Compare(order, t, i, u, j) == 0
}

// sendRest sends the remaining rows of a partition that is complete, and closes it.
func (o *evaluator) sendRest(p *partition) error {
	for p.sent < p.len() {
		if err := o.sendNext(p); err != nil {
			return err
		}
	}
	o.close(p)
	return nil
}

func (o *evaluator) isFull() bool {
	return len(o.sending) >= train.TargetRows || o.text >= train.TargetBytes
}

// sendNext sends a partition's next row, which must be final.
func (o *evaluator) sendNext(p *partition) error {
	if o.isFull() {
		if err := o.flush(); err != nil {
			return err
		}
	}
	o.computeNext(p)
	return nil
}

// computeNext appends the results for a partition's next row to the buffer.
func (o *evaluator) computeNext(p *partition) {
	row := p.at(p.sent)
	if row.group != p.group {
		p.group, p.groupStart = row.group, p.sent
	}
	for i, frame := range o.frames {
		frame.move(o.store, p, &p.frames[i])
		if err := frame.aggregate(o.store, p, &p.frames[i]); err != nil {
			o.failures = append(o.failures, eval.RowError{Row: len(o.sending), Err: err})
		}
	}
	for i := range o.functions {
		o.functions[i].compute(o.store, p)
	}
	o.sending, o.text = append(o.sending, row.ref), o.text+o.store.Width(row.ref)
	for _, column := range o.needs.textResults {
		o.text += len(column.Text(column.Len() - 1))
	}
	p.sent++
}

// flush sends the rows computed so far, under the old watermarks.
func (o *evaluator) flush() error {
	if err := o.completeRows(); err != nil {
		return err
	}
	return o.out.Flush()
}

// finish sends the rows computed so far, with new watermarks.
func (o *evaluator) finish() error {
	if err := o.completeRows(); err != nil {
		return err
	}
	return o.out.Finish(o.input.OutputWatermark)
}

// completeRows puts the input columns beside the calls' results, and leaves out the rows that failed.
func (o *evaluator) completeRows() error {
	o.store.Gather(o.out.Rows, o.sending)
	o.store.MarkSent(o.sending)
	o.store.Free(o.toFree)
	o.sending, o.toFree, o.text = o.sending[:0], o.toFree[:0], 0
	if err := o.out.LeaveOut(o.failures); err != nil {
		return err
	}
	o.failures = o.failures[:0]
	return o.out.Poll()
}

// archiveFrames archives the aggregates of each frame, and returns their slots: nil for a frame that has none.
func (o *evaluator) archiveFrames(a *state.Archive) []*state.IDs {
	slots := make([]*state.IDs, len(o.frames))
	for i, frame := range o.frames {
		if frame.set != nil {
			slots[i] = frame.set.Archive(a)
		}
	}
	return slots
}

func (o *evaluator) bytes() int { return o.input.Bytes() + o.frameBytes() + lists.Footprint(o.toFree) }

func (o *evaluator) frameBytes() (size int) {
	for _, frame := range o.frames {
		size += frame.bytes()
	}
	return size
}
