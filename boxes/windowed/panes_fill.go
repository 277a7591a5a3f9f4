package windowed

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// filler is the FILL of a Tumble. It holds the keys that get a row for the next window even if they have no input
// in it.
type filler struct {
	panes  *panes
	length int64
	window int64 // the last one closed
	table  *keys.Table
	live   []int32     // ids, in the order in which they came
	state  []filledKey // by id

	admitted *train.Train // scratch: the keys of some panes
	ids      []int32
}

type filledKey struct {
	until   int64 // it gets a row for each window that starts before this
	pane    int32 // if hasPane, the one for the window being closed
	hasPane bool
	isLive  bool
}

func newFiller(p *panes, length int64) *filler {
	paneTypes := p.paneKeys.Types()
	return &filler{panes: p, length: length, table: keys.NewTable(paneTypes[:len(p.Keys)]), admitted: train.New(paneTypes)}
}

// close sends a window, given its panes.
func (f *filler) close(w int64, due []int32) error {
	p, end := f.panes, f.panes.windows.End(w)
	if f.window = w; len(due) == 0 && p.windows.Start(w) == end { // a change to summer time skipped the whole window
		return p.results.Poll()
	}
	for panes := range slices.Chunk(due, train.TargetRows) {
		f.ids = p.insertKeys(f.ids[:0], f.table, f.admitted, panes)
		f.state = lists.Extend(f.state, f.table.Span())
		for i, id := range f.ids {
			if !f.state[id].isLive {
				f.live = append(f.live, id)
			}
			f.state[id] = filledKey{until: saturating.Add(end, f.length), pane: panes[i], hasPane: true, isLive: true}
		}
	}
	if err := p.sendWindow(w, f.table, f.live, f.take); err != nil {
		return err
	}
	f.live = slices.DeleteFunc(f.live, func(id int32) bool {
		if f.state[id].isLive = end < f.state[id].until; !f.state[id].isLive {
			f.table.Delete(id)
		}
		return !f.state[id].isLive
	})
	return nil
}

func (f *filler) take(id int32) (slot int32) {
	key := &f.state[id]
	if !key.hasPane {
		return f.panes.set.Alloc()
	}
	key.hasPane = false
	return f.panes.remove(key.pane)
}

func (f *filler) archive(a *state.Archive) {
	state.Int(a, &f.window)
	ids := f.table.Archive(a)
	a.IDList(ids, &f.live)
	state.By(a, ids, &f.state, func(key *filledKey) {
		key.isLive = true
		state.Int(a, &key.until)
	})
}

func (f *filler) bytes() int {
	return f.table.Bytes() + lists.Footprint(f.live) + lists.Footprint(f.state)
}
