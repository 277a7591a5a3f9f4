package windowed

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// slider holds, for each key, the panes of the window that is being closed. A key is here only while it has such
// panes, so every key here gives the window a row.
type slider struct {
	panes  *panes
	window int64 // the last one closed
	table  *keys.Table
	live   []int32      // ids, in the order in which they came
	state  []slidingKey // by id
	queues *window.Queues
	// straddling has, under their pivots, the panes of a Resample that are after the instant of the present window,
	// but before that of a later one.
	straddling window.Schedule

	admitted     *train.Train // scratch: the keys of some panes
	ids, reached []int32
}

// slidingKey is the panes of one key. They are in behind, except that for locf and interpolate the panes after the
// window's instant are in ahead.
type slidingKey struct {
	behind, ahead window.Queue
	isLive        bool
}

func newSlider(p *panes) *slider {
	paneTypes := p.paneKeys.Types()
	return &slider{
		panes: p, table: keys.NewTable(paneTypes[:len(p.Keys)]),
		queues: window.NewQueues(p.set), admitted: train.New(paneTypes),
	}
}

// busy reports whether the window after the last one closed has rows.
func (s *slider) busy() bool {
	_, passing := s.straddling.Next()
	return passing || len(s.live) > 0
}

// close sends a window, given the panes for which it is the first window.
func (s *slider) close(w int64, due []int32) error {
	s.window = w
	if pivot, ok := s.straddling.Next(); ok && pivot == w {
		s.reached = s.straddling.Take(s.reached[:0])
		for ids := range slices.Chunk(s.reached, train.TargetRows) {
			s.admit(ids)
		}
	}
	for ids := range slices.Chunk(due, train.TargetRows) {
		s.admit(ids)
	}
	if err := s.panes.sendWindow(w, s.table, s.live, s.sum); err != nil {
		return err
	}
	s.live = slices.DeleteFunc(s.live, s.leave)
	return nil
}

// admit moves panes to the queues of their keys.
func (s *slider) admit(paneIDs []int32) {
	p, width := s.panes, len(s.panes.Keys)
	s.ids = p.insertKeys(s.ids[:0], s.table, s.admitted, paneIDs)
	for len(s.state) < s.table.Span() {
		s.state = append(s.state, slidingKey{})
	}
	spans := s.admitted.Columns[width:]
	for i, pane := range paneIDs {
		key, last := &s.state[s.ids[i]], spans[1].Ints[i]
		if !key.isLive {
			key.isLive, s.live = true, append(s.live, s.ids[i])
		}
		switch {
		case !p.set.Resamples() || spans[2].Ints[i] <= s.window:
			s.queues.Push(&key.behind, last, p.remove(pane))
		case spans[2].Ints[i] > last:
			s.queues.Push(&key.ahead, last, p.remove(pane))
		default:
			pivot, twin := spans[2].Ints[i], p.set.Alloc()
			p.set.Merge(twin, p.slots[pane])
			s.queues.Push(&key.ahead, pivot-1, twin)
			s.straddling.Add(pivot, pane)
		}
	}
}

// sum returns a new slot with the whole window of a key.
func (s *slider) sum(id int32) int32 {
	p, key := s.panes, &s.state[id]
	slot := s.queues.Sum(&key.behind)
	if p.set.Resamples() {
		ahead := s.queues.Sum(&key.ahead)
		p.set.MergeAt(slot, ahead, p.windows.At(s.window, p.startOffset))
		p.set.Free(ahead)
	}
	return slot
}

// leave drops a key's panes that end with this window, and the key itself if that was all of them.
func (s *slider) leave(id int32) (gone bool) {
	key := &s.state[id]
	s.queues.Leave(&key.behind, s.window)
	s.queues.Leave(&key.ahead, s.window)
	if key.isLive = !key.behind.Empty() || !key.ahead.Empty(); !key.isLive {
		s.table.Delete(id)
	}
	return !key.isLive
}

func (s *slider) archive(a *state.Archive, panes, slots *state.IDs) {
	state.Int(a, &s.window)
	ids := s.table.Archive(a)
	a.IDList(ids, &s.live)
	state.By(a, ids, &s.state, func(key *slidingKey) {
		key.isLive = true
		s.queues.Archive(a, &key.behind, slots)
		s.queues.Archive(a, &key.ahead, slots)
	})
	s.straddling.Archive(a, panes)
}

func (s *slider) bytes() int {
	return s.table.Bytes() + s.queues.Bytes() + s.straddling.Bytes() + lists.Footprint(s.live) + lists.Footprint(s.reached) +
		lists.Footprint(s.state)
}
