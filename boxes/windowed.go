package boxes

import (
	"fmt"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// windowBox is a box that groups by keys and window.
type windowBox interface {
	Box
	Waiter
	common() *windowState
	// appendOpen appends the open windows of an id that is in the table.
	appendOpen(windows []keyedWindow, id int32) []keyedWindow
}

func newWindowBox(node *graph.Box, spec graph.Windowed, out Outlet, env *eval.Env) (windowBox, error) {
	switch spec := spec.(type) {
	case *graph.TimeWindow:
		return newTimeWindow(node, spec, out)
	case *graph.Grid:
		return newGrid(node, spec, out)
	case *graph.Session:
		return newSessions(node, spec, out)
	case *graph.RowWindow:
		return newRowWindows(node, spec, out)
	case *graph.XSection:
		return newXSection(node, spec, out, env)
	}
	return nil, fmt.Errorf("no operator for a %s window", spec.Kind())
}

// windowState is what every kind of window keeps.
type windowState struct {
	graph.Grouping
	table   *keys.Table // of the keys, which panes follow with window numbers
	set     *aggregate.Set
	results *resultSender
	changed *idSet // under EARLY, the ids whose open windows may not be as last shown; otherwise nil

	leadIDs, leadSlots []int32
}

// keyedWindow is a window that is ready to become a row.
type keyedWindow struct {
	id, slot   int32
	start, end int64
	lent       bool // the slot is not to be freed afterwards
}

func newWindowState(node *graph.Box, grouping graph.Grouping, out Outlet) (*windowState, error) {
	input := node.Input(0)
	set, err := aggregate.New(grouping.Calls, input.Types())
	if err != nil {
		return nil, err
	}
	s := &windowState{
		Grouping: grouping, set: set, results: newResultSender(node.Schema, out),
		table: keys.NewTable(columnTypes(input, grouping.Keys)),
	}
	if grouping.Early {
		s.changed = &idSet{}
	}
	return s, nil
}

func (s *windowState) common() *windowState { return s }

// touch notes that the open windows of some ids change.
func (s *windowState) touch(ids ...int32) {
	if s.changed != nil {
		s.changed.add(ids)
	}
}

// send makes rows of windows that have closed. Their ids must still be in the table.
func (s *windowState) send(windows []keyedWindow) error {
	for len(windows) > 0 {
		n, cause := 1, s.checkBounds(windows[0])
		for cause == nil && n < min(len(windows), s.results.room()) && s.checkBounds(windows[n]) == nil {
			n++
		}
		if err := s.results.complete(s.set, s.lead(s.results.rows, windows[:n]), cause); err != nil {
			return err
		}
		s.free(windows[:n])
		windows = windows[n:]
	}
	return nil
}

func (s *windowState) checkBounds(w keyedWindow) error {
	return checkBounds(s.results.rows.Columns[len(s.Keys)].Type.Kind, w.start, w.end)
}

// lead appends the keys and bounds of some windows to a train, and lends a list of their slots.
func (s *windowState) lead(to *train.Train, windows []keyedWindow) (slots []int32) {
	s.leadIDs, s.leadSlots = s.leadIDs[:0], s.leadSlots[:0]
	for _, w := range windows {
		s.leadIDs, s.leadSlots = append(s.leadIDs, w.id), append(s.leadSlots, w.slot)
	}
	s.table.AppendKeys(to.Columns, s.leadIDs)
	starts, ends := to.Columns[len(s.Keys)], to.Columns[len(s.Keys)+1]
	starts.Truncate(to.Len) // the key of a pane ends in its window's number
	for _, w := range windows {
		starts.Ints, ends.Ints = append(starts.Ints, w.start), append(ends.Ints, w.end)
	}
	return s.leadSlots
}

func (s *windowState) free(windows []keyedWindow) {
	for _, w := range windows {
		if !w.lent {
			s.set.Free(w.slot)
		}
	}
}

func (s *windowState) archive(a *state.Archive) (ids, slots *state.IDs) {
	RequireSettled(a, s.changed == nil || len(s.changed.list) == 0)
	s.results.archive(a)
	return s.table.Archive(a), s.set.Archive(a)
}

func (s *windowState) bytes() int {
	size := s.table.Bytes() + s.set.Bytes() + s.results.rows.Footprint()
	if s.changed != nil {
		size += lists.Footprint(s.changed.has) + lists.Footprint(s.changed.list)
	}
	return size
}

// appendTimely appends the rows of a train that have a time and are not late, and reports the others.
func appendTimely(rows []int32, t *train.Train, time int, slack int64, out Outlet) ([]int32, error) {
	times := t.Columns[time]
	if !times.MayHaveNulls() && len(times.Arrivals) == 0 {
		return lists.AppendUpTo(rows, t.Len), nil
	}
	for row := range t.Len {
		switch {
		case times.IsNull(row):
			if err := out.Reject(t, row, errTimeIsNull); err != nil {
				return nil, err
			}
		case saturating.Add(times.Ints[row], slack) < times.Arrival(row):
			out.Late(t, row, time)
		default:
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}
