// Package rewrite turns the plain graph that translation gives into the one that runs. No rewrite
// changes which rows a query sends, or when.
package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Optimize applies every rewrite, and uses up the graph that it is given.
func Optimize(g *graph.Graph) *graph.Graph {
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
		demandFirst,
		seekByKey,
		markDivisible,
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
