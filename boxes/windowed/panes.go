package windowed

import (
	"math"
	"slices"

	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// paneSpec is what Tumble, Slide and the Resample grid have in common.
type paneSpec struct {
	windows                window.Hopping
	startOffset, endOffset int64 // from the start of a window to the bounds that are sent
}

// panes groups rows by key and by the span of windows that they belong to, and sends each window when the watermark
// closes it.
//
// A row is added to only one pane, however much the windows overlap. If they do not overlap, a pane is a finished
// output row. Otherwise it passes to the slider when its first window closes, by when it can get no more rows. A
// straggler that has missed some of its windows has a shorter span, and so a pane of its own.
type panes struct {
	*windowState // its table's key is the grouping keys, then first and, if they can differ, last and pivot
	paneSpec
	locator window.Locator

	slots    []int32 // by id in table, or noSlot
	schedule window.Schedule
	// Each of these is nil unless it is needed.
	slider *slider
	filler *filler
	early  *earlyPanes

	// The train being pushed: the rows that are in some window and, by row, their first and last windows. A row's
	// pivot is the first window whose instant is not before the row. Only locf and interpolate need it.
	rows                  []int32
	firsts, lasts, pivots *train.Vector
	paneKeys              train.Train
	paneColumns           []int

	ids, chunk []int32
}

const noSlot = -1

func newPanes(node *graph.Box, grouping graph.Grouping, out operator.Outlet, spec paneSpec) (*panes, error) {
	common, err := newWindowState(node, grouping, out)
	if err != nil {
		return nil, err
	}
	number := types.Int8.Type()
	p := &panes{
		windowState: common, paneSpec: spec, locator: spec.windows.Locator(),
		firsts: train.NewVector(number), lasts: train.NewVector(number), pivots: train.NewVector(number),
	}
	p.paneKeys.Columns = slices.Concat(train.New(lists.Pick(node.Input(0).Types(), p.Keys)).Columns, []*train.Vector{p.firsts})
	switch {
	case p.Early:
		p.early = &earlyPanes{panes: p, keys: train.New(p.paneKeys.Types())}
	case p.set.Resamples():
		p.paneKeys.Columns = append(p.paneKeys.Columns, p.lasts, p.pivots)
		p.slider = newSlider(p)
	case spec.windows.Overlaps():
		p.paneKeys.Columns = append(p.paneKeys.Columns, p.lasts)
		p.slider = newSlider(p)
	}
	p.paneColumns, p.table = lists.UpTo[int](len(p.paneKeys.Columns)), keys.NewTable(p.paneKeys.Types())
	return p, nil
}

// locate finds the rows of a train that are in some window, and their spans.
func (p *panes) locate(t *train.Train) error {
	times := t.Columns[p.Time]
	for _, v := range []*train.Vector{p.firsts, p.lasts, p.pivots} {
		v.Ints = slices.Grow(v.Ints[:0], t.Len)[:t.Len]
	}
	rows, firsts, lasts := p.rows[:0], p.firsts.Ints, p.lasts.Ints
	for row, time := range times.Ints[:t.Len] {
		if times.IsNull(row) {
			if err := p.results.Reject(t, row, eventtime.ErrNull); err != nil {
				return err
			}
		} else if span := p.locator.Span(time); !span.Empty() {
			rows, firsts[row], lasts[row] = append(rows, int32(row)), span.First, span.Last
		}
	}
	p.rows = rows
	return nil
}

// firstOpen is the first window that a watermark does not close.
func (p *panes) firstOpen(watermark int64) int64 {
	return p.windows.Span(saturating.Sub(watermark, p.Slack)).First
}

// add puts the located rows in their panes, then sends the windows that the train's watermark closes.
func (p *panes) add(t *train.Train) error {
	if p.early == nil {
		p.findSlots(t)
		p.set.Add(t, p.rows, p.ids)
	} else if err := p.early.add(t); err != nil {
		return err
	}
	watermark := t.Columns[p.Time].Watermark
	if watermark == train.NoWatermark {
		return nil
	}
	open := p.firstOpen(watermark)
	if open > math.MinInt64 {
		if err := p.closeThrough(open - 1); err != nil {
			return err
		}
	}
	return p.results.Finish(func(column int) int64 {
		switch column - len(p.Keys) {
		case 0:
			return p.windows.At(open, p.startOffset)
		case 1:
			return p.windows.At(open, p.endOffset)
		}
		return train.NoWatermark
	})
}

// findSlots sets ids to the slot for each located row.
func (p *panes) findSlots(t *train.Train) {
	for i, column := range p.Keys {
		p.paneKeys.Columns[i] = t.Columns[column]
	}
	p.paneKeys.Len = t.Len
	if len(p.Keys) > 0 || p.set.Resamples() {
		p.ids = p.lookUp(p.ids[:0], p.rows)
		return
	}
	// With no keys, rows come in long runs of one pane, and only the first of each is looked up.
	firsts, lasts := p.firsts.Ints, p.lasts.Ints
	ids, previous := p.ids[:0], int32(0)
	for i, row := range p.rows {
		if i > 0 && firsts[row] == firsts[previous] && lasts[row] == lasts[previous] {
			ids = append(ids, ids[i-1])
		} else {
			ids, previous = p.lookUp(ids, p.rows[i:i+1]), row
		}
	}
	p.ids = ids
}

// lookUp appends the slot for each of some rows, and opens the panes that are new.
func (p *panes) lookUp(slots, rows []int32) []int32 {
	slots = p.table.InsertRows(slots, &p.paneKeys, p.paneColumns, rows)
	p.extendSlots()
	found := slots[len(slots)-len(rows):]
	for i, id := range found {
		if p.slots[id] == noSlot {
			p.open(id, p.firsts.Ints[rows[i]])
		}
		found[i] = p.slots[id]
	}
	return slots
}

func (p *panes) extendSlots() {
	for len(p.slots) < p.table.Span() {
		p.slots = append(p.slots, noSlot)
	}
}

// open begins a pane, given its first window.
func (p *panes) open(id int32, first int64) {
	p.slots[id] = p.set.Alloc()
	p.schedule.Add(first, id)
}

// insertKeys looks up the grouping keys of some panes in another table, and appends their ids there. It leaves the
// panes' whole keys in scratch.
func (p *panes) insertKeys(ids []int32, table *keys.Table, scratch *train.Train, paneIDs []int32) []int32 {
	scratch.Reset()
	p.table.AppendKeys(scratch.Columns, paneIDs)
	scratch.Len = len(paneIDs)
	return table.Insert(ids, scratch, p.paneColumns[:len(p.Keys)])
}

// remove forgets a pane, and returns its slot for the caller to free.
func (p *panes) remove(id int32) (slot int32) {
	slot, p.slots[id] = p.slots[id], noSlot
	if p.table.Delete(id); p.early != nil {
		p.early.remove(slot, id)
	}
	return slot
}

// next is the earliest window that has something to send.
func (p *panes) next() (w int64, ok bool) {
	if p.slider != nil && p.slider.busy() {
		return p.slider.window + 1, true
	}
	if p.filler != nil && len(p.filler.live) > 0 {
		return p.filler.window + 1, true
	}
	return p.schedule.Next()
}

func (p *panes) closeThrough(last int64) error {
	for w, ok := p.next(); ok && w <= last; w, ok = p.next() {
		p.ids = p.ids[:0]
		if due, ok := p.schedule.Next(); ok && due == w {
			p.ids = p.schedule.Take(p.ids)
		}
		var err error
		switch {
		case p.slider != nil:
			err = p.slider.close(w, p.ids)
		case p.filler != nil:
			err = p.filler.close(w, p.ids)
		default:
			err = p.sendWindow(w, p.table, p.ids, p.remove)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *panes) bounds(w int64) (start, end int64) {
	return p.windows.At(w, p.startOffset), p.windows.At(w, p.endOffset)
}

// sendWindow sends a row for each of some keys. It frees the slots that take gives for them.
func (p *panes) sendWindow(w int64, table *keys.Table, ids []int32, take func(id int32) (slot int32)) error {
	columns := p.results.Rows.Columns
	starts, ends := columns[len(p.Keys)], columns[len(p.Keys)+1]
	start, end := p.bounds(w)
	cause := checkBounds(starts.Type.Kind, start, end)
	for len(ids) > 0 {
		n := min(len(ids), p.results.Room())
		table.AppendKeys(columns, ids[:n])
		starts.Truncate(p.results.Rows.Len) // a pane's key ends in its window's number, which is not output
		p.chunk = p.chunk[:0]
		for _, id := range ids[:n] {
			starts.Ints, ends.Ints = append(starts.Ints, start), append(ends.Ints, end)
			p.chunk = append(p.chunk, take(id))
		}
		if err := p.results.Complete(p.set, p.chunk, cause); err != nil {
			return err
		}
		for _, slot := range p.chunk {
			p.set.Free(slot)
		}
		ids = ids[n:]
	}
	return nil
}

func (p *panes) End(int) error {
	if err := p.closeThrough(math.MaxInt64); err != nil {
		return err
	}
	return p.results.Flush()
}

func (p *panes) Awaited(int) (watermark int64, waiting bool) {
	w, waiting := p.next()
	return saturating.Add(p.windows.End(w), p.Slack), waiting
}

func (p *panes) Archive(a *state.Archive) {
	ids, slots := p.archive(a)
	a.IDsBy(ids, &p.slots, slots)
	p.schedule.Archive(a, ids)
	if p.slider != nil {
		p.slider.archive(a, ids, slots)
	}
	if p.filler != nil {
		p.filler.archive(a)
	}
	if p.early != nil {
		p.early.archive(a, ids, slots)
	}
}

func (p *panes) StateBytes() int {
	size := p.bytes() + p.schedule.Bytes() + lists.Footprint(p.slots) + lists.Footprint(p.ids)
	if p.slider != nil {
		size += p.slider.bytes()
	}
	if p.filler != nil {
		size += p.filler.bytes()
	}
	if p.early != nil {
		size += p.early.bytes()
	}
	return size
}
