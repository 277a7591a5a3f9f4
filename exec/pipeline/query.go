package pipeline

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/qos"
	"aurora-sql/exec/dataflow"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/retention"
)

// Query is a graph that is ready to run.
type Query struct {
	Graph *graph.Graph
	Env   eval.Env
	Since graph.Since
	SQL   string
	Role  access.RoleID // for whom a cursor runs
	// Echo says that the query repeats the work of another. Its rejected rows are not listed, or they would show twice.
	Echo bool

	// The rest is for persistent queries.

	// Value is the utility of its rows by ValueColumn, which is graph.None if it has none.
	Value       qos.Curve
	ValueColumn int
	// ExpiresRows says that its last Expire box is the retention of a materialized view. It is set when the query is started.
	ExpiresRows bool
	// Handover is set if it takes over from a query that it replaces.
	Handover *catalog.Handover
	// Lookups has earlier positions from which to follow some tables, so that replayed rows look up what they did before.
	Lookups map[uint64]int64
	// Invalid says why a stored query cannot run. Its graph then only names its inputs.
	Invalid error
}

// Validate makes sure that a query's boxes can be built. The streams that it reads need not exist yet.
func (query Query) Validate() error { return dataflow.Validate(query.Graph, &query.Env) }

// retentionHolds lets the restore of a backup put off a view's retention. The view's other Expire boxes stand
// for now(), which never waits.
func (query Query) retentionHolds(log *commitlog.Log) func(box int) retention.Holds {
	if !query.ExpiresRows {
		return nil
	}
	for _, last := range slices.Backward(query.Graph.Boxes) {
		if _, ok := last.Spec.(*graph.Expire); ok {
			return func(box int) retention.Holds {
				if box != last.ID && !query.Graph.Boxes[box].Spec.(*graph.Expire).IsCopy {
					return nil
				}
				return log.Holds()
			}
		}
	}
	return nil
}
