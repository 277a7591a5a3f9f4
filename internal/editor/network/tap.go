package network

import (
	"fmt"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/monitor"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// maxBacklog bounds the input that is read again only so that a result does not start empty.
const maxBacklog = 1 << 20

// Place is a node, or an output port of one of its boxes.
type Place struct {
	Node     NodeID `json:"node"`
	Relation string `json:"relation"` // in place of Node
	Box      *int   `json:"box"`
	Port     int    `json:"port"`
}

// Tap finds the tap for a place. Its rows are to start with about the given number of recent ones.
type Tap struct {
	query.Tap
	within *catalog.Relation // the persistent query that has the port, if one does
	role   access.RoleID
}

// Check makes sure that the tap still shows what is running, to a role that may inspect that.
func (p Tap) Check(now *catalog.Snapshot) error {
	if p.within == nil {
		return nil
	}
	switch is := now.ByID(p.within.ID); {
	case is == nil:
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" has been dropped`, p.within.Name)
	case !now.MayInspect(p.role, is):
		return is.Target().Denied()
	case is.Query.Generation != p.within.Query.Generation:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `the query of "%s" has been replaced`, p.within.Name).WithHint("Choose an arc of the new one.")
	}
	return nil
}

// Tap finds a place, whose rows are to start with about so many recent ones.
func (v *View) Tap(at Place, recent int64) (Tap, error) {
	if (at.Node == "") == (at.Relation == "") {
		return Tap{}, sqlerr.New(sqlerr.InvalidParameterValue, `give either "node" or "relation"`)
	}
	if at.Relation != "" {
		named := v.Catalog.Labelled(at.Relation)
		if named == nil || named.IsBlock() {
			return Tap{}, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, at.Relation)
		}
		if !v.shows(named) {
			return Tap{}, named.Target().Denied()
		}
		at.Node = relationID(named.ID)
	}
	relation, q := v.relation(at.Node), v.queries[at.Node]
	if relation == nil && q == nil {
		return Tap{}, sqlerr.New(sqlerr.UndefinedObject, `the network has no node "%s"`, at.Node)
	}
	port, isResult, err := findPort(q, at)
	if err != nil {
		return Tap{}, err
	}
	if isResult && relation != nil {
		rows := v.rowsOf(relation)
		if rows == nil {
			return Tap{}, sqlerr.New(sqlerr.WrongObjectType, `source "%s" has no rows of its own`, relation.Name).WithHint("See those of the tables that it mirrors.")
		}
		return v.tapRelation(rows, recent), nil
	}
	tap := Tap{query.Tap{Port: port, Backlog: backlog(q, port.Box, recent)}, relation, v.Role}
	tap.Label = fmt.Sprintf("-- the rows that leave box %d of query %d", port.Box.ID, q.ID)
	if relation != nil {
		if tap.Zone, err = datetime.LoadZone(relation.Query.TimeZone); err != nil {
			return Tap{}, err
		}
	}
	return tap, v.checkBoxViews()
}

func (v *View) tapRelation(r *catalog.Relation, recent int64) Tap {
	if !r.IsStream() {
		recent = min(recent, 1) * maxBacklog // nothing has measured how selective a view is
	}
	return Tap{Tap: query.Tap{Relation: sqlfront.QuoteName(r.Schema, r.Name), Backlog: recent, Label: "-- the rows of " + r.Label()}}
}

// findPort finds the port at a place in a query, and reports whether that carries the query's result.
func findPort(q *monitor.QueryStatus, at Place) (port graph.Port, isResult bool, err error) {
	switch {
	case at.Box == nil && at.Port != 0:
		return port, false, sqlerr.New(sqlerr.InvalidParameterValue, `"port" needs "box"`)
	case at.Box == nil && q == nil:
		return port, true, nil
	case at.Box == nil:
		return q.Graph.Output().Inputs[0], true, nil
	case q == nil || *at.Box < 0 || *at.Box >= len(q.Graph.Boxes):
		return port, false, sqlerr.New(sqlerr.UndefinedObject, `node "%s" has no box %d`, at.Node, *at.Box)
	}
	port = graph.Port{Box: q.Graph.Boxes[*at.Box], Index: at.Port}
	if _, isFilter := port.Box.Spec.(*graph.Filter); at.Port != 0 && (!isFilter || at.Port != graph.FalsePort) {
		return port, false, sqlerr.New(sqlerr.UndefinedObject, "box %d has no output port %d", *at.Box, at.Port)
	}
	result := q.Graph.Output().Inputs[0]
	if port.Box == q.Graph.Output() {
		port = result
	}
	return port, port == result, nil
}

// backlog estimates the input that gives so many rows at a box, from what the query has done so far.
// It allows twice as much, for the rows that take a Filter's other port and for windows that are still open.
func backlog(q *monitor.QueryStatus, box *graph.Box, rows int64) int64 {
	var read int64
	for id, other := range q.Graph.Boxes {
		if _, isScan := other.Spec.(*graph.Scan); isScan {
			read += q.Meters[id].RowsOut
		}
	}
	perRow := float64(maxBacklog)
	if sent := q.Meters[box.ID].RowsOut; sent > 0 {
		perRow = max(1, float64(read)/float64(sent))
	}
	return int64(min(2*perRow*float64(rows), maxBacklog))
}
