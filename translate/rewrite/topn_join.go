package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// rankBeforeJoins puts a TopN on the stream side of a join, if a TopN after the join wants only the first rows of each
// key. The join then holds those rows and not the whole stream. This is the plan of LATERAL (… WHERE s.key = t.key
// ORDER BY … LIMIT n).
func rankBeforeJoins(g *graph.Graph) {
	count := readers(g)
	for _, box := range g.Boxes {
		top, ok := box.Spec.(*graph.TopN)
		if !ok || top.Last == graph.Unlimited {
			continue
		}
		source, origins := skipProjections(box.Inputs[0], count)
		join, ok := source.Box.Spec.(*graph.Join)
		if !ok || count[source] > 1 || !source.Box.Schema.Retracts || join.Type != graph.InnerJoin || join.Other != nil {
			continue
		}
		origins = lists.Pick(join.Keep, origins)
		for side, input := range source.Box.Inputs {
			schema := input.Box.Schema
			if early := topOfSide(top, origins, source.Box, side); early != nil && schema.Endless && !schema.Retracts {
				source.Box.Inputs[side] = graph.Port{Box: &graph.Box{Spec: early, Inputs: []graph.Port{input}, Schema: retracting(schema), Barrier: source.Box.Barrier}}
			}
		}
	}
}

// skipProjections goes upstream past the unshared Maps that only pick columns. It returns the port that it reaches, and
// the column there for each column of the given port.
func skipProjections(port graph.Port, count map[graph.Port]int) (source graph.Port, columns []int) {
	columns = lists.Range(0, len(port.Box.Schema.Columns))
	for count[port] == 1 {
		m, ok := port.Box.Spec.(*graph.Map)
		if !ok || slices.ContainsFunc(m.Exprs, func(e *expr.Expr) bool { return e.Op != expr.Column }) {
			break
		}
		port, columns = port.Box.Inputs[0], lists.Map(columns, func(column int) int { return m.Exprs[column].Index })
	}
	return port, columns
}

// topOfSide returns a TopN for one input of a join that keeps every row which top, after the join, could need. It
// returns nil if there is none. origins maps the input columns of top to those of the join.
//
// If top's partition includes the join's keys, the side's rows within a partition all have the same matches. If top's
// order also reads only that side, a joined row ranks no higher than the side's row does.
func topOfSide(top *graph.TopN, origins []int, join *graph.Box, side int) *graph.TopN {
	leftWidth := len(join.Input(graph.Left).Columns)
	within := func(column int) (int, bool) {
		return column - side*leftWidth, column >= leftWidth == (side == graph.Right)
	}
	early := &graph.TopN{Ranking: top.Ranking, Last: top.Last}
	partition := lists.Pick(origins, top.Partition)
	for _, key := range join.Spec.(*graph.Join).Keys {
		if !slices.Contains(partition, key.Left) && !slices.Contains(partition, leftWidth+key.Right) {
			return nil
		}
		early.Partition = append(early.Partition, [...]int{key.Left, key.Right}[side])
	}
	for _, origin := range partition {
		if column, ok := within(origin); ok && !slices.Contains(early.Partition, column) {
			early.Partition = append(early.Partition, column)
		}
	}
	for _, key := range top.Order {
		column, ok := within(origins[key.Column])
		if !ok {
			return nil
		}
		key.Column = column
		early.Order = append(early.Order, key)
	}
	return early
}
