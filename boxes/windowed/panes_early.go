package windowed

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// earlyPanes replaces the slider under EARLY, where every open window must be ready to send. It adds a row to each
// of the row's windows, so that a pane is always a whole window.
type earlyPanes struct {
	panes    *panes
	windowOf []int64 // by id
	// ahead has, by id, a second slot or noSlot. For locf and interpolate, the rows after the window's instant are
	// aggregated there, apart from the others.
	ahead []int32

	keys      *train.Train // a batch: the keys of some rows, each with the number of one of its windows
	rows, ids []int32
}

// add puts the located rows of a train in their windows.
func (s *earlyPanes) add(t *train.Train) error {
	p, windows := s.panes, s.keys.Columns[len(s.panes.Keys)]
	for _, row := range p.rows {
		for n := range p.lasts.Ints[row] - p.firsts.Ints[row] + 1 {
			s.rows, windows.Ints = append(s.rows, row), append(windows.Ints, p.firsts.Ints[row]+n)
			if len(s.rows) < train.TargetRows {
				continue
			}
			s.addBatch(t)
			if err := p.results.Poll(); err != nil {
				return err
			}
		}
	}
	s.addBatch(t)
	return nil
}

func (s *earlyPanes) addBatch(t *train.Train) {
	p, windows := s.panes, s.keys.Columns[len(s.panes.Keys)].Ints
	for i, column := range p.Keys {
		s.keys.Columns[i].AppendRows(t.Columns[column], s.rows)
	}
	s.keys.Len = len(s.rows)
	s.ids = p.table.Insert(s.ids[:0], s.keys, p.paneColumns)
	p.markChanged(s.ids...)
	s.windowOf, s.ahead = lists.Extend(s.windowOf, p.table.Span()), lists.Extend(s.ahead, p.table.Span())
	p.extendSlots()
	for i, id := range s.ids {
		if p.slots[id] == noSlot {
			p.open(id, windows[i])
			s.windowOf[id], s.ahead[id] = windows[i], noSlot
		}
		if s.ids[i] = p.slots[id]; p.set.Resamples() && windows[i] < p.pivots.Ints[s.rows[i]] {
			if s.ahead[id] == noSlot {
				s.ahead[id] = p.set.Alloc()
			}
			s.ids[i] = s.ahead[id]
		}
	}
	p.set.Add(t, s.rows, s.ids)
	s.keys.Reset()
	s.rows = s.rows[:0]
}

// complete merges the rows after a window's instant into a slot that has the rows up to it.
func (s *earlyPanes) complete(slot, id int32) {
	p := s.panes
	if s.ahead[id] == noSlot {
		s.ahead[id] = p.set.Alloc()
	}
	p.set.MergeAt(slot, s.ahead[id], p.windows.At(s.windowOf[id], p.startOffset))
}

// remove is called when a pane is forgotten, and completes its slot.
func (s *earlyPanes) remove(slot, id int32) {
	if s.panes.markChanged(id); s.panes.set.Resamples() {
		s.complete(slot, id)
		s.panes.set.Free(s.ahead[id])
	}
}

func (p *panes) appendOpen(windows []keyedWindow, id int32) []keyedWindow {
	w := keyedWindow{id: id, slot: p.slots[id], borrowed: true}
	w.start, w.end = p.bounds(p.early.windowOf[id])
	if p.set.Resamples() {
		w.slot, w.borrowed = p.set.Alloc(), false
		p.set.Merge(w.slot, p.slots[id])
		p.early.complete(w.slot, id)
	}
	return append(windows, w)
}

func (s *earlyPanes) archive(a *state.Archive, ids, slots *state.IDs) {
	state.IntsBy(a, ids, &s.windowOf)
	a.IDsBy(ids, &s.ahead, slots)
}

func (s *earlyPanes) bytes() int { return lists.Footprint(s.windowOf) + lists.Footprint(s.ahead) }
