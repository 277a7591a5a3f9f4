package rewrite

import (
	"slices"

	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// seekByKey tells a scan of a table or a view the values that a Filter demands of its key.
func seekByKey(g *graph.Graph) {
	count := readers(g)
	for _, box := range g.Boxes {
		filter, isFilter := box.Spec.(*graph.Filter)
		if !isFilter || count[graph.Port{Box: box, Index: graph.FalsePort}] > 0 {
			continue
		}
		source := box.Inputs[0].Box
		scan, isScan := source.Spec.(*graph.Scan)
		if !isScan || scan.Contents == nil || count[box.Inputs[0]] > 1 {
			continue
		}
		contents := graph.Contents{Key: scan.Contents.Key}
		for _, stored := range contents.Key {
			value, ok := demandedOf(slices.Index(scan.Columns, stored), filter.Predicate)
			if !ok {
				break
			}
			contents.Wanted = append(contents.Wanted, value)
		}
		source.Spec = edit(scan, func(s *graph.Scan) { s.Contents = &contents })
	}
}

// demandedOf finds the constant that a predicate says a column equals.
func demandedOf(column int, predicate *expr.Expr) (train.Value, bool) {
	for _, test := range predicate.Conjuncts() {
		if test.Op != expr.Call || test.Name != "=" {
			continue
		}
		for i, side := range test.Args {
			other := test.Args[1-i]
			if side.Op == expr.Assign && side.Type == types.Text.Type() && side.Args[0].Type.Kind == types.Varchar {
				side = side.Args[0]
			}
			if side.Op == expr.Column && side.Index == column && other.Op == expr.Const && heldAlike(side.Type.Kind, other.Type.Kind) {
				return other.Value, true
			}
		}
	}
	return train.Value{}, false
}

// heldAlike reports whether equal values of two kinds have the same key.
func heldAlike(a, b types.Kind) bool {
	isText := func(k types.Kind) bool { return k == types.Text || k == types.Varchar }
	return a == b && a.Layout() != types.Strings || a.IsInteger() && b.IsInteger() || isText(a) && isText(b)
}
