package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// over computes window functions. Rows leave a backlog in order and join their partitions, each of
// which sends its rows in order and keeps only those that later rows can see.
//
// This type has what all paces share. On its own it takes whole partitions, one after another;
// overByOrder keeps many open at once, and overChanges revises what it has sent.
type over struct {
	out     *resultSender
	backlog *backlog
	store   *rowstore.Store
	order   []graph.SortKey

	functions []overFunction
	frames    []*overFrame
	needs     overNeeds

	// The rows in the outbox have their calls' columns. They get the input's when they are sent.
	sending  []rowstore.Ref
	text     int // bytes in their strings
	failures []eval.RowError
	unseen   []rowstore.Ref // rows to free after that
}

// overByPartition is an Over whose partitions are released whole: at the end, or by a watermark.
type overByPartition struct {
	*over
	partitioning []graph.SortKey
	current      overPartition
}

func newOver(node *graph.Box, spec *graph.Over, out Outlet, env *eval.Env) (Box, error) {
	input := node.Input(0)
	o := &over{out: newResultSender(node.Schema, out), order: spec.Order}
	if err := o.compile(input, spec, env); err != nil {
		return nil, err
	}
	if spec.Pace == graph.ByOrder && input.Endless {
		return newOverByOrder(o, input, spec), nil
	}
	if spec.Pace == graph.AtEnd && input.Endless {
		return newOverChanges(o, node, spec), nil
	}
	b := &overByPartition{over: o, partitioning: ascending(spec.Partition)}
	o.backlog = newBacklog(input, slices.Concat(b.partitioning, spec.Order), spec.Pace == graph.ByPartition, out)
	o.backlog.waitsForTies, o.store = true, o.backlog.store
	return b, nil
}

func (b *overByPartition) Push(_ int, t *train.Train) error {
	b.backlog.add(t)
	refs, err := b.backlog.release()
	if err != nil {
		return err
	}
	if err := b.sendPartitions(refs); err != nil {
		return err
	}
	return b.finish()
}

func (b *overByPartition) End(int) error {
	refs, err := b.backlog.releaseAll()
	if err != nil {
		return err
	}
	if err := b.sendPartitions(refs); err != nil {
		return err
	}
	b.current = overPartition{}
	return b.flush()
}

// sendPartitions takes rows that are sorted by partition.
func (b *overByPartition) sendPartitions(refs []rowstore.Ref) error {
	p := &b.current
	for len(refs) > 0 {
		n := 1
		for n < len(refs) && b.tied(b.partitioning, refs[0], refs[n]) {
			n++
		}
		b.open(p)
		for _, ref := range refs[:n] {
			b.extend(p, ref)
		}
		if err := b.sendRest(p); err != nil {
			return err
		}
		refs = refs[n:]
	}
	return nil
}

func (b *overByPartition) Awaited(int) (watermark int64, waiting bool) { return b.backlog.awaited() }

func (b *overByPartition) Archive(a *state.Archive) {
	b.out.archive(a)
	b.backlog.archive(a)
}

func (b *overByPartition) StateBytes() int { return b.bytes() + b.current.bytes() }

func (o *over) tied(order []graph.SortKey, a, b rowstore.Ref) bool {
	t, i := o.store.At(a)
	u, j := o.store.At(b)
	return keys.Compare(order, t, i, u, j) == 0
}

// sendRest sends the remaining rows of a partition that is complete, and closes it.
func (o *over) sendRest(p *overPartition) error {
	for p.sent < p.len() {
		if err := o.sendNext(p); err != nil {
			return err
		}
	}
	o.close(p)
	return nil
}

func (o *over) isFull() bool {
	return len(o.sending) >= train.TargetRows || o.text >= train.TargetBytes
}

// sendNext sends a partition's next row, which must be final.
func (o *over) sendNext(p *overPartition) error {
	if o.isFull() {
		if err := o.flush(); err != nil {
			return err
		}
	}
	o.computeNext(p)
	return nil
}

// computeNext puts the results for a partition's next row in the outbox.
func (o *over) computeNext(p *overPartition) {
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
func (o *over) flush() error {
	if err := o.completeRows(); err != nil {
		return err
	}
	return o.out.flush()
}

// finish sends the rows computed so far, with new watermarks.
func (o *over) finish() error {
	if err := o.completeRows(); err != nil {
		return err
	}
	return o.out.finish(o.backlog.watermark)
}

// completeRows puts the input columns beside the calls' results, and leaves out the rows that failed.
func (o *over) completeRows() error {
	o.store.Gather(o.out.rows, o.sending)
	o.store.MarkSent(o.sending)
	o.store.Free(o.unseen)
	o.sending, o.unseen, o.text = o.sending[:0], o.unseen[:0], 0
	if err := o.reportFailures(); err != nil {
		return err
	}
	if len(o.out.failed) > 0 {
		o.out.dropFailed(0)
	}
	return o.out.Poll()
}

// reportFailures marks the rows of the outbox that failed.
func (o *over) reportFailures() error {
	for _, failure := range o.failures {
		if err := o.out.reject(failure.Row, failure.Err); err != nil {
			return err
		}
	}
	o.failures = o.failures[:0]
	return nil
}

// archiveFrames gives the slots of each frame: nil if it has no aggregates.
func (o *over) archiveFrames(a *state.Archive) []*state.IDs {
	slots := make([]*state.IDs, len(o.frames))
	for i, frame := range o.frames {
		if frame.set != nil {
			slots[i] = frame.set.Archive(a)
		}
	}
	return slots
}

func (o *over) bytes() int { return o.backlog.bytes() + o.frameBytes() + lists.Footprint(o.unseen) }

func (o *over) frameBytes() (size int) {
	for _, frame := range o.frames {
		size += frame.bytes()
	}
	return size
}
