package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// expireBeforeJoins lets an exact join drop the rows of its stream once a view's retention has removed all that
// came of them. Otherwise the view would stay small and the join would grow for ever.
func expireBeforeJoins(g *graph.Graph) {
	count := readers(g)
	for _, box := range g.Boxes {
		spec, ok := box.Spec.(*graph.Expire)
		if !ok {
			continue
		}
		time := expr.NewColumn(spec.Time, box.Input(0).Columns[spec.Time].Type)
		for port := box.Inputs[0]; port.Box.Schema.Retracts && count[port] == 1; {
			reader, side := port.Box, 0
			if side, time = timeBefore(reader, time); time == nil {
				break
			}
			port = reader.Inputs[side]
			if graph.Is[*graph.Join](reader) && appends(port.Box) {
				reader.Inputs[side] = expired(reader, port, time, spec)
			}
		}
	}
}

// timeBefore restates a column, which may be cast, over an input of a box. It gives nil unless to drop the input's
// rows with some value there would only take the rows with that value from the box.
func timeBefore(box *graph.Box, time *expr.Expr) (side int, before *expr.Expr) {
	column := time.Columns()[0]
	switch spec := box.Spec.(type) {
	case *graph.Map:
		source := spec.Exprs[column].Uncast()
		if source.Op != expr.Column || !source.Type.IsTimestamp() {
			return 0, nil
		}
		return 0, substitute(time, spec.Exprs)
	case *graph.Net:
	case *graph.Filter:
		column = spec.Keep[column]
	case *graph.Aggregate:
		if column >= len(spec.Keys) {
			return 0, nil
		}
		column = spec.Keys[column]
	case *graph.Join:
		if column = spec.Keep[column]; column >= len(box.Input(graph.Left).Columns) {
			side, column = graph.Right, column-len(box.Input(graph.Left).Columns)
		}
		if spec.KeepsUnmatched(1 - side) {
			return 0, nil
		}
	default:
		return 0, nil
	}
	return side, time.Renumber(func(int) int { return column })
}

// expired adds a copy of an Expire before a join.
func expired(join *graph.Box, rows graph.Port, time *expr.Expr, like *graph.Expire) graph.Port {
	columns := rows.Box.Schema.Columns
	exprs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = expr.NewColumn(i, column.Type)
	}
	spec := graph.Edit(like, func(e *graph.Expire) { e.Time, e.IsCopy = len(columns), true })
	rows = mapped(join, rows, append(exprs, time))
	box := &graph.Box{Spec: spec, Inputs: []graph.Port{rows}, Schema: revised(rows.Box.Schema), Barrier: join.Barrier}
	return project(graph.Port{Box: box}, lists.Range(0, len(columns)))
}
