package windowed

import (
	"cmp"
	"math"
	"slices"

	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// sessions is the Tumble box of WINDOW SESSION. It holds no rows: each is aggregated as it arrives,
// and one that bridges two sessions merges them.
type sessions struct {
	*windowState
	gap int64

	open   []session // by reference
	unused []rowstore.Ref
	begun  int64
	// index has each session under the time of the row that began it. The sessions of a key do not overlap, so that
	// order stays right however they grow.
	index rowstore.Index
	// closing has each session under a time that its last row once had. A session that has grown is queued again
	// only when it reaches the head, so most rows cost the queue nothing.
	closing rowstore.Queue

	rows, ids, slots []int32
	due              []rowstore.Ref
	closed           []keyedWindow
}

type session struct {
	first, last int64
	number      int64 // in order of beginning; it orders sessions that end at the same time
	slot        int32 // noSlot once it has been merged into another
}

// NewSession makes the operator of session windows.
func NewSession(node *graph.Box, spec *graph.Session, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return allowEarly(newSessions, node, spec, out, env)
}

func newSessions(node *graph.Box, spec *graph.Session, out operator.Outlet, _ *eval.Env) (windowBox, error) {
	common, err := newWindowState(node, spec.Grouping, out)
	return &sessions{windowState: common, gap: spec.Gap}, err
}

func (s *sessions) Push(_ int, t *train.Train) (err error) {
	if s.rows, err = eventtime.AppendOnTime(s.rows[:0], t, s.Time, s.Slack, s.results); err != nil {
		return err
	}
	s.add(t)
	watermark := t.Columns[s.Time].Watermark
	if watermark == train.NoWatermark {
		return nil
	}
	coming := saturating.Sub(watermark, s.Slack)
	if err := s.closeThrough(saturating.Sub(coming, s.gap)); err != nil {
		return err
	}
	if last, ok := s.earliest(); ok {
		coming = min(coming, last)
	}
	return s.results.Finish(func(int) int64 { return saturating.Add(coming, s.gap) })
}

func (s *sessions) add(t *train.Train) {
	s.ids = s.table.InsertRows(s.ids[:0], t, s.Keys, s.rows)
	s.markChanged(s.ids...)
	times, slots, done := t.Columns[s.Time].Ints, s.slots[:0], 0
	for i, row := range s.rows {
		id, time := s.ids[i], times[row]
		ref, next := s.index.Around(id, time)
		joins := ref != rowstore.None && saturating.Sub(time, s.open[ref].last) < s.gap
		joinsNext := next != rowstore.None && saturating.Sub(s.open[next].first, time) < s.gap
		switch {
		case joins && joinsNext:
			s.set.Add(t, s.rows[done:i], slots[done:])
			done = i
			s.merge(ref, next)
		case joinsNext:
			ref = next
		case !joins:
			ref = s.begin(id, time)
		}
		joined := &s.open[ref]
		joined.first, joined.last = min(joined.first, time), max(joined.last, time)
		slots = append(slots, joined.slot)
	}
	s.set.Add(t, s.rows[done:], slots[done:])
	s.slots = slots
}

func (s *sessions) begin(id int32, time int64) rowstore.Ref {
	ref := rowstore.Ref(len(s.open))
	if last := len(s.unused) - 1; last >= 0 {
		ref, s.unused = s.unused[last], s.unused[:last]
	} else {
		s.open = lists.Extend(s.open, len(s.open)+1)
	}
	s.open[ref] = session{first: time, last: time, number: s.begun, slot: s.set.Alloc()}
	s.begun++
	s.index.Add(id, time, ref)
	s.closing.Push(time, ref)
	return ref
}

// merge makes one session of two neighbours. The later one stays in closing until it reaches the head.
func (s *sessions) merge(earlier, later rowstore.Ref) {
	into, from := &s.open[earlier], &s.open[later]
	s.set.Merge(into.slot, from.slot)
	s.set.Free(from.slot)
	into.last, from.slot = from.last, noSlot
	s.index.Remove(later)
}

// earliest brings the session that is next to close to the head of the queue, and gives its last time.
func (s *sessions) earliest() (last int64, ok bool) {
	for s.closing.Len() > 0 {
		queued, ref := s.closing.Peek()
		head := &s.open[ref]
		if head.slot != noSlot && head.last == queued {
			return queued, true
		}
		if s.closing.Pop(); head.slot == noSlot {
			s.unused = append(s.unused, ref)
		} else {
			s.closing.Push(head.last, ref)
		}
	}
	return 0, false
}

// closeThrough sends the sessions whose last rows are at or before a time.
func (s *sessions) closeThrough(time int64) error {
	s.due = s.due[:0]
	for last, ok := s.earliest(); ok && last <= time; last, ok = s.earliest() {
		_, ref := s.closing.Peek()
		s.closing.Pop()
		s.due = append(s.due, ref)
	}
	slices.SortFunc(s.due, func(a, b rowstore.Ref) int {
		return cmp.Or(cmp.Compare(s.open[a].last, s.open[b].last), cmp.Compare(s.open[a].number, s.open[b].number))
	})
	for refs := range slices.Chunk(s.due, train.TargetRows) {
		s.closed = s.closed[:0]
		for _, ref := range refs {
			s.closed = append(s.closed, s.window(ref))
		}
		if err := s.send(s.closed); err != nil {
			return err
		}
		for _, w := range s.closed {
			s.markChanged(w.id)
			if s.index.RemoveFirst(w.id); s.index.First(w.id) == rowstore.None {
				s.table.Delete(w.id)
			}
		}
	}
	s.unused = append(s.unused, s.due...)
	return nil
}

func (s *sessions) window(ref rowstore.Ref) keyedWindow {
	open := &s.open[ref]
	return keyedWindow{id: s.index.Key(ref), slot: open.slot, start: open.first, end: saturating.Add(open.last, s.gap)}
}

func (s *sessions) appendOpen(windows []keyedWindow, id int32) []keyedWindow {
	for ref := s.index.First(id); ref != rowstore.None; ref = s.index.Next(ref) {
		w := s.window(ref)
		w.borrowed = true
		windows = append(windows, w)
	}
	return windows
}

func (s *sessions) End(int) error {
	if err := s.closeThrough(math.MaxInt64); err != nil {
		return err
	}
	return s.results.Flush()
}

func (s *sessions) Awaited(int) (watermark int64, waiting bool) {
	last, waiting := s.earliest()
	return saturating.Add(saturating.Add(last, s.gap), s.Slack), waiting
}

func (s *sessions) Archive(a *state.Archive) {
	ids, slots := s.archive(a)
	refs := a.IDs(len(s.open), s.unused)
	state.Int(a, &s.begun)
	state.By(a, refs, &s.open, func(open *session) {
		state.Int(a, &open.first, &open.last, &open.number)
		a.ID(slots, &open.slot)
	})
	s.index.Archive(a, ids, refs)
	s.closing.Archive(a, refs)
}

func (s *sessions) StateBytes() int {
	return s.bytes() + s.index.Bytes() + s.closing.Bytes() + lists.Footprint(s.unused) + lists.Footprint(s.due) +
		lists.Footprint(s.open)
}
