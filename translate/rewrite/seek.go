package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/translate/internal/scalar"
)

// Indexes is what a query that ends may use besides the keys of tables and views.
type Indexes struct {
	// Of lists those of a relation, its primary key among them.
	Of func(relation uint64) []*graph.Index
	// Env is that in which the query will run.
	Env *eval.Env
}

// seekRounds bounds the passes over the joins. A probe found at one box may allow another at a box already visited.
const seekRounds = 4

// seek gives the scans of tables and views their paths. What a scan has to find follows from the tests of Filters, and
// from the values that a Join has on its right side.
//
// Without indexes a scan seeks only for equal values of its relation's key. A live scan goes on to send the changes of all rows, and
// only an equality is sure to drop those before any test can fail on them.
func seek(g *graph.Graph, indexes *Indexes) {
	s := seeker{
		indexes: indexes, readers: map[*graph.Box]int{}, targets: map[*graph.Box]*target{},
		selective: map[*graph.Box]bool{}, supplies: map[*graph.Box]bool{},
	}
	if indexes != nil {
		s.Env = indexes.Env
	}
	for port, count := range readers(g) {
		s.readers[port.Box] += count + port.Index // a Filter whose false port is read needs all rows, so it counts as shared
	}
	hasJoins := false
	for _, box := range g.Boxes {
		s.collect(box)
		hasJoins = hasJoins || graph.Is[*graph.Join](box)
	}
	for _, t := range s.targets {
		s.findPaths(t)
	}
	for round := 0; hasJoins && round < seekRounds && (round == 0 || s.changed); round++ {
		s.changed = false
		for _, box := range g.Boxes {
			s.visit(box)
		}
	}
	if indexes != nil {
		s.useOrder(g)
	}
	for _, t := range s.targets {
		t.settle()
	}
}

type seeker struct {
	predicate.Analyzer
	indexes   *Indexes // or nil
	readers   map[*graph.Box]int
	targets   map[*graph.Box]*target // by scan
	selective map[*graph.Box]bool    // the boxes that have few rows, since all come from constants or from seeks
	supplies  map[*graph.Box]bool    // the joins whose right sides a probe depends on
	changed   bool
}

// collect notes a scan, or gives the tests of a Filter to the scans that they are about.
func (s *seeker) collect(box *graph.Box) {
	if scan, ok := box.Spec.(*graph.Scan); ok && scan.Contents != nil {
		s.targets[box] = s.newTarget(box, scan)
	}
	for _, test := range s.testsOf(box) {
		if t, test := s.trace(box, box.Inputs[0].Box, test); t != nil {
			t.tests = append(t.tests, test)
		}
	}
}

// testsOf lists the conditions that all the rows of a Filter meet.
func (s *seeker) testsOf(box *graph.Box) (tests []*expr.Expr) {
	filter, ok := box.Spec.(*graph.Filter)
	switch {
	case !ok || s.readers[box] != 1:
		return nil
	case s.indexes != nil:
		return slices.DeleteFunc(filter.Predicate.Conjuncts(), scalar.IsVolatile)
	}
	for _, column := range filter.Predicate.Columns() {
		if values := predicate.Values(column, filter.Predicate); values != nil {
			test := expr.NewTest(expr.In, expr.NewColumn(column, box.Input(0).Columns[column].Type))
			for _, value := range values {
				test.Args = append(test.Args, expr.NewConst(value))
			}
			tests = append(tests, test)
		}
	}
	return tests
}

// trace follows an expression over the output of box back to a scan, and gives it over that scan's stored columns. Skipping
// the scan's rows for which it has some value must remove only the rows with that value from box. If there is no such
// scan, the target is nil. chooser is the Filter or the Join that says which values are wanted.
func (s *seeker) trace(chooser, box *graph.Box, e *expr.Expr) (*target, *expr.Expr) {
	box, e = s.descend(chooser, box, e)
	if t := s.targets[box]; t != nil {
		return t, e.Renumber(func(column int) int { return t.scan.Columns[column] })
	}
	return nil, nil
}

// descend goes upstream for as long as trace could. It gives nil if it comes to a box whose rows must not be skipped.
func (s *seeker) descend(chooser, box *graph.Box, e *expr.Expr) (*graph.Box, *expr.Expr) {
	const mostBoxes = 256 // so that a long chain of Filters does not cost its square
	for steps := 0; steps < mostBoxes && s.readers[box] == 1 && !wouldReveal(chooser, box); steps++ {
		port, before := overInput(box, e)
		if before == nil {
			return box, e
		}
		box, e = box.Inputs[port].Box, before
	}
	return nil, nil
}

// overInput rewrites an expression over the output of a box as one over an input, or gives nil.
func overInput(box *graph.Box, e *expr.Expr) (port int, _ *expr.Expr) {
	switch spec := box.Spec.(type) {
	case *graph.Net:
		return 0, e
	case *graph.Filter:
		return 0, e.Renumber(func(column int) int { return spec.Keep[column] })
	case *graph.Map:
		if slices.ContainsFunc(e.Columns(), func(column int) bool { return !isTraceable(spec.Exprs[column], e) }) {
			return 0, nil
		}
		return 0, e.Replace(func(node *expr.Expr) *expr.Expr {
			if node.Op == expr.Column {
				return spec.Exprs[node.Index]
			}
			return nil
		})
	case *graph.Aggregate:
		// A live scan goes on to send the changes of all keys, for which the aggregate would lack the earlier rows. And a
		// function may tell apart the spellings of a value, of which a group has only one.
		isUnfit := func(column int) bool {
			return column >= len(spec.Keys) || box.Schema.Columns[column].Type.HasSpellings() && predicate.MayFail(e)
		}
		if !box.Schema.Endless && len(spec.Keys) > 0 && !slices.ContainsFunc(e.Columns(), isUnfit) {
			return 0, e.Renumber(func(column int) int { return spec.Keys[column] })
		}
	case *graph.Join:
		side, own := sideOf(box, e.Renumber(func(column int) int { return spec.Keep[column] }))
		if own != nil && !box.Schema.Endless && !spec.KeepsUnmatched(1-side) {
			return side, own
		}
	}
	return 0, nil // any other kind may need all of its input
}

// isTraceable reports whether the value of a column may take its place in an expression. A chain of Maps must not make
// that grow without bound.
func isTraceable(value, within *expr.Expr) bool {
	const mostNodes = 256
	nodes := 0
	isLarge := func(*expr.Expr) bool { nodes++; return nodes > mostNodes }
	return predicate.KeyColumn(value) != graph.None || !value.Any(isLarge) && !within.Any(isLarge) && !scalar.IsVolatile(value)
}

// sideOf rewrites an expression over both inputs of a join as one over the only input that it reads, or gives nil.
func sideOf(join *graph.Box, e *expr.Expr) (side int, _ *expr.Expr) {
	width, columns := len(join.Input(graph.Left).Columns), e.Columns()
	switch {
	case len(columns) == 0:
		return 0, nil
	case columns[len(columns)-1] < width:
		return graph.Left, e
	case columns[0] >= width:
		return graph.Right, e.Renumber(func(column int) int { return column - width })
	}
	return 0, nil
}
