package network

import (
	"cmp"
	"time"

	"aurora-sql/exec/monitor"
	"aurora-sql/graph"
	"aurora-sql/internal/value/codec"
)

// Readings is the figures of some nodes at one time.
type Readings struct {
	Version string              `json:"version"` // that of the Shape
	Time    time.Time           `json:"time"`
	Nodes   map[NodeID]*Figures `json:"nodes"`
}

// Figures reads the figures of some nodes, or of all if none are named.
type Figures struct {
	State       string   `json:"state,omitempty"`
	Error       string   `json:"error,omitempty"`
	Rows        int64    `json:"rows,omitempty"`
	Bytes       int64    `json:"bytes,omitempty"`
	Watermark   string   `json:"watermark,omitempty"`
	Rate        float64  `json:"rate,omitempty"`
	RateIn      float64  `json:"rate_in,omitempty"`
	Queued      int64    `json:"queued,omitempty"`
	Lag         int64    `json:"lag,omitempty"`
	DelayMs     float64  `json:"delay_ms,omitempty"`
	WaitingFor  string   `json:"waiting_for,omitempty"`
	StateBytes  int64    `json:"state_bytes,omitempty"`
	LateRows    int64    `json:"late_rows,omitempty"`
	ErrorRows   int64    `json:"error_rows,omitempty"`
	FailingRows int64    `json:"failing_rows,omitempty"`
	ShedRows    int64    `json:"shed_rows,omitempty"`
	Utility     *float64 `json:"utility,omitempty"`
	Drops       int      `json:"drops,omitempty"`
}

// Figures reads those of some nodes or, given none, of all.
func (v *View) Figures(wanted []NodeID) (Readings, error) {
	if err := v.CheckViews("aurora.streams", "aurora.connectors"); err != nil {
		return Readings{}, err
	}
	out := Readings{v.version(), v.monitor.clock.Now().UTC(), map[NodeID]*Figures{}}
	rate := func(c counter, rows int64) float64 { return v.monitor.rates.of(c, reading{out.Time, rows}) }
	isWanted := map[NodeID]bool{}
	for _, id := range wanted {
		isWanted[id] = true
	}
	figuresOf := func(id NodeID) *Figures {
		if out.Nodes[id] == nil && (len(wanted) == 0 || isWanted[id]) {
			out.Nodes[id] = &Figures{}
		}
		return out.Nodes[id]
	}

	for id, q := range v.queries {
		if f := figuresOf(id); f != nil {
			rowsIn := f.takeQuery(q)
			f.RateIn = rate(counter{node: id, query: q.ID, in: true}, rowsIn)
			f.Rate = rate(counter{node: id, query: q.ID}, q.Meters[q.Graph.Output().ID].RowsOut)
		}
	}
	for _, s := range v.Streams() {
		id := relationID(s.Relation.ID)
		if f := figuresOf(id); f != nil {
			if f.Rows, f.Bytes = s.Rows, s.Bytes; !s.Relation.IsPersistent() {
				f.Rate = rate(counter{node: id}, s.RowsEver)
			}
			if !s.Watermark.Null {
				f.Watermark = codec.Format(s.Watermark, v.Zone)
			}
		}
	}
	for _, c := range v.Connectors() {
		if id := relationID(c.Relation.ID); v.shows(c.Relation) && figuresOf(id) != nil {
			out.Nodes[id] = &Figures{
				State: string(c.State), Error: c.LastError, Rows: c.Rows, Rate: rate(counter{node: id}, c.Rows), Lag: c.Lag, ErrorRows: c.Skipped,
			}
		}
	}
	return out, nil
}

// takeQuery fills in the figures of a query, and counts the rows that it has read.
func (f *Figures) takeQuery(q *monitor.QueryStatus) (rowsIn int64) {
	f.State, f.Error, f.Lag, f.WaitingFor = q.State(), cmp.Or(q.Failure, q.RowFailure), q.Lag, q.WaitingFor
	f.DelayMs = rounded(float64(max(q.Delay, q.OutputDelay)) / 1000)
	f.LateRows, f.ErrorRows, f.FailingRows, f.ShedRows = q.LateRows, q.ErrorRows, q.FailingRows, q.ShedRows
	if q.HasUtility {
		f.Utility = &q.Utility
	}
	for id, box := range q.Graph.Boxes {
		meter := q.Meters[id]
		f.Queued, f.StateBytes = f.Queued+meter.Queued, f.StateBytes+meter.StateBytes
		switch box.Spec.(type) {
		case *graph.Scan:
			rowsIn += meter.RowsOut
		case *graph.Shed:
			f.Drops++
		}
	}
	return rowsIn
}
