// Package windowed has the operators that group rows by key and by window, and the one that labels rows with their
// windows.
//
// Tumbling, sliding and resampling windows over time share panes. Windows over rows, sessions and cross-sections
// each have an operator of their own. Any of them can be wrapped in earlyWindows, which also sends the windows that
// are still open. A slot is the state of the aggregates for one group, in an aggregate.Set.
package windowed

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// windowBox is a box that groups by keys and window.
type windowBox interface {
	operator.Box
	operator.Waiter
	common() *windowState
	// appendOpen appends the open windows of an id that is in the table.
	appendOpen(windows []keyedWindow, id int32) []keyedWindow
}

// windowState is what every kind of window keeps.
type windowState struct {
	graph.Grouping
	table   *keys.Table // of the grouping keys; panes add window numbers to those
	set     *aggregate.Set
	results *emit.Results
	changed *idSet // under EARLY, the ids whose open windows may differ from what was last sent; otherwise nil

	windowIDs, windowSlots []int32
}

// keyedWindow is a window that is ready to become a row.
type keyedWindow struct {
	id, slot   int32
	start, end int64
	borrowed   bool // the slot belongs to an open window, and must not be freed
}

func newWindowState(node *graph.Box, grouping graph.Grouping, out operator.Outlet) (*windowState, error) {
	input := node.Input(0)
	set, err := aggregate.New(grouping.Calls, input.Types())
	if err != nil {
		return nil, err
	}
	s := &windowState{
		Grouping: grouping, set: set, results: emit.NewResults(node.Schema, out),
		table: keys.NewTable(lists.Pick(input.Types(), grouping.Keys)),
	}
	if grouping.Early {
		s.changed = &idSet{}
	}
	return s, nil
}

func (s *windowState) common() *windowState { return s }

// markChanged notes that the open windows of some ids change.
func (s *windowState) markChanged(ids ...int32) {
	if s.changed != nil {
		s.changed.add(ids)
	}
}

// send makes rows of windows that have closed. Their ids must still be in the table.
func (s *windowState) send(windows []keyedWindow) error {
	for len(windows) > 0 {
		n, cause := 1, s.checkBounds(windows[0])
		for cause == nil && n < min(len(windows), s.results.Room()) && s.checkBounds(windows[n]) == nil {
			n++
		}
		if err := s.results.Complete(s.set, s.appendKeysAndBounds(s.results.Rows, windows[:n]), cause); err != nil {
			return err
		}
		s.free(windows[:n])
		windows = windows[n:]
	}
	return nil
}

func (s *windowState) checkBounds(w keyedWindow) error {
	return checkBounds(s.results.Rows.Columns[len(s.Keys)].Type.Kind, w.start, w.end)
}

// appendKeysAndBounds appends the keys and bounds of some windows to a train. It returns their slots, in a list
// that is valid until the next call.
func (s *windowState) appendKeysAndBounds(to *train.Train, windows []keyedWindow) (slots []int32) {
	s.windowIDs, s.windowSlots = s.windowIDs[:0], s.windowSlots[:0]
	for _, w := range windows {
		s.windowIDs, s.windowSlots = append(s.windowIDs, w.id), append(s.windowSlots, w.slot)
	}
	s.table.AppendKeys(to.Columns, s.windowIDs)
	starts, ends := to.Columns[len(s.Keys)], to.Columns[len(s.Keys)+1]
	starts.Truncate(to.Len) // a pane's key ends in its window's number, which is not output
	for _, w := range windows {
		starts.Ints, ends.Ints = append(starts.Ints, w.start), append(ends.Ints, w.end)
	}
	return s.windowSlots
}

func (s *windowState) free(windows []keyedWindow) {
	for _, w := range windows {
		if !w.borrowed {
			s.set.Free(w.slot)
		}
	}
}

func (s *windowState) archive(a *state.Archive) (ids, slots *state.IDs) {
	operator.RequireSettled(a, s.changed == nil || len(s.changed.list) == 0)
	s.results.Archive(a)
	return s.table.Archive(a), s.set.Archive(a)
}

func (s *windowState) bytes() int {
	size := s.table.Bytes() + s.set.Bytes() + s.results.Rows.Footprint()
	if s.changed != nil {
		size += lists.Footprint(s.changed.has) + lists.Footprint(s.changed.list)
	}
	return size
}
