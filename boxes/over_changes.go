package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// overChanges is an Over that is kept current. When it settles it loads each stretch that a change can
// have affected as a part of a partition, computes it as the other paces do, and sends what differs.
//
// The outbox of the embedded over only collects results. A member's shown is one more than the
// reference of the results with which it was sent, or shownAsFailed.
type overChanges struct {
	*over
	lineup  *lineup
	reach   overReach
	changes changeSender
	results *rowstore.Store
	calls   []int // their columns in the output

	failed     failureMap  // by node
	peers      []peerGroup // by node
	milestones milestones

	stretch  overPartition
	loaded   []rowstore.Node // for each of its rows
	computed []rowstore.Node // for each row of results that is yet to be compared
	spans    []span
	differ   []int32
	refs     []rowstore.Ref
	replaced []rowstore.Ref
}

// shownAsFailed marks a member that has been rejected.
const shownAsFailed = -1

// peerGroup is where a row stood when it was last computed.
type peerGroup struct{ number, start int32 }

func newOverChanges(o *over, node *graph.Box, spec *graph.Over) *overChanges {
	width := len(node.Input(0).Columns)
	b := &overChanges{
		over: o, lineup: newLineup(node, spec.Partition, spec.Order), reach: reachOf(o),
		results: rowstore.New(node.Schema.Columns[width:]), calls: lists.UpTo[int](len(node.Schema.Columns))[width:],
		milestones: milestones{frames: o.frames},
	}
	o.store = b.lineup.store
	b.changes = changeSender{outbox: newOutbox(node.Schema, o.out.Outlet), store: o.store}
	return b
}

func (b *overChanges) Push(_ int, t *train.Train) error {
	l := b.lineup
	rows := l.allOf(t)
	for _, key := range l.apply(t, rows, l.keysOf(t, rows, l.hash(t, rows))) {
		b.milestones.dropPast(key, 0)
	}
	return nil
}

func (b *overChanges) Settle() error {
	l := b.lineup
	for _, n := range l.departed {
		if err := b.hide(n); err != nil {
			return err
		}
	}
	b.peers = lists.Extend(b.peers, l.Span())
	for key, touched := range l.changed() {
		b.spans = b.reach.affected(b.spans[:0], l, &l.lines[key].Sequence, touched)
		for _, rows := range b.spans {
			if err := b.recompute(key, rows); err != nil {
				return err
			}
		}
	}
	if err := b.sendDifferences(); err != nil {
		return err
	}
	if err := b.changes.flush(); err != nil {
		return err
	}
	l.settled()
	return nil
}

func (b *overChanges) End(int) error { return b.Settle() }

func (b *overChanges) recompute(key int32, rows span) error {
	p := &b.stretch
	needed := b.reach.needed(b.lineup, &b.lineup.lines[key].Sequence, rows)
	b.open(p)
	if b.reach.onward {
		b.milestones.dropPast(key, needed.start)
		needed.start = min(needed.start, b.milestones.resume(key, p, needed.start))
	}
	b.load(key, needed, rows.start)
	for p.sent < int64(rows.end) {
		n := b.loaded[p.sent-p.offset]
		b.computeNext(p)
		b.peers[n], b.computed = peerGroup{int32(p.group), int32(p.groupStart)}, append(b.computed, n)
		if !b.reach.whole {
			b.milestones.pass(key, p)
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

// load fills the stretch with some rows of a partition, as if all those before a position had been sent.
func (b *overChanges) load(key int32, rows span, next int32) {
	l, p, s := b.lineup, &b.stretch, &b.lineup.lines[key].Sequence
	p.offset, p.dropped, p.sent = int64(rows.start), int64(rows.start), int64(next)
	for i := range p.frames {
		p.frames[i].start, p.frames[i].end = p.offset, p.offset
	}
	for _, position := range b.needs.pinned {
		if position < p.offset {
			p.pinned = append(p.pinned, pinnedRow{position, l.members[l.At(s, int32(position))].ref})
		}
	}
	b.loaded = b.loaded[:0]
	for n := l.At(s, rows.start); p.len() < int64(rows.end); n = l.Step(n, rowstore.Forward) {
		b.extend(p, l.members[n].ref)
		if b.loaded = append(b.loaded, n); len(b.loaded) == 1 && rows.start > 0 {
			p.last().group = int64(b.peers[n].number)
		}
	}
	if next > 0 {
		p.group, p.groupStart = p.at(p.sent-1).group, int64(b.peers[b.loaded[next-1-rows.start]].start)
	}
}

// sendDifferences compares the results computed so far with those that were sent.
func (b *overChanges) sendDifferences() error {
	if err := b.rejectFailures(); err != nil {
		return err
	}
	b.differ = b.differ[:0]
	for row, n := range b.computed {
		if b.out.failed.Has(row) || b.isShown(n, row) {
			continue
		}
		if err := b.hide(n); err != nil {
			return err
		}
		b.differ = append(b.differ, int32(row))
	}
	b.results.Free(b.replaced)
	b.refs = b.results.Add(b.refs[:0], b.out.rows, b.calls, b.differ)
	for i, row := range b.differ {
		b.lineup.members[b.computed[row]].shown = b.refs[i] + 1
		if err := b.send(b.computed[row], added); err != nil {
			return err
		}
	}
	b.out.rows.Reset()
	b.computed, b.sending, b.replaced, b.out.failed, b.text = b.computed[:0], b.sending[:0], b.replaced[:0], b.out.failed[:0], 0
	return b.out.Poll()
}

// isShown reports whether a node was last sent with the results in a row of the outbox.
func (b *overChanges) isShown(n rowstore.Node, row int) bool {
	shown := b.lineup.members[n].shown
	if shown == 0 || shown == shownAsFailed {
		return false
	}
	t, i := b.results.At(shown - 1)
	return slices.EqualFunc(t.Columns, b.out.rows.Columns[b.calls[0]:], func(old, result *train.Vector) bool {
		return rowstore.Identical(old, i, result, row)
	})
}

// rejectFailures marks the rows of the outbox that failed, and reports each in place of what it showed before.
func (b *overChanges) rejectFailures() error {
	for _, failure := range b.failures {
		if b.out.failed.Has(failure.Row) {
			continue
		}
		b.out.failed.Add(failure.Row)
		n := b.computed[failure.Row]
		if err := b.hide(n); err != nil {
			return err
		}
		m := &b.lineup.members[n]
		m.shown = shownAsFailed
		if err := b.failed.reject(b.out.Outlet, n, b.store, m.ref, failure.Err); err != nil {
			return err
		}
	}
	b.failures = b.failures[:0]
	return nil
}

// hide takes back a node's row or its failure, if either is shown.
func (b *overChanges) hide(n rowstore.Node) error {
	m := &b.lineup.members[n]
	switch m.shown {
	case 0:
		return nil
	case shownAsFailed:
		m.shown = 0
		return b.failed.retract(b.out.Outlet, n, b.store, m.ref)
	}
	err := b.send(n, takenBack)
	b.replaced, m.shown = append(b.replaced, m.shown-1), 0
	return err
}

func (b *overChanges) send(n rowstore.Node, diff int8) error {
	m := &b.lineup.members[n]
	t, row := b.results.At(m.shown - 1)
	for i, column := range b.calls {
		b.changes.rows.Columns[column].AppendRow(t.Columns[i], row)
	}
	b.changes.text += b.results.Width(m.shown - 1)
	return b.changes.put(m.ref, diff, 1)
}

func (b *overChanges) Archive(a *state.Archive) {
	RequireSettled(a, len(b.lineup.touched) == 0)
	results := b.results.Archive(a)
	ids := b.lineup.archive(a, func(n rowstore.Node) {
		m := &b.lineup.members[n]
		ref := max(m.shown-1, rowstore.None)
		a.ID(results, &ref)
		m.shown, b.peers = ref+1, lists.Extend(b.peers, int(n)+1)
		state.Int(a, &b.peers[n].number, &b.peers[n].start)
		if b.failed.archive(a, n) {
			m.shown = shownAsFailed
		}
	})
	b.milestones.archive(a, ids, b.archiveFrames(a))
}

func (b *overChanges) StateBytes() int {
	return b.lineup.bytes() + b.results.Bytes() + b.frameBytes() + b.milestones.bytes() + b.stretch.bytes() + b.failed.bytes() +
		lists.Footprint(b.peers) + lists.Footprint(b.loaded) + lists.Footprint(b.replaced) + lists.Footprint(b.spans)
}
