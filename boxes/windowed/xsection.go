package windowed

import (
	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// xsection is the XSection box. A key has at most one open window, and is in the table only while it has one.
type xsection struct {
	*windowState
	env       *eval.Env
	until     *untilCondition // or nil
	timeout   int64
	committed int   // over history, the column of commit times that stands in for the clock; otherwise graph.None
	now       int64 // by the clock or that column

	// windows is indexed by id plus one. The open ones form a ring, oldest first, with entry 0 as its sentinel.
	windows []openWindow

	rows, ids, added, slots []int32
	closed                  []keyedWindow
}

type openWindow struct {
	isOpen          bool
	slot            int32
	least, greatest int64
	deadline        int64
	older, newer    int32
}

// NewXSection makes the operator of cross-sections: windows that close on a condition or after a timeout.
func NewXSection(node *graph.Box, spec *graph.XSection, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return allowEarly(newXSection, node, spec, out, env)
}

func newXSection(node *graph.Box, spec *graph.XSection, out operator.Outlet, env *eval.Env) (windowBox, error) {
	common, err := newWindowState(node, spec.Grouping, out)
	if err != nil {
		return nil, err
	}
	x := &xsection{
		windowState: common, env: env, timeout: spec.Timeout, committed: spec.Committed, now: train.NoWatermark,
		windows: make([]openWindow, 1),
	}
	if spec.Until != nil {
		x.until, err = newUntilCondition(spec, node.Input(0), env)
	}
	return x, err
}

func (x *xsection) Push(_ int, t *train.Train) error {
	times := t.Columns[x.Time]
	x.rows = x.rows[:0]
	for row := range t.Len {
		if !times.IsNull(row) {
			x.rows = append(x.rows, int32(row))
		} else if err := x.results.Reject(t, row, eventtime.ErrNull); err != nil {
			return err
		}
	}
	for rows := x.rows; len(rows) > 0; {
		n := x.setClock(t, rows)
		if err := x.expire(); err != nil {
			return err
		}
		if err := x.add(t, rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return x.results.Flush()
}

// setClock advances now to the commit time of the first of some rows, and returns how many of them have that time.
func (x *xsection) setClock(t *train.Train, rows []int32) (n int) {
	if x.committed == graph.None {
		x.now = x.env.Now
		return len(rows)
	}
	commits := t.Columns[x.committed]
	if !commits.IsNull(int(rows[0])) {
		x.now = max(x.now, commits.Ints[rows[0]])
	}
	for n < len(rows) && (commits.IsNull(int(rows[n])) || commits.Ints[rows[n]] <= x.now) {
		n++
	}
	return n
}

func (x *xsection) add(t *train.Train, rows []int32) error {
	x.ids = x.table.InsertRows(x.ids[:0], t, x.Keys, rows)
	x.markChanged(x.ids...)
	x.windows = lists.Extend(x.windows, x.table.Span()+1)
	x.added, x.slots = x.added[:0], x.slots[:0]
	var verdicts []verdict
	for i, row := range rows {
		id, outcome := x.ids[i], staysOpen
		if x.until != nil {
			if len(verdicts) == 0 {
				var err error
				if verdicts, err = x.until.evaluate(t, rows[i:], x.ids[i:], x.results); err != nil {
					return err
				}
			}
			outcome, verdicts = verdicts[0], verdicts[1:]
		}
		if outcome == failed {
			continue
		}
		x.added, x.slots = append(x.added, row), append(x.slots, x.extend(id, t.Columns[x.Time].Ints[row]))
		if outcome == closes {
			x.close(id)
		}
	}
	x.set.Add(t, x.added, x.slots)
	return x.sendClosed(x.ids)
}

// extend gives the slot for a row, in a window that it opens if need be.
func (x *xsection) extend(id int32, time int64) (slot int32) {
	s := &x.windows[id+1]
	if !s.isOpen {
		*s = openWindow{slot: x.set.Alloc(), least: time, greatest: time, deadline: saturating.Add(x.now, x.timeout)}
		x.link(id)
	}
	s.least, s.greatest = min(s.least, time), max(s.greatest, time)
	return s.slot
}

// link makes a key's window the newest that is open.
func (x *xsection) link(id int32) {
	ring, s := &x.windows[0], &x.windows[id+1]
	s.isOpen, s.older = true, ring.older
	x.windows[s.older].newer, ring.older = id+1, id+1
}

func (x *xsection) close(id int32) {
	s := &x.windows[id+1]
	x.windows[s.older].newer, x.windows[s.newer].older, s.isOpen = s.newer, s.older, false
	x.closed = append(x.closed, keyedWindow{id: id, slot: s.slot, start: s.least, end: s.greatest})
	x.until.forget(id)
}

// sendClosed sends the windows that have closed, and forgets those of the given keys that have no open window.
func (x *xsection) sendClosed(ids []int32) error {
	err := x.send(x.closed)
	x.closed = x.closed[:0]
	for _, id := range ids {
		if !x.windows[id+1].isOpen && x.table.Has(id) {
			x.table.Delete(id)
			x.until.forget(id)
		}
	}
	return err
}

// expire closes the windows whose time is up.
func (x *xsection) expire() error {
	x.ids = x.ids[:0]
	for at, set := x.Deadline(); set && at <= x.now; at, set = x.Deadline() {
		id := x.windows[0].newer - 1
		x.ids = append(x.ids, id)
		x.close(id)
	}
	x.markChanged(x.ids...)
	return x.sendClosed(x.ids)
}

func (x *xsection) Deadline() (at int64, set bool) {
	oldest := x.windows[0].newer
	return x.windows[oldest].deadline, oldest != 0 && x.timeout != 0
}

func (x *xsection) Ring() error {
	x.now = x.env.Now
	if err := x.expire(); err != nil {
		return err
	}
	return x.results.Flush()
}

// End sends the windows that have timed out between the last commit of a finite input and the present.
func (x *xsection) End(int) error { return x.Ring() }

func (x *xsection) appendOpen(windows []keyedWindow, id int32) []keyedWindow {
	s := &x.windows[id+1]
	return append(windows, keyedWindow{id: id, slot: s.slot, start: s.least, end: s.greatest, borrowed: true})
}

func (*xsection) Awaited(int) (watermark int64, waiting bool) { return 0, false }

// Archive stores the open windows oldest first.
func (x *xsection) Archive(a *state.Archive) {
	ids, slots := x.archive(a)
	state.Int(a, &x.now)
	x.windows = lists.Extend(x.windows, x.table.Span()+1)
	for id, left := x.windows[0].newer-1, x.table.Len(); left > 0; id, left = x.windows[id+1].newer-1, left-1 {
		if a.ID(ids, &id); a.Loading() {
			x.link(id)
		}
		s := &x.windows[id+1]
		a.ID(slots, &s.slot)
		state.Int(a, &s.least, &s.greatest, &s.deadline)
	}
	if x.until != nil {
		x.until.archive(a, ids)
	}
}

func (x *xsection) StateBytes() int {
	size := x.bytes() + lists.Footprint(x.windows) + lists.Footprint(x.ids) + lists.Footprint(x.closed)
	if x.until != nil {
		size += x.until.bytes()
	}
	return size
}
