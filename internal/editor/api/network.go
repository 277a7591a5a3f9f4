package api

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"aurora-sql/exec/rejects"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/network"
	"aurora-sql/internal/value/datetime"
)

const defaultRejects = "200"

func (s *service) viewer(r *request) sysview.Viewer {
	return s.db.Viewer(s.db.Catalog(), r.caller.Current, r.caller.Zone)
}

func (s *service) shape(r *request) (any, error) {
	view, err := s.monitor.Look(s.viewer(r))
	if err != nil {
		return nil, err
	}
	return view.Shape(), nil
}

// lookAtNodes also gives the nodes that the URL names.
func (s *service) lookAtNodes(r *request) (view *network.View, nodes []network.NodeID, err error) {
	given, err := r.parameters("node")
	if err != nil {
		return nil, nil, err
	}
	for _, id := range given["node"] {
		nodes = append(nodes, network.NodeID(id))
	}
	view, err = s.monitor.Look(s.viewer(r))
	return view, nodes, err
}

func (s *service) figures(r *request) (any, error) {
	view, nodes, err := s.lookAtNodes(r)
	if err != nil {
		return nil, err
	}
	return view.Figures(nodes)
}

func (s *service) boxes(r *request) (any, error) {
	view, nodes, err := s.lookAtNodes(r)
	if err != nil {
		return nil, err
	}
	opened, err := view.Boxes(nodes)
	return object{"nodes": opened}, err
}

type reject struct {
	Time     time.Time      `json:"time"`
	Relation string         `json:"relation"`
	Query    string         `json:"query"`
	Reason   rejects.Reason `json:"reason"`
	Detail   string         `json:"detail"`
	Data     string         `json:"data"`
}

func (s *service) rejects(r *request) (any, error) {
	given, err := r.parameters("relation", "query", "reason", "limit")
	if err != nil {
		return nil, err
	}
	limit, err := strconv.Atoi(cmp.Or(given.Get("limit"), defaultRejects))
	if err != nil || limit < 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"limit" must be a whole number`)
	}
	if !slices.Contains([]rejects.Reason{"", rejects.Late, rejects.Failed, rejects.Malformed}, rejects.Reason(given.Get("reason"))) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"reason" must be %s, %s or %s`, rejects.Late, rejects.Failed, rejects.Malformed)
	}
	viewer := s.viewer(r)
	if err := viewer.CheckViews("aurora.rejects"); err != nil {
		return nil, err
	}
	matches := func(name, value string) bool { return cmp.Or(given.Get(name), value) == value }
	total, list := 0, []reject{}
	for _, row := range slices.Backward(viewer.Rejects()) {
		if !matches("relation", row.Relation) || !matches("query", row.Query) || !matches("reason", string(row.Reason)) {
			continue
		}
		if total++; total <= limit {
			list = append(list, reject{datetime.ToTime(row.Time).UTC(), row.Relation, row.Query, row.Reason, row.Detail, row.Data})
		}
	}
	return object{"total": total, "rejects": list}, nil
}
