package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/value/types"
)

// target is a scan of a table or a view, with what is known of the rows that matter. Its expressions read stored columns.
type target struct {
	box     *graph.Box
	scan    *graph.Scan
	key     *graph.Index // the one that is clustered, or nil
	indexes []*graph.Index
	tests   []*expr.Expr
	paths   []*graph.Path // one for each index that has all those rows, even if it is of no use
	order   *graph.Index
	wanted  int64
}

func (s *seeker) newTarget(box *graph.Box, scan *graph.Scan) *target {
	t := &target{box: box, scan: scan}
	if s.indexes != nil {
		t.indexes = s.indexes.Of(scan.Stream)
	}
	var columns []*expr.Expr
	for _, slot := range scan.Contents.Key {
		column := slices.Index(scan.Columns, slot)
		if column < 0 { // the query does not read it, and so has no use for the rest of the key
			break
		}
		columns = append(columns, expr.NewColumn(slot, box.Schema.Columns[column].Type))
	}
	if len(columns) > 0 {
		t.key = graph.KeyIndex(columns)
		if i := slices.IndexFunc(t.indexes, func(x *graph.Index) bool { return x.Clustered }); i >= 0 {
			t.key.ID, t.key.Name = t.indexes[i].ID, t.indexes[i].Name
			if len(columns) == len(scan.Contents.Key) {
				t.key.Uniqueness = graph.UniqueAtOnce
			}
		}
	}
	return t
}

// findPaths works out what the tests make of each index.
func (s *seeker) findPaths(t *target) {
	add := func(index *graph.Index) *graph.Path {
		p := &graph.Path{Index: index}
		p.Cases, p.Tests = s.Cases(index.Keys, t.tests)
		t.paths = append(t.paths, p)
		return p
	}
	if t.paths = nil; t.key != nil && isLookup(add(t.key)) {
		return
	}
	for _, index := range t.indexes {
		if index.Clustered || !runsAlike(index, s.Env) || index.Where != nil && !s.Implies(t.tests, index.Where) {
			continue
		}
		if p := add(index); isLookup(p) {
			t.paths = []*graph.Path{p}
			return
		}
	}
}

// isLookup reports whether a path finds at most one row, so that no other can do better.
func isLookup(p *graph.Path) bool {
	return p.Index.Uniqueness == graph.UniqueAtOnce && len(p.Cases) == 1 && all(p.Cases[0], func(set graph.Spans) bool {
		return len(set) == 1 && set[0].IsValue && len(set[0].From) > 1 // NULL, which is one byte, may repeat
	})
}

// runsAlike reports whether the expressions of an index give what they would in a query.
func runsAlike(index *graph.Index, env *eval.Env) bool {
	otherZone, otherStyle := index.TimeZone != env.Zone.Name(), index.Style != env.Style
	differs := func(e *expr.Expr) bool {
		isZoned := func(e *expr.Expr) bool { return e.Type.Kind.Element() == types.Timestamptz }
		isStyled := func(e *expr.Expr) bool { return !e.Type.IsString() && !e.Type.IsInteger() && !e.Type.IsJSON() }
		switch {
		case e.Op != expr.Call && e.Op != expr.Cast && e.Op != expr.Assign:
			return false
		case predicate.Mirrored(e.Name) != "" && e.Args[0].Type.Kind == e.Args[1].Type.Kind:
			return false
		}
		return otherZone && (isZoned(e) || slices.ContainsFunc(e.Args, isZoned)) ||
			otherStyle && e.Type.Layout() == types.Strings && slices.ContainsFunc(e.Args, isStyled)
	}
	return !otherZone && !otherStyle || all(index.Expressions(), func(e *expr.Expr) bool { return !e.Any(differs) })
}

// settle gives the scan the paths that are of use.
func (t *target) settle() {
	contents := &graph.Contents{Key: t.scan.Contents.Key, Order: t.order, Wanted: t.wanted}
	for _, p := range t.paths {
		restricts := predicate.FirstKey(p.Cases) != nil || len(p.Probes) > 0
		if !restricts {
			p.Cases, p.Tests = []graph.Case{make(graph.Case, len(p.Index.Keys))}, nil
		}
		if restricts || p.Ordered || p.Index.Where != nil {
			contents.Paths = append(contents.Paths, p)
		}
	}
	for _, index := range t.indexes {
		if index.Uniqueness == graph.UniqueWhenRead {
			contents.Watched = append(contents.Watched, index)
		}
	}
	t.box.Spec = graph.Edit(t.scan, func(scan *graph.Scan) { scan.Contents = contents })
}
