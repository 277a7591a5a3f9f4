package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
)

// renumber copies a spec with every reference to an input column passed through a function. The
// widths, before and after, of the left input matter to joins, which number both inputs as one.
func renumber(spec graph.Spec, oldLeftWidth, newLeftWidth int, to func(port, column int) int) graph.Spec {
	left := numbering(func(column int) int { return to(graph.Left, column) })
	right := numbering(func(column int) int { return to(graph.Right, column) })
	both := numbering(func(column int) int {
		if column < oldLeftWidth {
			return left(column)
		}
		return newLeftWidth + right(column-oldLeftWidth)
	})

	switch s := spec.(type) {
	case *graph.Filter:
		return &graph.Filter{Predicate: left.expr(s.Predicate), Keep: each(s.Keep, left)}
	case *graph.Transient:
		return &graph.Transient{Keep: each(s.Keep, left)}
	case *graph.Sample:
		return edit(s, func(s *graph.Sample) { s.By = each(s.By, left) })
	case *graph.Map:
		return &graph.Map{Exprs: each(s.Exprs, left.expr)}
	case *graph.Series:
		call := func(c graph.SeriesCall) graph.SeriesCall { c.Args = each(c.Args, left); return c }
		return edit(s, func(s *graph.Series) { s.Calls, s.Keep = each(s.Calls, call), each(s.Keep, left) })
	case *graph.Loop:
		args := make([][]int, len(s.Args))
		for port := range args {
			args[port] = each(s.Args[port], func(column int) int { return to(port, column) })
		}
		return edit(s, func(s *graph.Loop) { s.Args = args })
	case *graph.Aggregate:
		return edit(s, func(s *graph.Aggregate) { s.Keys, s.Calls = each(s.Keys, left), each(s.Calls, left.call) })
	case *graph.Label:
		return edit(s, func(s *graph.Label) { s.Time = left(s.Time) })
	case graph.Windowed:
		return left.windowed(s)
	case *graph.Join:
		return edit(s, func(s *graph.Join) { s.Match, s.Keep = renumberMatch(s.Match, left, right, both), each(s.Keep, both) })
	case *graph.ResampleJoin:
		return edit(s, func(s *graph.ResampleJoin) {
			if s.Match, s.Arguments = renumberMatch(s.Match, left, right, both), each(s.Arguments, both.expr); len(s.Arguments) == 0 {
				s.Calls = each(s.Calls, right.call)
			}
		})
	case *graph.AsOfJoin:
		return edit(s, func(s *graph.AsOfJoin) {
			s.Match, s.Keep = renumberMatch(s.Match, left, right, both), each(s.Keep, both)
		})
	case *graph.Clock:
		return &graph.Clock{Comparisons: each(s.Comparisons, left.expr)}
	case *graph.Expire:
		return edit(s, func(s *graph.Expire) { s.Time = left(s.Time) })
	case *graph.Sort:
		return edit(s, func(s *graph.Sort) { s.Keys = each(s.Keys, left.sortKey) })
	case *graph.TopN:
		return edit(s, func(s *graph.TopN) { s.Partition, s.Order = each(s.Partition, left), each(s.Order, left.sortKey) })
	case *graph.Over:
		return edit(s, func(s *graph.Over) {
			s.Partition, s.Order, s.Calls = each(s.Partition, left), each(s.Order, left.sortKey), each(s.Calls, left.overCall)
		})
	case *graph.Union, *graph.Output, *graph.Limit, *graph.Net, *graph.Restream:
		return spec // these name no input column
	}
	// To leave a box as it is would have it read the wrong columns. A new kind of box belongs here,
	// and in either passesOn or dropOutputs.
	panic("rewrite: the columns of a " + spec.Kind() + " box cannot be renumbered")
}

func renumberMatch(m graph.Match, left, right, both numbering) graph.Match {
	m.Keys = each(m.Keys, func(key graph.JoinKey) graph.JoinKey {
		key.Left, key.Right = left(key.Left), right(key.Right)
		return key
	})
	if m.Bound != nil {
		m.Bound = edit(m.Bound, func(b *graph.TimeBound) { b.Left, b.Right = left(b.Left), right(b.Right) })
	}
	if m.Other != nil {
		m.Other = both.expr(m.Other)
	}
	return m
}

// numbering gives the new number of a column.
type numbering func(column int) int

func (n numbering) expr(e *expr.Expr) *expr.Expr { return e.Renumber(n) }

func (n numbering) sortKey(key graph.SortKey) graph.SortKey {
	key.Column = n(key.Column)
	return key
}

func (n numbering) call(call graph.AggregateCall) graph.AggregateCall {
	call.Args, call.Order = each(call.Args, n), each(call.Order, n.sortKey)
	if call.Filter != graph.None {
		call.Filter = n(call.Filter)
	}
	return call
}

func (n numbering) windowed(spec graph.Windowed) graph.Windowed {
	spec = spec.Clone()
	g := spec.Common()
	g.Time, g.Keys, g.Calls = n(g.Time), each(g.Keys, n), each(g.Calls, n.call)
	x, ok := spec.(*graph.XSection)
	if ok && x.Committed != graph.None {
		x.Committed = n(x.Committed)
	}
	if ok && x.Until != nil {
		x.UntilCalls = each(x.UntilCalls, n.call)
		x.Until = x.Until.Renumber(func(column int) int {
			if column < len(x.UntilCalls) {
				return column
			}
			return len(x.UntilCalls) + n(column-len(x.UntilCalls))
		})
	}
	return spec
}

func (n numbering) overCall(call graph.OverCall) graph.OverCall {
	call.AggregateCall = n.call(call.AggregateCall)
	return call
}

// edit returns a changed copy.
func edit[T any](original *T, change func(*T)) *T {
	c := *original
	change(&c)
	return &c
}

// each returns a copy of a list with a function applied to every element.
func each[T any](list []T, f func(T) T) []T {
	result := make([]T, len(list))
	for i, element := range list {
		result[i] = f(element)
	}
	return result
}
