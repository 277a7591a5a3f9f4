package windowed

import (
	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/internal/reorder"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// rowWindows is the Tumble or Slide box over ROWS. It puts the rows in time order, numbers those of each key, and
// then treats the numbers as a time window treats times: a row is added to one pane, however much the windows
// overlap.
type rowWindows struct {
	*windowState
	windows window.Hopping
	input   *reorder.Buffer

	counts []rowCount // by id
	queues *window.Queues
	starts []int64 // by slot: the time of a pane's first row

	ordered          *train.Train
	rows, ids, slots []int32
	full             []fullPane
	closed           []keyedWindow
}

// rowCount is the progress of one key.
type rowCount struct {
	seen    int64
	latest  int64 // the time of its last row
	paneEnd int64 // the count at which the present pane is full
	slot    int32 // of that pane; noSlot if it lies between windows
	panes   window.Queue
}

type fullPane struct {
	id, slot     int32
	seen, latest int64
}

// NewRowWindow makes the operator of tumbling and sliding windows over rows.
func NewRowWindow(node *graph.Box, spec *graph.RowWindow, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return allowEarly(newRowWindows, node, spec, out, env)
}

func newRowWindows(node *graph.Box, spec *graph.RowWindow, out operator.Outlet, _ *eval.Env) (windowBox, error) {
	windows, err := hopping(graph.Windows{Size: spec.Size, Advance: spec.Advance})
	if err != nil {
		return nil, err
	}
	common, err := newWindowState(node, spec.Grouping, out)
	if err != nil {
		return nil, err
	}
	byTime := reorder.Options{Order: []graph.SortKey{{Column: spec.Time}}, Timed: true, Slack: spec.Slack}
	w := &rowWindows{
		windowState: common, windows: windows, queues: window.NewQueues(common.set), ordered: train.New(node.Input(0).Types()),
		input: reorder.New(node.Input(0), byTime, out),
	}
	return w, nil
}

func (w *rowWindows) Push(_ int, t *train.Train) (err error) {
	if w.rows, err = eventtime.AppendOnTime(w.rows[:0], t, w.Time, w.Slack, w.results); err != nil {
		return err
	}
	w.input.AddRows(t, w.rows)
	if err := w.countAll(w.input.Release()); err != nil {
		return err
	}
	return w.results.Finish(func(int) int64 { return saturating.Sub(t.Columns[w.Time].Watermark, w.Slack) })
}

func (w *rowWindows) End(int) error {
	if err := w.countAll(w.input.ReleaseAll()); err != nil {
		return err
	}
	return w.results.Flush()
}

// countAll adds the rows that the input buffer has released to their windows, unless releasing them failed.
func (w *rowWindows) countAll(refs []rowstore.Ref, err error) error {
	store := w.input.Store()
	for rest := refs; err == nil && len(rest) > 0; rest = rest[w.ordered.Len:] {
		w.ordered.Reset()
		store.Gather(w.ordered, rest[:store.Fit(rest)])
		w.fillPanes(w.ordered)
		err = w.closePanes()
	}
	store.Free(refs)
	return err
}

// fillPanes adds rows that are in order to their panes, and lists the panes that they fill.
func (w *rowWindows) fillPanes(t *train.Train) {
	w.ids = w.table.Insert(w.ids[:0], t, w.Keys)
	w.markChanged(w.ids...)
	w.counts = lists.Extend(w.counts, w.table.Span())
	w.rows, w.slots, w.full = w.rows[:0], w.slots[:0], w.full[:0]
	for row, id := range w.ids {
		count := &w.counts[id]
		if count.latest = t.Columns[w.Time].Ints[row]; count.seen == count.paneEnd {
			w.beginPane(count)
		}
		if count.slot != noSlot {
			w.rows, w.slots = append(w.rows, int32(row)), append(w.slots, count.slot)
		}
		if count.seen++; count.seen == count.paneEnd {
			w.full = append(w.full, fullPane{id, count.slot, count.seen, count.latest})
		}
	}
	w.set.Add(t, w.rows, w.slots)
}

func (w *rowWindows) beginPane(count *rowCount) {
	span, _, last := w.windows.Locate(count.seen)
	if count.paneEnd, count.slot = last+1, noSlot; !span.Empty() {
		count.slot = w.set.Alloc()
		w.starts = lists.Extend(w.starts, int(count.slot)+1)
		w.starts[count.slot] = count.latest
	}
}

// closePanes sends the windows that the full panes complete, and forgets the keys that are then back at a window's
// start with nothing held.
func (w *rowWindows) closePanes() error {
	for i, pane := range w.full {
		if pane.slot != noSlot {
			w.closePane(pane)
		}
		// Slots that hold their rows could together grow to the size times the overlap, so they are sent one at a
		// time.
		if i < len(w.full)-1 && !w.set.HoldsRows() {
			continue
		}
		if err := w.send(w.closed); err != nil {
			return err
		}
		if err := w.results.Poll(); err != nil {
			return err
		}
		w.closed = w.closed[:0]
	}
	for _, pane := range w.full {
		count := &w.counts[pane.id]
		if !w.windows.Overlaps() && count.seen == pane.seen && w.windows.Start(w.windows.Span(pane.seen).Last) == pane.seen {
			*count = rowCount{}
			w.table.Delete(pane.id)
		}
	}
	return nil
}

func (w *rowWindows) closePane(pane fullPane) {
	if !w.windows.Overlaps() {
		w.closed = append(w.closed, keyedWindow{id: pane.id, slot: pane.slot, start: w.starts[pane.slot], end: pane.latest})
		return
	}
	span, panes := w.windows.Span(pane.seen-1), &w.counts[pane.id].panes
	w.queues.Push(panes, span.Last, pane.slot)
	if span.First >= 0 && w.windows.End(span.First) == pane.seen {
		start := w.starts[w.queues.Head(panes)]
		w.closed = append(w.closed, keyedWindow{id: pane.id, slot: w.queues.Sum(panes), start: start, end: pane.latest})
		w.queues.Leave(panes, span.First)
	}
}

// appendOpen gives the unfinished windows, without the rows whose place in the order is not yet known.
func (w *rowWindows) appendOpen(windows []keyedWindow, id int32) []keyedWindow {
	count := &w.counts[id]
	filling := count.seen < count.paneEnd && count.slot != noSlot
	newest := int64(-1)
	for suffix := range w.queues.Suffixes(&count.panes) {
		if filling {
			w.set.Merge(suffix.Sum, count.slot)
		}
		newest = max(newest, suffix.Last)
		windows = append(windows, keyedWindow{id: id, slot: suffix.Sum, start: w.starts[suffix.Head], end: count.latest})
	}
	if filling && w.windows.Span(count.seen-1).Last > newest {
		windows = append(windows, keyedWindow{id: id, slot: count.slot, start: w.starts[count.slot], end: count.latest, borrowed: true})
	}
	return windows
}

func (w *rowWindows) Awaited(int) (watermark int64, waiting bool) { return w.input.Awaited() }

func (w *rowWindows) Archive(a *state.Archive) {
	ids, slots := w.archive(a)
	w.input.Archive(a)
	state.By(a, ids, &w.counts, func(count *rowCount) {
		state.Int(a, &count.seen, &count.latest, &count.paneEnd)
		a.ID(slots, &count.slot)
		w.queues.Archive(a, &count.panes, slots)
	})
	state.IntsBy(a, slots, &w.starts)
}

func (w *rowWindows) StateBytes() int {
	return w.bytes() + w.input.Bytes() + w.queues.Bytes() + lists.Footprint(w.starts) + lists.Footprint(w.counts)
}
