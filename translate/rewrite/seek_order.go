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

// useOrder removes each Sort whose order an index has, and has min and max read one row from an end of an index.
func (s *seeker) useOrder(g *graph.Graph) {
	unsorted := map[*graph.Box]graph.Port{}
	locked := countsOfLocks(g)
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Sort:
			if t := s.ordered(box, spec.Keys, max(spec.Count, locked[box], 0)); t != nil {
				s.targets[t.box], unsorted[box] = t, box.Inputs[0]
			}
		case *graph.Aggregate:
			s.readExtremes(box, spec)
		default: // no other kind asks for an order
		}
	}
	redirect(g, unsorted)
}

// countsOfLocks gives, for each box whose rows go on to a Lock, how many that is likely to want.
func countsOfLocks(g *graph.Graph) (counts map[*graph.Box]int64) {
	for _, box := range g.Boxes {
		if lock, ok := box.Spec.(*graph.Lock); ok && lock.Count > 0 && len(lock.Per) == 0 {
			before := box.Inputs[0].Box
			for graph.Is[*graph.Map](before) {
				before = before.Inputs[0].Box
			}
			if counts == nil {
				counts = map[*graph.Box]int64{}
			}
			counts[before] = lock.Count
		}
	}
	return counts
}

// ordered gives a copy of the target before a box, made to send its rows in an order, or nil if no index has that. Only
// Filters and Maps may lie between the two.
func (s *seeker) ordered(box *graph.Box, order []graph.SortKey, wanted int64) *target {
	source := box.Inputs[0].Box
	for graph.Is[*graph.Filter](source) || graph.Is[*graph.Map](source) {
		source = source.Inputs[0].Box
	}
	if s.targets[source] == nil {
		return nil
	}
	t := *s.targets[source]
	t.order, t.wanted, t.paths = &graph.Index{TimeZone: s.Env.Zone.Name(), Style: s.Env.Style}, wanted, slices.Clone(t.paths)
	for _, key := range order {
		at, value := s.trace(box, box.Inputs[0].Box, expr.NewColumn(key.Column, box.Input(0).Columns[key.Column].Type))
		if at == nil || !keys.Sorts(value.Type) {
			return nil
		}
		if !s.isFixed(&t, value) {
			t.order.Keys = append(t.order.Keys, graph.IndexKey{Value: value, Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	found := false
	for i, p := range t.paths {
		p = new(*p)
		p.Backward = len(t.order.Keys) > 0 && !s.hasOrder(&t, p.Index, false)
		p.Ordered = len(t.order.Keys) > 0 && (!p.Backward || s.hasOrder(&t, p.Index, true))
		t.paths[i], found = p, found || p.Ordered
	}
	if !found {
		return nil
	}
	return &t
}

// isFixed reports whether an expression has the same value in all the rows that matter.
func (s *seeker) isFixed(t *target, value *expr.Expr) bool {
	set := s.Spans(value, t.tests)
	return len(set) == 1 && set[0].IsValue
}

// hasOrder reports whether an index, read in one direction, gives the rows that matter in the target's order.
func (s *seeker) hasOrder(t *target, index *graph.Index, backward bool) bool {
	offered, wanted := index.Keys, t.order.Keys
	if !index.Clustered && t.key != nil { // it orders ties as the rows themselves are
		offered = slices.Concat(offered, t.key.Keys)
	}
	for i, key := range offered {
		switch {
		case len(wanted) == 0:
			return true
		case predicate.IsKey(wanted[0].Value, key.Value) && wanted[0].Descending == (key.Descending != backward) &&
			(wanted[0].NullsFirst == (key.NullsFirst != backward) || s.Implies(t.tests, isNotNull(key.Value))):
			wanted = wanted[1:]
		case !s.isFixed(t, key.Value) && !slices.ContainsFunc(offered[:i], func(k graph.IndexKey) bool { return predicate.Same(k.Value, key.Value) }):
			return false
		}
	}
	// After a primary key there are no ties. Only columns may follow, since a scan that has to sort will compute them all.
	return len(wanted) == 0 ||
		t.key != nil && t.key.Uniqueness == graph.UniqueAtOnce && all(wanted, func(key graph.IndexKey) bool { return key.Value.Op == expr.Column })
}

// readExtremes gives an Aggregate of nothing but min and max only the rows that have those. Each is found by a copy of its
// input that is ordered, and ends after one row.
func (s *seeker) readExtremes(box *graph.Box, aggregate *graph.Aggregate) {
	var ends []graph.SortKey
	for _, call := range aggregate.Calls {
		if len(aggregate.Keys) > 0 || call.Name != "min" && call.Name != "max" || call.Fold != nil || call.Filter != graph.None {
			return
		}
		ends = lists.Union(ends, []graph.SortKey{{Column: call.Args[0], Descending: call.Name == "max"}})
	}
	var inputs []graph.Port
	for _, end := range ends {
		first := s.firstRow(box, end)
		if first == nil {
			return
		}
		inputs = append(inputs, graph.Port{Box: first})
	}
	if len(inputs) > 1 {
		inputs = []graph.Port{{Box: &graph.Box{Spec: &graph.Union{}, Inputs: inputs, Schema: box.Input(0), Barrier: box.Barrier}}}
	}
	if len(inputs) == 1 {
		box.Inputs = inputs
	}
}

// firstRow makes boxes that give the first row of a box's input in an order, leaving out NULL. It gives nil if no index has that order.
func (s *seeker) firstRow(box *graph.Box, order graph.SortKey) *graph.Box {
	input, schema := s.copyChain(box.Inputs[0]), box.Input(0)
	if input == nil {
		return nil
	}
	after := func(input *graph.Box, spec graph.Spec) *graph.Box {
		added := &graph.Box{Spec: spec, Inputs: []graph.Port{{Box: input}}, Schema: schema, Barrier: box.Barrier}
		s.readers[added] = 1
		return added
	}
	value := expr.NewColumn(order.Column, schema.Columns[order.Column].Type)
	filter := after(input, &graph.Filter{Predicate: isNotNull(value), Keep: lists.UpTo[int](len(schema.Columns))})
	t, test := s.trace(filter, input, isNotNull(value))
	if t == nil {
		return nil
	}
	t.tests = append(slices.Clone(t.tests), test)
	s.findPaths(t)
	limit := after(filter, &graph.Limit{Count: 1})
	if t = s.ordered(limit, []graph.SortKey{order}, 1); t == nil {
		return nil
	}
	s.targets[t.box] = t
	return limit
}

// copyChain copies a scan and the Filters and Maps after it. It gives nil if there is anything else, or if two copies could disagree.
func (s *seeker) copyChain(port graph.Port) *graph.Box {
	box := new(*port.Box)
	switch t := s.targets[port.Box]; {
	case s.readers[port.Box] != 1 || slices.ContainsFunc(box.Spec.Expressions(), scalar.IsVolatile):
		return nil
	case t != nil:
		t = new(*t)
		t.box, s.targets[box] = box, t
	case graph.Is[*graph.Filter](box) || graph.Is[*graph.Map](box):
		input := s.copyChain(box.Inputs[0])
		if input == nil {
			return nil
		}
		box.Inputs = []graph.Port{{Box: input}}
	default:
		return nil
	}
	s.readers[box] = 1
	return box
}
