package grouping

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// Sets is a GROUP BY clause. A plain one has a single set of all its keys.
type Sets struct {
	Keys []*expr.Expr
	Sets [][]int // each has the places of its keys in Keys
}

// CommonKeys lists the keys that are in every set.
func (s Sets) CommonKeys() []*expr.Expr {
	common := lists.UpTo[int](len(s.Keys))
	for _, set := range s.Sets {
		common = lists.Intersect(common, set)
	}
	return lists.Pick(s.Keys, common)
}

// AddCommonKey adds a key to every set.
func (s *Sets) AddCommonKey(key *expr.Expr) {
	for i, set := range s.Sets {
		s.Sets[i] = append(slices.Clip(set), len(s.Keys))
	}
	s.Keys = append(s.Keys, key)
}

// Indicator is a call of GROUPING(…).
type Indicator struct {
	ID   int // of the column that holds its result
	Args []scalar.Operand
}

// IndicatorIDs lists the columns that hold the results of some calls.
func IndicatorIDs(calls []Indicator) []int {
	return lists.Map(calls, func(c Indicator) int { return c.ID })
}

// GroupBySets is the union of one Group for each set, in which the keys that the set leaves out are NULL.
func (p *Planner) GroupBySets(in rel.Relation, by Sets, calls []*rel.Call, indicators []Indicator, w *rel.Window) rel.Computed {
	if len(by.Sets) == 1 && len(indicators) == 0 {
		return p.Group(in, by.Keys, calls, w)
	}
	if len(calls) == 0 {
		calls = []*rel.Call{p.columns.NewCount(nil)} // so that the empty set has its row in a correlated subquery too
	}
	bounds, keys := lists.Partition(by.Keys, func(key *expr.Expr) bool { return w != nil && w.IsBound(key) })
	common, c := by.CommonKeys(), p.build.Compute(in, slices.Concat(keys, rel.CallInputs(calls)))
	calls = lists.Map(calls, func(call *rel.Call) *rel.Call { return call.Rewritten(c.Replace) })
	out, passed := rel.Computed{IDOf: map[*expr.Expr]int{}}, rel.CallIDs(calls)
	if w != nil {
		passed = append(passed, w.Start, w.End)
	}
	for _, bound := range bounds {
		p.report.Refuse(!slices.Contains(common, bound), "a bound of the window that only some grouping sets have", diag.Nowhere)
		out.IDOf[bound] = bound.Index
	}
	for _, key := range keys {
		if out.IDOf[key] = c.ID(key); !slices.Contains(common, key) {
			out.IDOf[key] = p.columns.New(p.columns.At(c.ID(key)).Name, key.Type)
		}
	}
	inputs, values := make([]rel.Relation, len(by.Sets)), make([][]*expr.Expr, len(by.Sets))
	for i, set := range by.Sets {
		if p.report.Failed() {
			return c
		}
		chosen := lists.Pick(by.Keys, set)
		inputs[i] = p.Group(c.Relation, lists.Map(chosen, c.Replace), calls, w).Relation
		keyValues := lists.Map(keys, func(key *expr.Expr) *expr.Expr {
			if slices.Contains(chosen, key) {
				return c.Replace(key)
			}
			return scalar.Null(key.Type)
		})
		masks := lists.Map(indicators, func(call Indicator) *expr.Expr { return p.mask(call, by.Keys, set) })
		values[i] = slices.Concat(p.columns.Refs(passed), keyValues, masks)
	}
	out.Relation = p.build.Union(slices.Concat(passed, lists.Map(keys, out.ID), IndicatorIDs(indicators)), inputs, values)
	return out
}

// mask is the value of GROUPING(…) for a set. It has a bit for each argument, which is 1 if the set leaves that out.
func (p *Planner) mask(call Indicator, keys []*expr.Expr, set []int) *expr.Expr {
	var mask int64
	for _, arg := range call.Args {
		at := slices.IndexFunc(keys, arg.Equal)
		if at < 0 {
			p.report.Fail(sqlerr.New(sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").At(arg.Location))
		}
		if mask *= 2; !slices.Contains(set, at) {
			mask++
		}
	}
	return scalar.Integer(mask)
}
