package network

import (
	"aurora-sql/exec/monitor"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/explain"
)

// maxOpened bounds the queries whose boxes are described at once.
const maxOpened = 200

// Inside is the boxes of one query.
type Inside struct {
	SQL   string      `json:"sql"`
	Boxes []Box       `json:"boxes"`
	Arcs  []graph.Arc `json:"arcs"`
}

// Box is a running box, with its figures.
type Box struct {
	ID         int      `json:"id"`
	Kind       string   `json:"kind"`
	Modifier   string   `json:"modifier"`
	Node       NodeID   `json:"node,omitempty"` // what a Scan reads
	Shedding   bool     `json:"shedding,omitempty"`
	Columns    []Column `json:"columns"`
	Retracts   bool     `json:"retracts,omitempty"`
	RowsIn     int64    `json:"rows_in"`
	RowsOut    int64    `json:"rows_out"`
	Rate       float64  `json:"rate,omitempty"`
	RateIn     float64  `json:"rate_in,omitempty"`
	Queued     int64    `json:"queued,omitempty"`
	CostNanos  float64  `json:"cost_ns,omitempty"`
	StateBytes int64    `json:"state_bytes,omitempty"`
}

// Column is a column of an arc or of a relation.
type Column struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	IsTime bool   `json:"is_time,omitempty"`
}

// Boxes describes the boxes of those of some nodes that are running queries.
func (v *View) Boxes(nodes []NodeID) (map[NodeID]Inside, error) {
	if len(nodes) > maxOpened {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "at most %d queries can be opened at once", maxOpened)
	}
	if err := v.checkBoxViews(); err != nil {
		return nil, err
	}
	opened := map[NodeID]Inside{}
	for _, id := range nodes {
		if q := v.queries[id]; q != nil {
			opened[id] = v.inside(id, q)
		}
	}
	return opened, nil
}

func (v *View) checkBoxViews() error { return v.CheckViews("aurora.boxes", "aurora.arcs") }

func (v *View) inside(node NodeID, q *monitor.QueryStatus) Inside {
	inside, now := Inside{SQL: q.SQL, Arcs: q.Graph.Arcs()}, v.monitor.clock.Now()
	for id, modifier := range explain.Modifiers(q.Graph, v.Zone) {
		running, meter := q.Graph.Boxes[id], q.Meters[id]
		rate := func(in bool, rows int64) float64 {
			return v.monitor.rates.of(counter{node, q.ID, id, len(q.Meters), in}, reading{now, rows})
		}
		box := Box{
			ID: id, Kind: running.Spec.Kind(), Modifier: modifier, Columns: []Column{}, Retracts: running.Schema.Retracts,
			RowsIn: meter.RowsIn, RowsOut: meter.RowsOut, RateIn: rate(true, meter.RowsIn), Rate: rate(false, meter.RowsOut),
			Queued: meter.Queued, CostNanos: rounded(float64(meter.Nanos) / float64(max(meter.RowsIn, 1))), StateBytes: meter.StateBytes,
		}
		_, box.Shedding = running.Spec.(*graph.Shed)
		if scan, ok := running.Spec.(*graph.Scan); ok && v.shows(v.Catalog.ByID(scan.Stream)) {
			box.Node = relationID(scan.Stream)
		}
		for _, column := range running.Schema.Columns {
			box.Columns = append(box.Columns, Column{column.Name, column.Type.String(), column.IsTime})
		}
		inside.Boxes = append(inside.Boxes, box)
	}
	return inside
}
