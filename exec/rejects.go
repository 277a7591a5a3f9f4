package exec

import (
	"fmt"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// Reason says why a row was rejected.
type Reason string

// The reasons.
const (
	Late      Reason = "late"
	Failed    Reason = "error"
	Malformed Reason = "malformed"
)

// Reject is a row that a query skipped, or a line that a COPY did.
type Reject struct {
	Time     int64
	Relation string
	Query    string
	Reason   Reason
	Detail   string
	Data     string
	Inputs   []uint64      // the relations that its data may have come from
	Role     access.RoleID // of the cursor that skipped it
}

// Reject records a rejected row, at the present time.
func (e *Engine) Reject(reject Reject) {
	reject.Time = e.now()
	e.rejects.add(reject, rejectSerial{})
}

// excerpt makes any bytes into text of bounded length.
func excerpt(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// countsRejects is false while the pipeline only fills its boxes with what came before its output began.
func (p *pipeline) countsRejects() bool {
	if p.outputFrom > 0 {
		return p.stamp.Position >= p.outputFrom
	}
	return !p.silent
}

func (p *pipeline) skipLate(t *train.Train, row, timeColumn int) {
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
	watermark := train.Value{Type: times.Type, Int: times.Arrival(row)}
	p.reject(Late, t, row, fmt.Sprintf("time %s came when the watermark was %s",
		codec.Format(times.Value(row), p.Env.Zone), codec.Format(watermark, p.Env.Zone)))
}

// skipFailed lists a failing row, unless it is a cursor's that ends with the error.
func (p *pipeline) skipFailed(t *train.Train, row int, cause error) {
	if p.countsRejects() && (!p.adHoc || !p.keepsFailures) {
		p.errorRows.Add(1)
		p.reject(Failed, t, row, sqlerr.From(cause).Message)
		p.host.rowFailed(cause)
	}
}

// reject shows the whole stored row if the rejected one can be traced to it, and else what the box saw.
func (p *pipeline) reject(reason Reason, t *train.Train, row int, detail string) {
	time, serial := p.host.rejectStamp()
	if p.Echo || p.engine.rejects.has(serial) {
		return
	}
	reject := Reject{Time: time, Query: p.label, Reason: reason, Detail: detail, Role: p.Role, Inputs: p.scanned()}
	if p.current != nil {
		reject.Relation = p.current.spec.Name
	}
	if whole, at := p.trace(t, row); whole != nil {
		t, row = whole, at
	}
	reject.Data = string(rowformat.AppendCSV(nil, t, row, p.Env.Zone))
	p.engine.rejects.add(reject, serial)
}

// trace finds the stored row from which a row comes, or gives nil.
func (p *pipeline) trace(t *train.Train, row int) (*train.Train, int) {
	if p.current == nil || len(t.Origins) == 0 {
		return nil, 0
	}
	return p.current.whole(int(t.Origins[row]))
}

func (c *Cursor) rejectStamp() (int64, rejectSerial) { return c.engine.now(), rejectSerial{} }

// rejectStamp depends on the log alone, so that a replay gives each reject the same again.
func (q *persistent) rejectStamp() (int64, rejectSerial) {
	serial := rejectSerial{q.derived.relation().ID, q.definition.Generation, q.lateRows.Load() + q.errorRows.Load()}
	return max(q.stamp.Time, q.definition.Time), serial
}
