package over

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/internal/ordered"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// incremental is an Over that keeps its results current. When it settles, it loads each segment of a partition that
// a change can have affected, evaluates it as the other operators do, and sends the rows whose results differ.
//
// The evaluator's buffer only collects results, and is never sent. The mark of a node is one more than the
// reference of the results with which it was sent, or sentAsFailure.
type incremental struct {
	*evaluator
	partitions *ordered.Partitions
	influence  influence
	changes    emit.Changes
	results    *rowstore.Store
	calls      []int // their columns in the output

	failed   emit.Failures // by node
	peers    []peerGroup   // by node
	prefixes prefixAggregates

	segment      partition
	loaded       []rowstore.Node // the node of each row of the segment
	computed     []rowstore.Node // the node of each row of results that is yet to be compared
	spans        []ordered.Span
	rows, differ []int32
	failedRows   train.Bitmap // by row of results
	refs         []rowstore.Ref
	replaced     []rowstore.Ref
}

// sentAsFailure is the mark of a node whose row has been rejected.
const sentAsFailure = -1

// peerGroup is the number and the first position of a row's peer group, as of when the row was last computed.
type peerGroup struct{ number, start int32 }

func newIncremental(o *evaluator, node *graph.Box, spec *graph.Over) *incremental {
	width := len(node.Input(0).Columns)
	b := &incremental{
		evaluator: o, partitions: ordered.New(node, spec.Partition, spec.Order), influence: influenceOf(o),
		results: rowstore.New(node.Schema.Columns[width:]), calls: lists.UpTo[int](len(node.Schema.Columns))[width:],
		prefixes: prefixAggregates{frames: o.frames},
	}
	o.store = b.partitions.Store()
	b.changes = emit.NewChanges(node.Schema, o.out.Outlet, o.store)
	return b
}

func (b *incremental) Push(_ int, t *train.Train) error {
	b.rows = lists.AppendUpTo(b.rows[:0], t.Len)
	for _, key := range b.partitions.Apply(t, b.rows, b.partitions.KeysOf(t, b.rows)) {
		b.prefixes.dropPast(key, 0)
	}
	return nil
}

func (b *incremental) Settle() error {
	for _, n := range b.partitions.Removed() {
		if err := b.retract(n); err != nil {
			return err
		}
	}
	b.peers = lists.Extend(b.peers, b.partitions.NodeSpan())
	for key, touched := range b.partitions.Changed() {
		b.spans = b.influence.affected(b.spans[:0], b.partitions, key, touched)
		for _, rows := range b.spans {
			if err := b.recompute(key, rows); err != nil {
				return err
			}
		}
	}
	if err := b.sendDifferences(); err != nil {
		return err
	}
	if err := b.changes.Flush(); err != nil {
		return err
	}
	b.partitions.Settled()
	return nil
}

func (b *incremental) End(int) error { return b.Settle() }

func (b *incremental) recompute(key int32, rows ordered.Span) error {
	p := &b.segment
	needed := b.influence.needed(b.partitions, key, rows)
	b.open(p)
	if b.influence.onward {
		b.prefixes.dropPast(key, needed.Start)
		needed.Start = min(needed.Start, b.prefixes.resume(key, p, needed.Start))
	}
	b.load(key, needed, rows.Start)
	for p.sent < int64(rows.End) {
		n := b.loaded[p.sent-p.offset]
		b.computeNext(p)
		b.peers[n], b.computed = peerGroup{int32(p.group), int32(p.groupStart)}, append(b.computed, n)
		if !b.influence.whole {
			b.prefixes.record(key, p)
		}
		if !b.isFull() {
			continue
		}
		if err := b.sendDifferences(); err != nil {
			return err
		}
	}
	b.closeFrames(p)
	return nil
}

// load fills the segment with some rows of a partition, as if all those before position next had been sent.
func (b *incremental) load(key int32, rows ordered.Span, next int32) {
	all, p := b.partitions, &b.segment
	p.offset, p.dropped, p.sent = int64(rows.Start), int64(rows.Start), int64(next)
	for i := range p.frames {
		p.frames[i].start, p.frames[i].end = p.offset, p.offset
	}
	for _, position := range b.needs.pinned {
		if position < p.offset {
			p.pinned = append(p.pinned, pinnedRow{position, all.Ref(all.At(key, int32(position)))})
		}
	}
	b.loaded = b.loaded[:0]
	for n := all.At(key, rows.Start); p.len() < int64(rows.End); n = all.Step(n, rowstore.Forward) {
		b.extend(p, all.Ref(n))
		if b.loaded = append(b.loaded, n); len(b.loaded) == 1 && rows.Start > 0 {
			p.last().group = int64(b.peers[n].number)
		}
	}
	if next > 0 {
		p.group, p.groupStart = p.at(p.sent-1).group, int64(b.peers[b.loaded[next-1-rows.Start]].start)
	}
}

// sendDifferences compares the results computed so far with those that were sent, and replaces the rows that
// differ.
func (b *incremental) sendDifferences() error {
	if err := b.rejectFailures(); err != nil {
		return err
	}
	b.differ = b.differ[:0]
	for row, n := range b.computed {
		if b.failedRows.Has(row) || b.wasSent(n, row) {
			continue
		}
		if err := b.retract(n); err != nil {
			return err
		}
		b.differ = append(b.differ, int32(row))
	}
	b.results.Free(b.replaced)
	b.refs = b.results.Add(b.refs[:0], b.out.Rows, b.calls, b.differ)
	for i, row := range b.differ {
		b.partitions.SetMark(b.computed[row], b.refs[i]+1)
		if err := b.send(b.computed[row], b.refs[i], train.Insertion); err != nil {
			return err
		}
	}
	b.out.Rows.Reset()
	b.computed, b.sending, b.replaced, b.failedRows, b.text = b.computed[:0], b.sending[:0], b.replaced[:0], b.failedRows[:0], 0
	return b.out.Poll()
}

// wasSent reports whether a node was last sent with the results in a row of the evaluator's buffer.
func (b *incremental) wasSent(n rowstore.Node, row int) bool {
	mark := b.partitions.Mark(n)
	if mark == 0 || mark == sentAsFailure {
		return false
	}
	t, i := b.results.At(mark - 1)
	return slices.EqualFunc(t.Columns, b.out.Rows.Columns[b.calls[0]:], func(old, result *train.Vector) bool {
		return rowstore.Identical(old, i, result, row)
	})
}

// rejectFailures notes which of the computed rows failed. It retracts what was sent for each, and reports the
// failure.
func (b *incremental) rejectFailures() error {
	for _, failure := range b.failures {
		if b.failedRows.Has(failure.Row) {
			continue
		}
		b.failedRows.Add(failure.Row)
		n := b.computed[failure.Row]
		if err := b.retract(n); err != nil {
			return err
		}
		b.partitions.SetMark(n, sentAsFailure)
		if err := b.failed.Reject(b.out.Outlet, n, b.store, b.partitions.Ref(n), failure.Err); err != nil {
			return err
		}
	}
	b.failures = b.failures[:0]
	return nil
}

// retract retracts a node's row or its failure, if either is in the output.
func (b *incremental) retract(n rowstore.Node) (err error) {
	switch mark := b.partitions.Mark(n); mark {
	case 0:
	case sentAsFailure:
		err = b.failed.Retract(b.out.Outlet, n, b.store, b.partitions.Ref(n))
	default:
		b.replaced = append(b.replaced, mark-1)
		err = b.send(n, mark-1, train.Retraction)
	}
	b.partitions.SetMark(n, 0)
	return err
}

// send sends a node's row, followed by some stored results.
func (b *incremental) send(n rowstore.Node, results rowstore.Ref, diff int8) error {
	t, row := b.results.At(results)
	for i, column := range b.calls {
		b.changes.Rows.Columns[column].AppendRow(t.Columns[i], row)
	}
	b.changes.CountText(b.results.Width(results))
	return b.changes.Put(b.partitions.Ref(n), diff, 1)
}

func (b *incremental) Archive(a *state.Archive) {
	operator.RequireSettled(a, !b.partitions.HasChanged())
	results := b.results.Archive(a)
	ids := b.partitions.Archive(a, func(n rowstore.Node) {
		ref := max(b.partitions.Mark(n)-1, rowstore.None)
		a.ID(results, &ref)
		b.partitions.SetMark(n, ref+1)
		b.peers = lists.Extend(b.peers, int(n)+1)
		state.Int(a, &b.peers[n].number, &b.peers[n].start)
		if b.failed.Archive(a, n) {
			b.partitions.SetMark(n, sentAsFailure)
		}
	})
	b.prefixes.archive(a, ids, b.archiveFrames(a))
}

func (b *incremental) StateBytes() int {
	return b.partitions.Bytes() + b.results.Bytes() + b.frameBytes() + b.prefixes.bytes() + b.segment.bytes() + b.failed.Bytes() +
		lists.Footprint(b.peers) + lists.Footprint(b.loaded) + lists.Footprint(b.replaced) + lists.Footprint(b.spans)
}
