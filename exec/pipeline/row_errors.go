package pipeline

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/rejects"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// rowErrors deals with the rows that boxes leave out, as the FailurePolicy says. It lists them as rejects, and
// counts those that are failing until they are retracted. It implements dataflow.RowErrors.
type rowErrors struct {
	runtime  *Runtime
	query    *Query
	options  Options
	host     *Host
	boxes    *dataflow.Network
	progress *Progress
	scans    *Scans
	result   *result

	failing      *failing.Set // nil unless failing rows are counted
	failingByBox []int64      // how many of those each box has rejected
	late, failed atomic.Int64 // all that have been listed; other goroutines read these
}

// start is called once the boxes have been built.
func (e *rowErrors) start() {
	e.failingByBox = make([]int64, len(e.boxes.Nodes()))
	for _, n := range e.boxes.Nodes() {
		if side := e.findLookupSide(n.Box); side != nil {
			n.CheckLeft(func(t *train.Train) (*train.Train, error) { return e.checkLookup(side, t) })
		}
	}
	if e.options.Failures != SkipFailures {
		e.failing = &failing.Set{}
	}
}

func (e *rowErrors) Bytes() int64 { return e.failing.Bytes() }

func (e *rowErrors) Late(t *train.Train, row, timeColumn int) {
	if !e.progress.countsRejects() {
		return
	}
	if len(t.Origins) > 0 {
		origin := int(t.Origins[row])
		if e.scans.current.skipped.Has(origin) {
			return
		}
		e.scans.current.skipped.Add(origin)
	}
	e.late.Add(1)
	times := t.Columns[timeColumn]
	arrival := train.Value{Type: times.Type, Int: times.Arrival(row)}
	e.list(rejects.Late, t, row, fmt.Sprintf("time %s came when the watermark was %s",
		codec.Format(times.Value(row), e.query.Env.Zone), codec.Format(arrival, e.query.Env.Zone)))
}

func (e *rowErrors) Reject(box *graph.Box, t *train.Train, row int, cause error) error {
	switch {
	case t.Diff(row) < 0: // a retraction: the row was listed when it was added
	case !e.scans.isContinuous():
		return cause
	default:
		e.skipFailed(t, row, cause)
	}
	if e.failing == nil {
		return nil
	}
	if e.failing.Add(e.describeFailure(t, row, cause), t.Diff(row)) {
		e.failingByBox[box.ID] += int64(t.Diff(row))
	}
	return e.holdOutput()
}

// skipFailed lists a failing row, unless the query is a cursor or a preview that will report it as an error.
func (e *rowErrors) skipFailed(t *train.Train, row int, cause error) {
	if e.progress.countsRejects() && (e.options.Persistent || e.options.Failures == SkipFailures) {
		e.failed.Add(1)
		e.list(rejects.Failed, t, row, sqlerr.From(cause).Message)
		e.host.RowSkipped(cause)
	}
}

// list adds a row to the rejects: the whole stored row if it can be traced to one, and otherwise what the box saw.
func (e *rowErrors) list(reason rejects.Reason, t *train.Train, row int, detail string) {
	time, serial := e.host.StampReject()
	if e.query.Echo || e.runtime.Rejects.Has(serial) {
		return
	}
	reject := rejects.Reject{Time: time, Query: e.options.Label, Reason: reason, Detail: detail, Role: e.query.Role, Inputs: e.scans.inputs.IDs()}
	if e.options.Name != nil {
		reject.Query = e.options.Name()
	}
	if e.scans.current != nil {
		reject.Relation = e.scans.current.stream.Relation().Label()
	}
	if whole, at := e.scans.trace(t, row); whole != nil {
		t, row = whole, at
	}
	reject.Data = string(rowformat.AppendCSV(nil, t, row, e.query.Env.Zone))
	e.runtime.Rejects.Add(reject, serial)
}

// describeFailure describes a row, and notes that the failing rows are about to change.
func (e *rowErrors) describeFailure(t *train.Train, row int, cause error) failing.Row {
	text := func(t *train.Train, row int) string {
		return string(rowformat.AppendCSV(nil, t, row, e.query.Env.Zone))
	}
	f, position := failing.NewRow(cause, text(t, row)), e.progress.stamp.Position
	var source *catalog.Relation // taken before the row is read, so that a column which is dropped meanwhile counts as dropped later
	if e.scans.current != nil {
		source = e.scans.current.stream.Relation()
	}
	if whole, at := e.scans.trace(t, row); whole != nil {
		f.TraceTo(source, text(whole, at))
		position = cmp.Or(e.scans.current.wholePosition(), position)
	}
	e.failing.NoteChange(position)
	return f
}

// holdOutput is called when the failing rows change, and carries out HoldOnFailure.
func (e *rowErrors) holdOutput() error {
	switch {
	case e.options.Failures != HoldOnFailure:
		return nil
	case e.boxes.BypassesNets(): // nothing is being retracted, so the failure stands
		return e.host.ShowFailing(e.progress.began.Contents)
	}
	return e.result.hold()
}

// showFailing tells the host of the rows that fail at the end of a commit, if they are counted.
func (e *rowErrors) showFailing(position int64) error {
	if e.failing == nil {
		return nil
	}
	if err := e.host.ShowFailing(position); err != nil {
		return err
	}
	e.failing.EndCommit()
	return nil
}

// archiveFailing saves or restores the failing rows, and reports whether the archive has them.
func (e *rowErrors) archiveFailing(a *state.Archive) (known bool) {
	if a.Version() >= state.WithFailingRows {
		known = e.failing != nil
		state.Bool(a, &known)
	} else if e.failing != nil && e.failed.Load() == 0 {
		e.failing.Presume()
		return false
	}
	if !known || !a.Check(e.failing != nil) {
		if a.Loading() {
			e.failing = nil
		}
		return false
	}
	e.failing.Archive(a)
	for box := range e.failingByBox {
		state.Int(a, &e.failingByBox[box])
	}
	return true
}
