package pipeline

import (
	"fmt"

	"aurora-sql/exec/rejects"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// countsRejects is false while the pipeline only fills its boxes with what came before its output began.
func (p *Pipeline) countsRejects() bool {
	if p.outputFrom > 0 {
		return p.stamp.Position >= p.outputFrom
	}
	return !p.silent
}

func (p *Pipeline) skipLate(t *train.Train, row, timeColumn int) {
	if !p.countsRejects() {
		return
	}
	if len(t.Origins) > 0 {
		origin := int(t.Origins[row])
		if p.current.skipped.Has(origin) {
			return
		}
		p.current.skipped.Add(origin)
	}
	p.lateRows.Add(1)
	times := t.Columns[timeColumn]
	arrival := train.Value{Type: times.Type, Int: times.Arrival(row)}
	p.reject(rejects.Late, t, row, fmt.Sprintf("time %s came when the watermark was %s",
		codec.Format(times.Value(row), p.query.Env.Zone), codec.Format(arrival, p.query.Env.Zone)))
}

// skipFailed lists a failing row, unless the pipeline is ad hoc and will end with the error.
func (p *Pipeline) skipFailed(t *train.Train, row int, cause error) {
	if p.countsRejects() && (p.options.Persistent || p.options.Failures == SkipFailures) {
		p.errorRows.Add(1)
		p.reject(rejects.Failed, t, row, sqlerr.From(cause).Message)
		p.host.RowSkipped(cause)
	}
}

// reject lists the whole stored row if the rejected one can be traced to it, and otherwise what the box saw.
func (p *Pipeline) reject(reason rejects.Reason, t *train.Train, row int, detail string) {
	time, serial := p.host.StampReject()
	if p.query.Echo || p.runtime.Rejects.Has(serial) {
		return
	}
	reject := rejects.Reject{Time: time, Query: p.options.Label, Reason: reason, Detail: detail, Role: p.query.Role, Inputs: p.inputs.IDs()}
	if p.current != nil {
		reject.Relation = p.current.spec.Name
	}
	if whole, at := p.trace(t, row); whole != nil {
		t, row = whole, at
	}
	reject.Data = string(rowformat.AppendCSV(nil, t, row, p.query.Env.Zone))
	p.runtime.Rejects.Add(reject, serial)
}

// trace finds the stored row from which a row comes, or gives nil.
func (p *Pipeline) trace(t *train.Train, row int) (*train.Train, int) {
	if p.current == nil || len(t.Origins) == 0 {
		return nil, 0
	}
	return p.current.whole(int(t.Origins[row]))
}
