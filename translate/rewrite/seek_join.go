package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/translate/internal/scalar"
)

// visit finds the probes that a box allows, once its inputs have been visited.
func (s *seeker) visit(box *graph.Box) {
	s.selective[box] = all(box.Inputs, func(input graph.Port) bool { return s.selective[input.Box] })
	switch spec := box.Spec.(type) {
	case *graph.Scan:
		s.selective[box] = s.targets[box] != nil && slices.ContainsFunc(s.targets[box].paths, isNarrow)
	case *graph.Filter:
		s.probeForFilter(box)
	case *graph.Join:
		if canSupply(box, spec) {
			s.probeForJoin(box)
		}
	default: // no other kind supplies values to seek
	}
}

func canSupply(box *graph.Box, join *graph.Join) bool {
	return !box.Schema.Endless && join.Bound == nil
}

// isNarrow guesses whether a path has few rows: its first key has certain values, or is bounded on both sides.
func isNarrow(p *graph.Path) bool {
	set, whole := predicate.FirstKey(p.Cases), keys.NotNull()
	return nextKey(p) > 0 || set != nil && all(set, func(span graph.Span) bool { return span.From != whole.From && span.To != whole.To })
}

// nextKey counts the first keys of a path that have certain values.
func nextKey(p *graph.Path) (key int) {
	for ; key < len(p.Index.Keys); key++ {
		isProbed := slices.ContainsFunc(p.Probes, func(probe graph.Probe) bool { return probe.Key == key && probe.Op == "=" })
		if !isProbed && !all(p.Cases, func(c graph.Case) bool { return keys.AreValues(c[key]) }) {
			break
		}
	}
	return key
}

// probeForJoin makes the left side of a join seek only the keys found on the right side, which is read first. If only
// the left side is selective, the sides are exchanged, unless a probe already depends on the right.
func (s *seeker) probeForJoin(box *graph.Box) {
	left, right := box.Inputs[graph.Left].Box, box.Inputs[graph.Right].Box
	if s.selective[left] && !s.selective[right] && !s.supplies[box] {
		if paths, _ := s.seekableSide(box, graph.Right); paths != nil {
			exchangeSides(box)
		}
	}
	for {
		paths, key := s.seekableSide(box, graph.Left)
		if paths == nil {
			break
		}
		s.addProbe(paths, graph.Probe{Op: "=", NullsMatch: key.NullsMatch, Join: box, Value: keyColumn(box, key, graph.Right)})
		s.selective[box] = s.selective[box.Inputs[graph.Right].Box]
	}
	if join := box.Spec.(*graph.Join); s.indexes != nil && !join.KeepsUnmatched(graph.Left) {
		for _, test := range join.Other.Conjuncts() {
			s.probeByComparison(box, test)
		}
	}
}

// probeForFilter finds the comparisons between the two sides of a join before a Filter, as with a scalar subquery.
func (s *seeker) probeForFilter(box *graph.Box) {
	for _, test := range s.testsOf(box) {
		at, test := s.descend(box, box.Inputs[0].Box, test)
		if at == nil || s.indexes == nil {
			continue
		}
		if join, ok := at.Spec.(*graph.Join); ok && canSupply(at, join) && !join.KeepsUnmatched(graph.Right) {
			s.probeByComparison(at, test.Renumber(func(column int) int { return join.Keep[column] }))
		}
	}
}

// probeByComparison makes a probe of a test over both inputs of a join, if it compares the left with the right.
func (s *seeker) probeByComparison(box *graph.Box, test *expr.Expr) {
	if test.Op != expr.Call || predicate.Mirrored(test.Name) == "" || test.Name == "<>" || scalar.IsVolatile(test) {
		return
	}
	for i, op := range []string{test.Name, predicate.Mirrored(test.Name)} {
		leftSide, left := sideOf(box, test.Args[i])
		rightSide, right := sideOf(box, test.Args[1-i])
		if left == nil || right == nil || leftSide != graph.Left || rightSide != graph.Right {
			continue
		}
		probe := graph.Probe{Op: op, Join: box, Value: right}
		isKnown := func(other graph.Probe) bool { return other.Op == op && other.Join == box && other.Value.Equal(right) }
		s.addProbe(lists.Filter(s.pathsFor(box, graph.Left, left, right), func(p *graph.Path) bool {
			return !slices.ContainsFunc(p.Probes, isKnown) && (op == "=" || keys.Sorts(right.Type))
		}), probe)
	}
}

func (s *seeker) addProbe(paths []*graph.Path, probe graph.Probe) {
	for _, p := range paths {
		probe.Key = nextKey(p)
		p.Probes, s.supplies[probe.Join], s.changed = append(p.Probes, probe), true, true
	}
}

// seekableSide finds a key of a join by which some paths of one side can go on.
func (s *seeker) seekableSide(box *graph.Box, side int) ([]*graph.Path, graph.JoinKey) {
	join := box.Spec.(*graph.Join)
	for _, key := range join.Keys {
		if paths := s.pathsFor(box, side, keyColumn(box, key, side), keyColumn(box, key, 1-side)); paths != nil && !join.KeepsUnmatched(side) {
			return paths, key
		}
	}
	return nil, graph.JoinKey{}
}

func keyColumn(join *graph.Box, key graph.JoinKey, side int) *expr.Expr {
	return expr.NewColumn(keyOn(key, side), join.Input(side).Columns[keyOn(key, side)].Type)
}

// pathsFor lists the paths whose next key is an expression over one side of a join, and can be sought by the values of another.
func (s *seeker) pathsFor(join *graph.Box, side int, own, other *expr.Expr) []*graph.Path {
	t, own := s.trace(join, join.Inputs[side].Box, own)
	if t == nil {
		return nil
	}
	return lists.Filter(t.paths, func(p *graph.Path) bool {
		next := nextKey(p)
		return next < len(p.Index.Keys) && predicate.IsKey(own, p.Index.Keys[next].Value) && predicate.SameKeys(other.Type, p.Index.Keys[next].Value.Type)
	})
}

func exchangeSides(box *graph.Box) {
	leftWidth, rightWidth := len(box.Input(graph.Left).Columns), len(box.Input(graph.Right).Columns)
	across := func(place int) int { return (place + rightWidth) % (leftWidth + rightWidth) }
	box.Spec = graph.Edit(box.Spec.(*graph.Join), func(join *graph.Join) {
		join.Type, join.Keep = join.Type.Mirrored(), lists.Map(join.Keep, across)
		join.Keys = lists.Map(join.Keys, func(key graph.JoinKey) graph.JoinKey {
			key.Left, key.Right = key.Right, key.Left
			return key
		})
		if join.Other != nil {
			join.Other = join.Other.Renumber(across)
		}
	})
	slices.Reverse(box.Inputs)
}
