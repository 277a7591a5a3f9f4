// Package rewrite is the optimizer. It turns the graph that translation gives into the one that runs, by a fixed list
// of passes. No pass changes which rows a query sends, or when.
//
// A pass singles out the kinds of box for which it knows a rewrite. It leaves any other kind as it is, and moves
// nothing through it, so a new kind of box is safe without a change here.
//
// The comments say "before" and "after" for upstream and downstream. A test is one conjunct of a predicate. An exact
// join, unlike a lookup, revises its earlier results when either input changes.
package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Optimize applies every pass. It changes the boxes of g in place, so only the graph that it returns may be used.
// The result depends on no index, so it may run for any length of time.
func Optimize(g *graph.Graph) *graph.Graph { return OptimizeWith(g, nil) }

// OptimizeWith is Optimize for a query that runs once. Unless it is continuous, it may use indexes.
func OptimizeWith(g *graph.Graph, indexes *Indexes) *graph.Graph {
	if g.IsContinuous() {
		indexes = nil
	}
	for _, pass := range []func(*graph.Graph){
		optimizeLoops,
		shareScans,
		joinExtremes,
		pushDownPredicates,
		aggregateFirst,
		expireBeforeJoins,
		simplify,
		findTopNs,
		rankBeforeJoins,
		pairFilters,
		pruneColumns,
		simplify,
		dropNeedlessNets,
		insertRestreams,
		equalitiesFirst,
		func(g *graph.Graph) { seek(g, indexes) },
		markShardable,
	} {
		pass(g)
		g = graph.New(g.Output())
	}
	return g
}

// readers counts the arcs that leave each port.
func readers(g *graph.Graph) map[graph.Port]int {
	count := map[graph.Port]int{}
	for _, box := range g.Boxes {
		for _, input := range box.Inputs {
			count[input]++
		}
	}
	return count
}

// redirect makes every arc that starts at one of the given boxes start at its replacement.
func redirect(g *graph.Graph, replacements map[*graph.Box]graph.Port) {
	for _, box := range g.Boxes {
		for i, input := range box.Inputs {
			if port, ok := replacements[input.Box]; ok {
				box.Inputs[i] = port
			}
		}
	}
}

// project adds a Map that keeps some of a port's columns.
func project(input graph.Port, columns []int) graph.Port {
	schema := input.Box.Schema
	schema.Columns = lists.Pick(schema.Columns, columns)
	exprs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = expr.NewColumn(column, schema.Columns[i].Type)
	}
	return graph.Port{Box: &graph.Box{Spec: &graph.Map{Exprs: exprs}, Inputs: []graph.Port{input}, Schema: schema, Barrier: input.Box.Barrier}}
}
