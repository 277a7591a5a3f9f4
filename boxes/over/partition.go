package over

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/types"
)

// partition is the rows of one partition, in order. A row's position counts from the partition's
// first row, even when that has been dropped.
type partition struct {
	rows    []partitionRow
	offset  int64       // the position of rows[0]
	dropped int64       // rows before this position are gone
	pinned  []pinnedRow // except for these
	sent    int64       // the position of the next row to send

	group, groupStart int64 // the peer group of the row being sent, and the position of its first row
	frames            []frameState
}

// partitionRow caches what frames compare, so that moving a frame seldom reads the store.
type partitionRow struct {
	ref   rowstore.Ref
	null  bool  // the first ordering column is NULL
	value int64 // otherwise that column's value, if it is laid out as an integer
	group int64 // counts peer groups from 0, if any call tells them apart
}

// partitionRowOf describes a stored row. The caller sets its group.
func partitionRowOf(store *rowstore.Store, order []graph.SortKey, ref rowstore.Ref) partitionRow {
	row := partitionRow{ref: ref}
	if len(order) > 0 {
		t, i := store.At(ref)
		column := t.Columns[order[0].Column]
		if row.null = column.IsNull(i); !row.null && column.Type.Layout() == types.Ints {
			row.value = column.Ints[i]
		}
	}
	return row
}

// pinnedRow is a row that first_value or nth_value can read for as long as its partition lasts.
type pinnedRow struct {
	position int64
	ref      rowstore.Ref
}

func (p *partition) len() int64 { return p.offset + int64(len(p.rows)) }

func (p *partition) at(position int64) *partitionRow { return &p.rows[position-p.offset] }

func (p *partition) last() *partitionRow { return &p.rows[len(p.rows)-1] }

// ref finds the row at a position, which is either not yet dropped or pinned.
func (p *partition) ref(position int64) rowstore.Ref {
	if position >= p.dropped {
		return p.at(position).ref
	}
	return p.pinned[slices.IndexFunc(p.pinned, func(row pinnedRow) bool { return row.position == position })].ref
}

func (p *partition) bytes() int {
	return lists.Footprint(p.rows) + lists.Footprint(p.frames) + lists.Footprint(p.pinned)
}

// open makes a new or closed partition ready for rows.
func (o *evaluator) open(p *partition) {
	*p = partition{rows: p.rows[:0], pinned: p.pinned[:0], frames: p.frames[:0]}
	for _, frame := range o.frames {
		p.frames = append(p.frames, frame.open())
	}
}

// extend adds a row to the end of a partition.
func (o *evaluator) extend(p *partition, ref rowstore.Ref) {
	row := partitionRowOf(o.store, o.order, ref)
	if o.needs.peers && len(p.rows) > 0 {
		last := p.last()
		if row.group = last.group; row.value != last.value || !o.tied(o.order, last.ref, ref) {
			row.group++
		}
	}
	p.rows = append(p.rows, row)
}

// trim drops the rows that no row still to be sent can see. The last row sent always stays, to be
// compared with the next.
func (o *evaluator) trim(p *partition) {
	keep := p.sent - max(o.needs.behind, 1)
	for i, frame := range o.frames {
		keep = min(keep, frame.firstNeeded(&p.frames[i]))
	}
	for ; p.dropped < keep; p.dropped++ {
		if ref := p.at(p.dropped).ref; slices.Contains(o.needs.pinned, p.dropped) {
			p.pinned = append(p.pinned, pinnedRow{p.dropped, ref})
		} else {
			o.toFree = append(o.toFree, ref)
		}
	}
	if gone := p.dropped - p.offset; 2*gone >= int64(len(p.rows)) {
		p.rows, p.offset = append(p.rows[:0], p.rows[gone:]...), p.dropped
	}
}

// close drops all that a partition holds.
func (o *evaluator) close(p *partition) {
	for _, row := range p.rows[p.dropped-p.offset:] {
		o.toFree = append(o.toFree, row.ref)
	}
	for _, row := range p.pinned {
		o.toFree = append(o.toFree, row.ref)
	}
	o.closeFrames(p)
	p.rows = p.rows[:0]
}

func (o *evaluator) closeFrames(p *partition) {
	for i, frame := range o.frames {
		frame.close(&p.frames[i])
	}
}

// archivePartition saves or restores a partition that is open. Slots is as from archiveFrames.
func (o *evaluator) archivePartition(a *state.Archive, p *partition, refs *state.IDs, slots []*state.IDs) {
	rows := p.rows[p.dropped-p.offset:]
	state.Int(a, &p.dropped, &p.sent, &p.group, &p.groupStart)
	state.Each(a, &rows, func(row *partitionRow) {
		if a.ID(refs, &row.ref); a.Restored() {
			*row = partitionRowOf(o.store, o.order, row.ref)
		}
		state.Int(a, &row.group)
	})
	state.Each(a, &p.pinned, func(row *pinnedRow) {
		state.Int(a, &row.position)
		a.ID(refs, &row.ref)
	})
	if a.Loading() {
		p.rows, p.offset, p.frames = rows, p.dropped, make([]frameState, len(o.frames))
	}
	for i, frame := range o.frames {
		frame.archive(a, &p.frames[i], slots[i])
	}
}
