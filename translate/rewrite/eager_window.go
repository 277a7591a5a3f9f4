package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// joinWholeWindows moves a window of any kind before the joins without splitting it, and reports whether it could. That
// is sound if all the rows of a group have the same match, there is at most one match, and the calls read only the
// stream. No final aggregate is needed then.
func (s *eagerPlan) joinWholeWindows(spec graph.Windowed, isKeyed func(uint64) bool) bool {
	g, bounds := spec.Common(), s.bounds(spec)
	if !all(s.steps, func(step step) bool { return step.neverDuplicates(isKeyed) }) {
		return false
	}
	var results []*expr.Expr
	for _, key := range g.Keys {
		results = append(results, s.lateKey(s.input(key), false))
	}
	results = append(results, s.refs(bounds)...)
	for _, spec := range g.Calls {
		// A user's aggregate may fail on a row that matches nothing.
		c := s.callOf(spec)
		if c.Fold != nil || !s.areEarly(c.inputs()) {
			return false
		}
		results = append(results, s.addPartial(c.mapInputs(s.hoistAtEnd)))
	}
	spec = spec.Clone()
	if section, ok := spec.(*graph.XSection); ok && section.Until != nil && !s.hoistUntil(section) {
		return false
	}
	if s.rewriteSteps(results); !s.keysFollowFrom(g.Keys) {
		return false
	}
	rows := s.build(s.windowFirst(spec, bounds))
	s.replaceWithMap(rows.Port, lists.Map(results, rows.toColumns))
	return true
}

// hoistUntil rewrites the UNTIL of an XSECTION over the input of the moved window, and reports whether it could.
func (s *eagerPlan) hoistUntil(section *graph.XSection) bool {
	ok := !predicate.MayFail(section.Until)
	column := func(e *expr.Expr) int {
		value := s.early[e.Index]
		if ok = ok && value != nil && !predicate.MayFail(value); !ok {
			return 0
		}
		return s.partial.column(value)
	}
	ok = ok && all(section.UntilCalls, func(c graph.AggregateCall) bool { return c.Fold == nil })
	section.RenumberUntil(func(at int) int { return column(s.input(at)) })
	return ok
}

// neverDuplicates reports whether a step sends each row at most once.
func (step step) neverDuplicates(isKeyed func(uint64) bool) bool {
	switch spec := step.box.Spec.(type) {
	case *graph.Map, *graph.Filter, *graph.Net:
		return true
	case *graph.Join:
		var columns []int
		for _, key := range spec.Keys {
			columns = append(columns, keyOn(key, 1-step.side))
		}
		return isUnique(step.box.Inputs[1-step.side].Box, columns, isKeyed)
	default: // any other kind is assumed to duplicate rows
		return false
	}
}

// isUnique reports whether some columns are known to be a unique key of a box's output.
func isUnique(box *graph.Box, columns []int, isKeyed func(uint64) bool) bool {
	among := func(list []int) func(int) bool { return func(column int) bool { return slices.Contains(list, column) } }
	switch spec := box.Spec.(type) {
	case *graph.Scan:
		return spec.Contents != nil && isKeyed(spec.Stream) && all(spec.Contents.Key, among(lists.Pick(spec.Columns, columns)))
	case *graph.Aggregate:
		return all(lists.Range(0, len(spec.Keys)), among(columns))
	case *graph.Filter:
		columns = lists.Pick(spec.Keep, columns)
	case *graph.Map:
		columns = lists.Map(columns, func(column int) int { return predicate.KeyColumn(spec.Exprs[column]) })
		columns = slices.DeleteFunc(columns, func(column int) bool { return column == graph.None })
	case *graph.Net:
	default: // no key is known for any other kind
		return false
	}
	return isUnique(box.Inputs[0].Box, columns, isKeyed)
}
