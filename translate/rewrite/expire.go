package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// expireBeforeJoins copies a view's retention to the stream side of each exact join, so that the join drops a row once
// all the results made from it have expired. Otherwise the view would stay small while the join grew without bound.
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
			if side, time = traceTime(reader, time); time == nil {
				break
			}
			port = reader.Inputs[side]
			if graph.Is[*graph.Join](reader) && isAppendOnly(port.Box) {
				reader.Inputs[side] = withExpire(reader, port, time, spec)
			}
		}
	}
}

// traceTime traces a time, which is an output column of a box or a cast of one, back to an input of the box. It returns
// nil unless dropping the input rows with some time removes only the output rows with that time.
func traceTime(box *graph.Box, time *expr.Expr) (side int, before *expr.Expr) {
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
	default: // the retention is not copied past any other kind
		return 0, nil
	}
	return side, time.Renumber(func(int) int { return column })
}

// withExpire adds a copy of an Expire to one input of a join.
func withExpire(join *graph.Box, rows graph.Port, time *expr.Expr, like *graph.Expire) graph.Port {
	columns := rows.Box.Schema.Columns
	exprs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = expr.NewColumn(i, column.Type)
	}
	spec := graph.Edit(like, func(e *graph.Expire) { e.Time, e.IsCopy = len(columns), true })
	rows = withMap(join, rows, append(exprs, time))
	box := &graph.Box{Spec: spec, Inputs: []graph.Port{rows}, Schema: retracting(rows.Box.Schema), Barrier: join.Barrier}
	return project(graph.Port{Box: box}, lists.Range(0, len(columns)))
}
