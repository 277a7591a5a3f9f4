package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// early is a window box with EARLY. The box inside it sends closed windows as ever. At the end of a
// commit this takes back the drafts of each id that changed, and shows its open windows anew. All of
// that goes through a net, where a window that closes just as it was shown cancels out.
type early struct {
	windowBox
	net *net

	drafts  *rowstore.Store
	columns []int          // all of the output's
	newest  []rowstore.Ref // by id: one of its drafts, or rowstore.None
	older   []rowstore.Ref // by draft: the next of the same id
	failed  failureMap     // by draft, for those that were rejected and not sent
	stale   changeSender

	open        []keyedWindow
	fresh, kept *train.Train
	rows, refs  []int32
}

// earlyTimer is an early box whose windows close by the clock.
type earlyTimer struct {
	*early
	Timer
}

// netOutlet leads a box's rows into a net, and leaves its other dealings with the query as they are.
type netOutlet struct {
	Outlet
	net *net
}

func (o netOutlet) Send(port int, t *train.Train) error {
	if err := o.Poll(); err != nil {
		return err
	}
	return o.net.Push(port, t)
}

func newEarly(node *graph.Box, spec graph.Windowed, out Outlet, env *eval.Env) (Box, error) {
	e := &early{
		net: newNet(node, out), drafts: rowstore.New(node.Schema.Columns), columns: lists.UpTo[int](len(node.Schema.Columns)),
		fresh: train.New(node.Schema.Types()), kept: train.New(node.Schema.Types()),
	}
	out = netOutlet{out, e.net}
	e.stale = changeSender{outbox: newOutbox(node.Schema, out), store: e.drafts}
	var err error
	if e.windowBox, err = newWindowBox(node, spec, out, env); err != nil {
		return nil, err
	}
	if timer, ok := e.windowBox.(Timer); ok {
		return earlyTimer{e, timer}, nil
	}
	return e, nil
}

func (e *early) Settle() error {
	s := e.common()
	for len(e.newest) < s.table.Span() {
		e.newest = append(e.newest, rowstore.None)
	}
	ids := s.changed.take()
	if err := e.takeBack(ids); err != nil {
		return err
	}
	for i, id := range ids {
		if s.table.Has(id) {
			e.open = e.appendOpen(e.open, id)
		}
		if len(e.open) < train.TargetRows && i < len(ids)-1 {
			continue
		}
		for windows := range slices.Chunk(e.open, train.TargetRows) {
			if err := e.show(windows); err != nil {
				return err
			}
		}
		e.open = e.open[:0]
	}
	return e.net.Settle()
}

func (e *early) takeBack(ids []int32) error {
	e.refs = e.refs[:0]
	for _, id := range ids {
		for ref := e.newest[id]; ref != rowstore.None; ref = e.older[ref] {
			e.refs = append(e.refs, ref)
			if err := e.takeBackDraft(ref); err != nil {
				return err
			}
		}
		e.newest[id] = rowstore.None
	}
	err := e.stale.flush()
	e.drafts.Free(e.refs)
	return err
}

func (e *early) takeBackDraft(ref rowstore.Ref) error {
	if e.failed[ref] != nil {
		return e.failed.retract(e.stale.Outlet, ref, e.drafts, ref)
	}
	return e.stale.put(ref, takenBack, 1)
}

// show sends drafts of some open windows, and rejects those that cannot be computed.
func (e *early) show(windows []keyedWindow) error {
	s := e.common()
	e.fresh.Reset()
	failures := s.set.Results(s.lead(e.fresh, windows), e.fresh.Columns[len(e.columns)-s.set.Calls():])
	e.fresh.Len, e.rows = len(windows), lists.AppendUpTo(e.rows[:0], len(windows))
	e.refs = e.drafts.Add(e.refs[:0], e.fresh, e.columns, e.rows)
	e.older, e.rows = lists.Extend(e.older, e.drafts.Span()), e.rows[:0]
	for row, w := range windows {
		ref, cause := e.refs[row], s.checkBounds(w)
		e.older[ref], e.newest[w.id] = e.newest[w.id], ref
		if len(failures) > 0 && failures[0].Row == row {
			cause, failures = failures[0].Err, failures[1:]
		}
		if cause == nil {
			e.rows = append(e.rows, int32(row))
		} else if err := e.failed.reject(e.stale.Outlet, ref, e.drafts, ref, cause); err != nil {
			return err
		}
	}
	s.free(windows)
	e.kept.Select(e.fresh, e.rows)
	return e.stale.Send(0, e.kept)
}

func (e *early) End(port int) error {
	if err := e.windowBox.End(port); err != nil {
		return err
	}
	return e.Settle()
}

func (e *early) Archive(a *state.Archive) {
	e.windowBox.Archive(a)
	e.net.Archive(a)
	ids, drafts := e.common().table.IDs(a), e.drafts.Archive(a)
	a.IDsBy(ids, &e.newest, drafts)
	a.IDsBy(drafts, &e.older, drafts)
	for ref := range drafts.All() {
		e.failed.archive(a, ref)
	}
}

func (e *early) StateBytes() int {
	return e.windowBox.StateBytes() + e.net.StateBytes() + e.drafts.Bytes() + lists.Footprint(e.newest) + lists.Footprint(e.older) + lists.Footprint(e.refs) + lists.Footprint(e.open) + e.failed.bytes()
}

// idSet is a set of small numbers, in the order in which they were added.
type idSet struct {
	has  train.Bitmap
	list []int32
}

func (s *idSet) add(ids []int32) {
	for _, id := range ids {
		if !s.has.Has(int(id)) {
			s.has.Add(int(id))
			s.list = append(s.list, id)
		}
	}
}

// take empties the set, and lends its members until the next add.
func (s *idSet) take() []int32 {
	ids := s.list
	for _, id := range ids {
		s.has.Remove(int(id))
	}
	s.list = ids[:0]
	return ids
}
