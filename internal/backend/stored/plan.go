// Package stored turns the definitions in the catalog into what runs: plans, the engine's queries, and
// the log's description of a relation. It also tells whether two definitions do the same work.
//
// The catalog stores a query as SQL text, with what its names meant and the settings under which it was written. DDL and recovery
// both start it from that form, so it behaves the same before and after a restart.
package stored

import (
	"maps"

	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Environment is what a statement needs to be translated against some definitions.
func Environment(among *catalog.Snapshot, at *eval.Env) *translate.Env {
	return &translate.Env{Catalog: among, SystemView: sysview.Columns, Eval: at}
}

// Reader writes stored texts for someone who has a search path and a time zone.
func Reader(among *catalog.Snapshot, path catalog.Path, zone *datetime.Zone) translate.Reader {
	return translate.Reader{Catalog: among, SystemView: sysview.Columns, Path: path, Zone: zone}
}

// Plan translates a stored query, and returns the environment in which its expressions are evaluated.
func Plan(relation *catalog.Relation, among *catalog.Snapshot) (*translate.Plan, eval.Env, error) {
	zone, err := datetime.LoadZone(relation.Query.TimeZone)
	at := eval.Env{Zone: zone, Style: relation.Query.Style, Format1: relation.Query.Format1, Now: relation.Query.Time, Seed: uint64(relation.Query.Time) ^ relation.ID}
	if err != nil {
		return nil, at, err
	}
	plan, err := translate.Stored(relation, Environment(among, &at))
	return plan, at, err
}

// Query translates and optimizes a persistent query for the engine.
func Query(relation *catalog.Relation, among *catalog.Snapshot) (pipeline.Query, error) {
	plan, at, err := Plan(relation, among)
	if err != nil {
		return pipeline.Query{}, err
	}
	return pipeline.Query{
		Graph: rewrite.Optimize(plan.Graph), Env: at, Since: Since(relation, plan), Handover: relation.Query.Handover, Lookups: relation.Query.LookedUp, SQL: relation.Query.SQL,
		Value: relation.Options.Quality.Value, ValueColumn: valueColumn(relation),
	}, nil
}

// Since is where a stored query starts.
func Since(relation *catalog.Relation, plan *translate.Plan) graph.Since {
	if relation.Query.Rebuilt && plan.Since.Kind == graph.SinceNow {
		return graph.Since{Kind: graph.SinceBeginning}
	}
	return plan.Since
}

// ReadFrom gives, for each stream, the first position that has gone into the state of a persistent query. It takes the result of Since.
func ReadFrom(relation *catalog.Relation, since graph.Since) map[uint64]int64 {
	starts := maps.Clone(relation.Query.Starts)
	if since.Kind == graph.SinceNow {
		for id := range starts {
			starts[id] = max(starts[id], relation.Query.Position+1)
		}
	}
	return starts
}

// valueColumn is the column of a query's graph that qos_value names, or graph.None.
func valueColumn(relation *catalog.Relation) int {
	if len(relation.Options.Quality.Value) == 0 {
		return graph.None
	}
	return relation.Slot(relation.ColumnIndex(relation.Options.Quality.Column))
}
