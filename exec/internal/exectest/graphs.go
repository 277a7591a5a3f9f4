package exectest

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Query makes a query of the rows of a box.
func Query(result *graph.Box) pipeline.Query {
	output := after(result, &graph.Output{Time: graph.None})
	return pipeline.Query{Graph: graph.New(output), ValueColumn: graph.None}
}

func after(input *graph.Box, spec graph.Spec) *graph.Box {
	return &graph.Box{Spec: spec, Inputs: []graph.Port{{Box: input}}, Schema: input.Schema}
}

// History scans what a relation has, and ends.
func History(relation *catalog.Relation) *graph.Box {
	spec := &graph.Scan{Stream: relation.ID, Name: relation.Name, Columns: []int{Time, Key, Value}}
	if relation.HasContents() {
		spec.Contents = &graph.Contents{Key: relation.Key}
	}
	box := &graph.Box{Spec: spec}
	for i, column := range relation.Columns {
		box.Schema.Columns = append(box.Schema.Columns, graph.Column{Name: column.Name, Type: bigint, IsTime: i == Time && relation.IsStream()})
	}
	return box
}

// Live follows a relation.
func Live(relation *catalog.Relation) *graph.Box {
	box := History(relation)
	box.Schema.Endless, box.Schema.Retracts = true, relation.HasContents()
	return box
}

// Input is a live scan of a stream.
func Input(s *stream.Stream) stream.Input {
	box := Live(s.Relation())
	return stream.Input{Stream: s, Box: box, Spec: box.Spec.(*graph.Scan)}
}

func column(index int) *expr.Expr { return expr.NewColumn(index, bigint) }

// KeyIs is the condition key = a constant.
func KeyIs(key int64) *expr.Expr {
	return expr.NewCall("=", types.Bool.Type(), column(Key), expr.NewConst(train.Int(types.Int8, key)))
}

// Where filters the rows of a box.
func Where(input *graph.Box, condition *expr.Expr) *graph.Box {
	return after(input, &graph.Filter{Predicate: condition, Keep: []int{Time, Key, Value}})
}

// Divide replaces the value of each row by key / value, which fails for 0.
func Divide(input *graph.Box) *graph.Box {
	return after(input, &graph.Map{Exprs: []*expr.Expr{column(Time), column(Key), expr.NewCall("/", bigint, column(Key), column(Value))}})
}

// Count gives the start, the end and the number of rows of each window of some size.
func Count(input *graph.Box, size, slack int64) *graph.Box {
	count := graph.AggregateCall{Name: "count", Type: bigint, Filter: graph.None}
	box := after(input, &graph.TimeWindow{
		Grouping: graph.Grouping{Time: Time, Slack: slack, Calls: []graph.AggregateCall{count}},
		Windows:  graph.Windows{Size: size, Advance: size},
	})
	box.Schema.Columns = []graph.Column{{Name: "window_start", Type: bigint, IsTime: true}, {Name: "window_end", Type: bigint}, {Name: "count", Type: bigint}}
	return box
}
