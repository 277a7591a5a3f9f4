package windowed

import (
	"slices"

	"aurora-sql/boxes/changes"
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// earlyWindows is a window box with EARLY, which also sends a provisional row for each open window. The box inside
// it sends closed windows as usual. At the end of a commit, the provisional rows of each id that changed are
// retracted and sent afresh. All of that goes through a Net, so a window that closes with the values that it was
// last sent with causes no output.
type earlyWindows struct {
	windowBox
	net *changes.Net

	provisional *rowstore.Store
	columns     []int          // all of the output's
	newest      []rowstore.Ref // by id: one of its provisional rows, or rowstore.None
	older       []rowstore.Ref // by provisional row: the next of the same id
	failed      emit.Failures  // by provisional row, for those that were rejected and not sent
	out         emit.Changes

	open        []keyedWindow
	fresh, kept *train.Train
	rows, refs  []int32
}

// earlyTimer is an earlyWindows whose windows close by the clock.
type earlyTimer struct {
	*earlyWindows
	operator.Timer
}

// netOutlet diverts the rows that a box sends into a Net. Its other calls go to the query's outlet.
type netOutlet struct {
	operator.Outlet
	net *changes.Net
}

func (o netOutlet) Send(port int, t *train.Train) error {
	if err := o.Poll(); err != nil {
		return err
	}
	return o.net.Push(port, t)
}

// allowEarly makes a window box, and wraps it in earlyWindows if its spec says EARLY.
func allowEarly[S graph.Windowed](
	newBox func(*graph.Box, S, operator.Outlet, *eval.Env) (windowBox, error),
	node *graph.Box, spec S, out operator.Outlet, env *eval.Env,
) (operator.Box, error) {
	if !spec.Common().Early {
		return newBox(node, spec, out, env)
	}
	e := &earlyWindows{
		net: changes.NetOf(node.Schema, out), provisional: rowstore.New(node.Schema.Columns),
		columns: lists.UpTo[int](len(node.Schema.Columns)),
		fresh:   train.New(node.Schema.Types()), kept: train.New(node.Schema.Types()),
	}
	out = netOutlet{out, e.net}
	e.out = emit.NewChanges(node.Schema, out, e.provisional)
	var err error
	if e.windowBox, err = newBox(node, spec, out, env); err != nil {
		return nil, err
	}
	if timer, ok := e.windowBox.(operator.Timer); ok {
		return earlyTimer{e, timer}, nil
	}
	return e, nil
}

func (e *earlyWindows) Settle() error {
	s := e.common()
	for len(e.newest) < s.table.Span() {
		e.newest = append(e.newest, rowstore.None)
	}
	ids := s.changed.take()
	if err := e.retractProvisional(ids); err != nil {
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
			if err := e.sendProvisional(windows); err != nil {
				return err
			}
		}
		e.open = e.open[:0]
	}
	return e.net.Settle()
}

func (e *earlyWindows) retractProvisional(ids []int32) error {
	e.refs = e.refs[:0]
	for _, id := range ids {
		for ref := e.newest[id]; ref != rowstore.None; ref = e.older[ref] {
			e.refs = append(e.refs, ref)
			if err := e.retractRow(ref); err != nil {
				return err
			}
		}
		e.newest[id] = rowstore.None
	}
	err := e.out.Flush()
	e.provisional.Free(e.refs)
	return err
}

func (e *earlyWindows) retractRow(ref rowstore.Ref) error {
	if e.failed[ref] != nil {
		return e.failed.Retract(e.out.Outlet, ref, e.provisional, ref)
	}
	return e.out.Put(ref, train.Retraction, 1)
}

// sendProvisional sends a provisional row for each of some open windows, and rejects those that cannot be computed.
func (e *earlyWindows) sendProvisional(windows []keyedWindow) error {
	s := e.common()
	e.fresh.Reset()
	failures := s.set.Results(s.appendKeysAndBounds(e.fresh, windows), e.fresh.Columns[len(e.columns)-s.set.Calls():])
	e.fresh.Len, e.rows = len(windows), lists.AppendUpTo(e.rows[:0], len(windows))
	e.refs = e.provisional.Add(e.refs[:0], e.fresh, e.columns, e.rows)
	e.older, e.rows = lists.Extend(e.older, e.provisional.Span()), e.rows[:0]
	for row, w := range windows {
		ref, cause := e.refs[row], s.checkBounds(w)
		e.older[ref], e.newest[w.id] = e.newest[w.id], ref
		if len(failures) > 0 && failures[0].Row == row {
			cause, failures = failures[0].Err, failures[1:]
		}
		if cause == nil {
			e.rows = append(e.rows, int32(row))
		} else if err := e.failed.Reject(e.out.Outlet, ref, e.provisional, ref, cause); err != nil {
			return err
		}
	}
	s.free(windows)
	e.kept.Select(e.fresh, e.rows)
	return e.out.Send(0, e.kept)
}

func (e *earlyWindows) End(port int) error {
	if err := e.windowBox.End(port); err != nil {
		return err
	}
	return e.Settle()
}

func (e *earlyWindows) Archive(a *state.Archive) {
	e.windowBox.Archive(a)
	e.net.Archive(a)
	ids, refs := e.common().table.IDs(a), e.provisional.Archive(a)
	a.IDsBy(ids, &e.newest, refs)
	a.IDsBy(refs, &e.older, refs)
	for ref := range refs.All() {
		e.failed.Archive(a, ref)
	}
}

func (e *earlyWindows) StateBytes() int {
	return e.windowBox.StateBytes() + e.net.StateBytes() + e.provisional.Bytes() + lists.Footprint(e.newest) +
		lists.Footprint(e.older) + lists.Footprint(e.refs) + lists.Footprint(e.open) + e.failed.Bytes()
}
