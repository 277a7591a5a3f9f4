package database

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
)

// startInvalid stands in for a stored query that cannot run, as when a later release has stopped accepting its
// text. The relation then shows as failed, and keeps its rows and its unread input until it is replaced or dropped.
func (db *Database) startInvalid(relation *catalog.Relation, among *catalog.Snapshot, cause error) error {
	endless := graph.Schema{Endless: true}
	inputs := &graph.Box{Spec: &graph.Union{}, Schema: endless}
	for _, input := range among.Expanded(relation.Uses()) {
		if !input.IsStored() {
			continue
		}
		scan := &graph.Scan{Stream: input.ID, Name: input.Name}
		if input.HasContents() {
			scan.Contents = &graph.Contents{}
		}
		inputs.Inputs = append(inputs.Inputs, graph.Port{Box: &graph.Box{Spec: scan, Schema: endless}})
	}
	output := &graph.Box{Spec: &graph.Output{Time: graph.None}, Inputs: []graph.Port{{Box: inputs}}, Schema: endless}
	return db.engine.Derive(relation, pipeline.Query{Graph: graph.New(output), SQL: relation.Query.SQL, ValueColumn: graph.None, Invalid: cause})
}
