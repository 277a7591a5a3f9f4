package exec

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"aurora-sql/internal/access"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/rowformat"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
)

// So many rejected rows are kept, and so much of the text of each.
const (
	maxRejects    = 10_000
	maxRejectText = 8 << 10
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

// rejectRing keeps the newest rejects.
type rejectRing struct {
	mu      sync.Mutex
	rejects []Reject
	oldest  int
}

// Reject records a rejected row, at the present time.
func (e *Engine) Reject(reject Reject) {
	reject.Time, reject.Detail, reject.Data = e.now(), excerpt(reject.Detail), excerpt(reject.Data)
	r := &e.rejects
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.rejects) < maxRejects {
		r.rejects = append(r.rejects, reject)
		return
	}
	r.rejects[r.oldest] = reject
	r.oldest = (r.oldest + 1) % maxRejects
}

// Rejects lists the newest rejected rows, oldest first.
func (e *Engine) Rejects() []Reject {
	r := &e.rejects
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(r.rejects[r.oldest:], r.rejects[:r.oldest])
}

// excerpt makes any bytes into text of bounded length.
func excerpt(text string) string {
	if len(text) > maxRejectText {
		text = text[:maxRejectText] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func (p *pipeline) skipLate(t *train.Train, row, timeColumn int) {
	if p.silent {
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

func (p *pipeline) skipFailed(t *train.Train, row int, cause error) {
	if !p.silent {
		p.errorRows.Add(1)
		p.reject(Failed, t, row, sqlerr.From(cause).Message)
		p.host.rowFailed(cause)
	}
}

// reject shows the whole stored row if the rejected one can be traced to it, and else what the box saw.
func (p *pipeline) reject(reason Reason, t *train.Train, row int, detail string) {
	if p.Echo {
		return
	}
	reject := Reject{Query: p.label, Reason: reason, Detail: detail, Role: p.Role}
	for _, s := range p.scans {
		reject.Inputs = append(reject.Inputs, s.spec.Stream)
	}
	if s := p.current; s != nil {
		reject.Relation = s.spec.Name
		if len(t.Origins) > 0 {
			if whole, at := s.whole(int(t.Origins[row])); whole != nil {
				t, row = whole, at
			}
		}
	}
	reject.Data = string(rowformat.AppendCSV(nil, t, row, p.Env.Zone))
	p.engine.Reject(reject)
}
