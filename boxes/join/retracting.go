package join

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// retractingJoin is a join without a time bound whose output retracts, or a lookup in an input that retracts.
//
// Each change is paired at once with the rows that the other side holds. NULL-padded rows of an outer side wait for
// the end of the commit, so a row whose match is merely replaced is never padded.
type retractingJoin struct {
	*hashJoin
	held   [2]retractingSide
	pushed []rowstore.Ref // by row of the pushed train: where it is held, or rowstore.None
	unused []rowstore.Ref
	padded [2][]rowstore.Ref // scratch: the padded rows to retract, and those to insert
}

// retractingSide is the distinct rows that one side holds, in a list for each key.
type retractingSide struct {
	rows    *rowstore.Multiset
	lists   []rowList // by key
	entries []joinEntry
	// dirty has the rows that may have gained their first match or lost their last, if the side is outer.
	dirty   []rowstore.Ref
	isDirty train.Bitmap
}

type rowList struct{ first, last rowstore.Ref }

var emptyList = rowList{rowstore.None, rowstore.None}

type joinEntry struct {
	listed     bool
	key        int32
	prev, next rowstore.Ref
	// If the side is outer, these count the rows now in the output that come from any copy of this row.
	pairs, padded int64
}

func newRetractingJoin(j *hashJoin, node *graph.Box, spec *graph.Join) *retractingJoin {
	c := &retractingJoin{hashJoin: j}
	for port, side := range j.sides {
		for _, key := range side.keys {
			side.hold(key)
		}
		c.held[port].rows = rowstore.NewMultisetOf(node.Input(port).Columns, side.held)
		side.store = c.held[port].rows.Store()
	}
	// A lookup's left rows see the right side as it stands, as if it had ended, so they are never held.
	j.sides[graph.Right].ended, j.paired = spec.Lookup, c.countPairs
	return c
}

func (c *retractingJoin) Push(port int, t *train.Train) error {
	c.classify(port, t)
	refs := c.holdChanges()
	if err := c.matchChanges(); err != nil {
		return err
	}
	c.release(port, refs)
	for i, column := range t.Columns {
		c.sides[port].watermarks[i] = column.Watermark
	}
	return c.out.Finish(c.watermark)
}

// holdChanges applies the pushed train to its own side. It returns the rows that changed, valid until the next
// call.
func (c *retractingJoin) holdChanges() []rowstore.Ref {
	p := &c.probe
	own := &c.held[p.port]
	c.pushed = c.pushed[:0]
	for range p.in.Len {
		c.pushed = append(c.pushed, rowstore.None)
	}
	refs := own.rows.Find(p.in, p.retained)
	own.entries = lists.Extend(own.entries, own.rows.Span())
	for i, ref := range refs {
		row := p.retained[i]
		c.pushed[row] = ref
		own.rows.Change(ref, int64(p.in.Diff(int(row))))
		if !own.entries[ref].listed {
			own.link(p.keys[row], ref)
		}
		if c.sides[p.port].outer {
			own.markDirty(ref)
		}
	}
	return refs
}

// matchChanges sends each pushed row with its matches. An outer row that is not held is sent padded if it has none.
func (c *retractingJoin) matchChanges() error {
	p := &c.probe
	side, other, store := c.sides[p.port], &c.held[1-p.port], c.sides[1-p.port].store
	p.widths = rowstore.Widths(p.widths[:0], p.in, side.held, p.rows)
	for i, row := range p.rows {
		for ref := other.first(p.keys[row]); ref != rowstore.None; ref = other.entries[ref].next {
			for range other.rows.Count(ref) {
				p.candidates.add(row, ref)
				if err := c.flushIfFull(p.widths[i] + store.Width(ref)); err != nil {
					return err
				}
			}
		}
		if side.outer && c.pushed[row] == rowstore.None {
			if err := c.sendIfUnmatched(row, p.widths[i]); err != nil {
				return err
			}
		}
	}
	return c.flushBatch()
}

// countPairs notes, for the rows of outer sides, the pairs that are about to be sent.
func (c *retractingJoin) countPairs(pairs *rowPairs) {
	p := &c.probe
	if own := &c.held[p.port]; c.sides[p.port].outer {
		for _, row := range pairs.rows {
			if ref := c.pushed[row]; ref != rowstore.None {
				own.entries[ref].pairs += int64(p.in.Diff(int(row)))
			}
		}
	}
	if other := &c.held[1-p.port]; c.sides[1-p.port].outer {
		for i, ref := range pairs.refs {
			other.entries[ref].pairs += int64(p.in.Diff(int(pairs.rows[i])))
			other.markDirty(ref)
		}
	}
}

// release frees those of some rows that are in neither the input nor the output, and the keys that are left unused.
func (c *retractingJoin) release(port int, refs []rowstore.Ref) {
	own, other := &c.held[port], &c.held[1-port]
	c.unused = c.unused[:0]
	for _, ref := range refs {
		entry := own.entries[ref]
		if !entry.listed || own.rows.Count(ref) != 0 || entry.padded != 0 {
			continue
		}
		own.unlink(ref)
		c.unused = append(c.unused, ref)
		if own.first(entry.key) == rowstore.None && other.first(entry.key) == rowstore.None {
			c.table.Delete(entry.key)
		}
	}
	if own.rows.Free(c.unused); own.rows.Span() == 0 {
		*own = retractingSide{rows: own.rows}
	}
}

func (c *retractingJoin) Settle() error {
	for port := range c.held {
		if err := c.pad(port); err != nil {
			return err
		}
	}
	return nil
}

// pad brings the NULL-padded rows of one side up to date.
func (c *retractingJoin) pad(port int) error {
	own := &c.held[port]
	surplus, missing := c.padded[0][:0], c.padded[1][:0]
	for _, ref := range own.dirty {
		own.isDirty.Remove(int(ref))
		entry, wanted := &own.entries[ref], int64(0)
		if entry.pairs == 0 {
			wanted = own.rows.Count(ref)
		}
		for ; entry.padded > wanted; entry.padded-- {
			surplus = append(surplus, ref)
		}
		for ; entry.padded < wanted; entry.padded++ {
			missing = append(missing, ref)
		}
	}
	c.padded, own.dirty = [...][]rowstore.Ref{surplus, missing}, own.dirty[:0]
	for i, diff := range [...]int8{train.Retraction, train.Insertion} {
		if err := c.sendPadded(port, c.padded[i], diff); err != nil {
			return err
		}
		if err := c.out.Flush(); err != nil {
			return err
		}
	}
	c.release(port, surplus)
	return nil
}

// End frees the other side's rows, whose matches can no longer change.
func (c *retractingJoin) End(port int) error {
	if err := c.Settle(); err != nil {
		return err
	}
	c.sides[port].ended = true
	other := &c.held[1-port]
	other.rows.Reset()
	*other = retractingSide{rows: other.rows}
	c.keepKeys(c.held[port].first)
	return nil
}

func (c *retractingJoin) Archive(a *state.Archive) {
	c.out.Archive(a)
	ids := c.table.Archive(a)
	for port, side := range c.sides {
		side.archiveProgress(a)
		c.held[port].archive(a, ids)
	}
}

func (c *retractingJoin) StateBytes() int {
	size := c.table.Bytes() + lists.Footprint(c.unused) + lists.Footprint(c.padded[0]) + lists.Footprint(c.padded[1])
	for i := range c.held {
		side := &c.held[i]
		size += side.rows.Bytes() + lists.Footprint(side.lists) + lists.Footprint(side.entries) +
			lists.Footprint(side.dirty) + lists.Footprint(side.isDirty)
	}
	return size
}

func (s *retractingSide) first(key int32) rowstore.Ref {
	if key == keys.Missing || int(key) >= len(s.lists) {
		return rowstore.None
	}
	return s.lists[key].first
}

// link puts a row at the end of a key's list.
func (s *retractingSide) link(key int32, ref rowstore.Ref) {
	for len(s.lists) <= int(key) {
		s.lists = append(s.lists, emptyList)
	}
	list := &s.lists[key]
	s.entries[ref] = joinEntry{listed: true, key: key, prev: list.last, next: rowstore.None}
	if list.last == rowstore.None {
		list.first = ref
	} else {
		s.entries[list.last].next = ref
	}
	list.last = ref
}

func (s *retractingSide) unlink(ref rowstore.Ref) {
	entry := s.entries[ref]
	list := &s.lists[entry.key]
	if entry.prev == rowstore.None {
		list.first = entry.next
	} else {
		s.entries[entry.prev].next = entry.next
	}
	if entry.next == rowstore.None {
		list.last = entry.prev
	} else {
		s.entries[entry.next].prev = entry.prev
	}
	s.entries[ref] = joinEntry{}
}

func (s *retractingSide) markDirty(ref rowstore.Ref) {
	if !s.isDirty.Has(int(ref)) {
		s.isDirty.Add(int(ref))
		s.dirty = append(s.dirty, ref)
	}
}

// archive stores only the first row of each key and the successor of each row, and rebuilds the other links from
// those.
func (s *retractingSide) archive(a *state.Archive, ids *state.IDs) {
	operator.RequireSettled(a, len(s.dirty) == 0)
	refs := s.rows.Archive(a)
	state.By(a, ids, &s.lists, func(list *rowList) { a.ID(refs, &list.first) })
	state.By(a, refs, &s.entries, func(entry *joinEntry) {
		a.ID(refs, &entry.next)
		state.Int(a, &entry.pairs, &entry.padded)
	})
	for key := 0; a.Restored() && key < len(s.lists); key++ {
		list := &s.lists[key]
		list.last = rowstore.None
		for ref := list.first; ref != rowstore.None; ref = s.entries[ref].next {
			entry := &s.entries[ref]
			entry.listed, entry.key, entry.prev, list.last = true, int32(key), list.last, ref
		}
	}
}
