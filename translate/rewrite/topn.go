package rewrite

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
)

// findTopNs turns an Over that only ranks into a TopN, if the Filter after it keeps only a range of ranks.
func findTopNs(g *graph.Graph) {
	count := readers(g)
	replacements := map[*graph.Box]graph.Port{}
	for _, box := range g.Boxes {
		filter, ok := box.Spec.(*graph.Filter)
		if !ok || count[box.Inputs[0]] > 1 {
			continue
		}
		ranked := box.Inputs[0].Box
		top := asTopN(ranked.Spec)
		if top == nil {
			continue
		}
		tests := filter.Predicate.Conjuncts()
		others := slices.DeleteFunc(slices.Clone(tests), func(e *expr.Expr) bool {
			test, ok := asIntegerTest(e)
			return ok && test.column == len(ranked.Schema.Columns)-1 && test.narrow(top)
		})
		// Dense ranks are recounted from the first row at each change, which is cheap only with an upper limit.
		isCheap := top.Ranking != graph.DenseRank || top.Last != graph.Unlimited
		if isCheap && len(others) < len(tests) && len(filter.Keep) == len(ranked.Schema.Columns) {
			ranked.Spec, replacements[box] = top, withFilter(box.Inputs[0], others)
		}
	}
	redirect(g, replacements)
}

// asTopN returns a TopN with no limits that is equivalent to a box, or nil. An Over that is ordered by event time is
// left as it is, since it holds almost no state.
func asTopN(spec graph.Spec) *graph.TopN {
	over, ok := spec.(*graph.Over)
	if !ok || len(over.Calls) != 1 || over.Pace == graph.ByOrder {
		return nil
	}
	ranking := graph.Ranking(over.Calls[0].Name)
	if ranking != graph.RowNumber && ranking != graph.Rank && ranking != graph.DenseRank {
		return nil
	}
	return &graph.TopN{Partition: over.Partition, Order: over.Order, Pace: over.Pace, Ranking: ranking, Last: graph.Unlimited, Numbered: true}
}

// integerTest compares a column, on the left, with a constant.
type integerTest struct {
	column   int
	operator string
	value    int64
}

var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func asIntegerTest(e *expr.Expr) (integerTest, bool) {
	if e.Op != expr.Call || mirrored[e.Name] == "" {
		return integerTest{}, false
	}
	column, constant, operator := e.Args[0], e.Args[1], e.Name
	if column.Op == expr.Const {
		column, constant, operator = constant, column, mirrored[operator]
	}
	ok := column.Op == expr.Column && constant.Op == expr.Const && constant.Type.IsInteger() && !constant.Value.Null
	return integerTest{column.Index, operator, constant.Value.Int}, ok
}

// narrow folds a test of the rank into the limits of a TopN, and reports whether it could.
func (t integerTest) narrow(top *graph.TopN) bool {
	place := max(t.value, 0)
	offset, last := int64(0), int64(math.MaxInt64)
	switch t.operator {
	case "=":
		offset, last = place-1, place
	case "<":
		last = max(place-1, 0)
	case "<=":
		last = place
	case ">":
		offset = place
	case ">=":
		offset = place - 1
	default:
		return false
	}
	if top.Offset = max(top.Offset, offset); last < math.MaxInt64 && (top.Last == graph.Unlimited || last < top.Last) {
		top.Last = last
	}
	return true
}

// dropNeedlessNets removes each Net whose input has already consolidated the changes of each commit.
func dropNeedlessNets(g *graph.Graph) {
	replacements := map[*graph.Box]graph.Port{}
	for _, box := range g.Boxes {
		if _, ok := box.Spec.(*graph.Net); !ok {
			continue
		}
		source := box.Inputs[0].Box
		if top, ok := source.Spec.(*graph.TopN); ok && top.Offset == 0 && !source.Input(0).Retracts {
			replacements[box] = box.Inputs[0]
		}
	}
	redirect(g, replacements)
}
