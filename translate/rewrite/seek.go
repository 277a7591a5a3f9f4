package rewrite

import (
	"maps"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// seekRounds bounds the passes over the graph. A seek found at one box may allow another at a box already visited.
const seekRounds = 4

// seekByKey turns the scans of tables and views into index seeks. The keys to seek are the constants that a Filter
// demands, or the values that a join finds on its right side. A seek names its join by id, so no later pass may add or
// remove boxes.
func seekByKey(g *graph.Graph) {
	s := seeker{readers: map[*graph.Box]int{}, selective: map[*graph.Box]bool{}, suppliers: map[*graph.Want]*graph.Box{}}
	for port, count := range readers(g) {
		s.readers[port.Box] += count + port.Index // a Filter whose false port is read needs all rows, so it counts as shared
	}
	for round := 0; round < seekRounds && (round == 0 || s.changed); round++ {
		s.changed = false
		for _, box := range g.Boxes {
			s.visit(box)
		}
	}
	graph.New(g.Output())
	for want, join := range s.suppliers {
		want.Join = join.ID
	}
}

type seeker struct {
	readers   map[*graph.Box]int
	selective map[*graph.Box]bool        // the boxes that have few rows, since all come from constants or from seeks
	suppliers map[*graph.Want]*graph.Box // the join that supplies the values of each seek
	changed   bool
}

func (s *seeker) visit(box *graph.Box) {
	s.selective[box] = !slices.ContainsFunc(box.Inputs, func(input graph.Port) bool { return !s.selective[input.Box] })
	switch spec := box.Spec.(type) {
	case *graph.Scan:
		s.selective[box] = spec.Contents != nil && len(spec.Contents.Wanted) > 0
	case *graph.Filter:
		if s.readers[box] == 1 {
			s.seekDemanded(box, spec)
		}
	case *graph.Join:
		if !box.Schema.Endless && spec.Bound == nil {
			s.seekJoinKeys(box)
		}
	default: // no other kind supplies keys to seek
	}
}

func (s *seeker) seekDemanded(box *graph.Box, filter *graph.Filter) {
	for _, column := range slices.Backward(filter.Predicate.Columns()) {
		if contents := s.seekableScan(box, box.Inputs[0].Box, column); contents != nil {
			if values := predicate.Values(column, filter.Predicate); values != nil {
				s.addSeek(contents, &graph.Want{Values: values})
				s.visit(box)
				return
			}
		}
	}
}

// seekJoinKeys makes the left side of a join seek only the keys found on the right side, which is read first. If only
// the left side is selective, the sides are exchanged, unless a seek already depends on the right.
func (s *seeker) seekJoinKeys(box *graph.Box) {
	left, right := box.Inputs[graph.Left].Box, box.Inputs[graph.Right].Box
	if s.selective[left] && !s.selective[right] && !slices.Contains(slices.Collect(maps.Values(s.suppliers)), box) {
		if contents, _ := s.seekableSide(box, graph.Right); contents != nil {
			exchangeSides(box)
		}
	}
	for {
		contents, key := s.seekableSide(box, graph.Left)
		if contents == nil {
			return
		}
		want := &graph.Want{Column: key.Right}
		s.addSeek(contents, want)
		s.suppliers[want] = box
		s.selective[box] = s.selective[box.Inputs[graph.Right].Box]
	}
}

func (s *seeker) addSeek(contents *graph.Contents, want *graph.Want) {
	contents.Wanted, s.changed = append(contents.Wanted, want), true
}

func (s *seeker) seekableSide(box *graph.Box, side int) (*graph.Contents, graph.JoinKey) {
	join := box.Spec.(*graph.Join)
	for _, key := range join.Keys {
		if contents := s.seekableScan(box, box.Inputs[side].Box, keyOn(key, side)); contents != nil && !join.KeepsUnmatched(side) {
			return contents, key
		}
	}
	return nil, graph.JoinKey{}
}

// seekableScan traces an output column of box back to a scan that can seek on it, or returns nil. The column must be
// the next one of the scan's key, and skipping the scan's rows with some value must remove only the rows with that
// value from box. chooser is the Filter or the Join that supplies the values.
func (s *seeker) seekableScan(chooser, box *graph.Box, column int) *graph.Contents {
	for s.readers[box] == 1 && !wouldReveal(chooser, box) {
		port := graph.Left
		switch spec := box.Spec.(type) {
		case *graph.Scan:
			c := spec.Contents
			if c == nil || slices.Index(c.Key, spec.Columns[column]) != len(c.Wanted) || box.Schema.Columns[column].Type.IsArray() {
				return nil
			}
			return c
		case *graph.Net:
		case *graph.Filter:
			column = spec.Keep[column]
		case *graph.Map:
			column = predicate.KeyColumn(spec.Exprs[column])
		case *graph.Aggregate:
			// A live scan goes on to send the changes of all keys, for which the aggregate would lack the earlier rows.
			if column >= len(spec.Keys) || box.Schema.Endless {
				return nil
			}
			column = spec.Keys[column]
		case *graph.Join:
			if column = spec.Keep[column]; column >= len(box.Input(graph.Left).Columns) {
				port, column = graph.Right, column-len(box.Input(graph.Left).Columns)
			}
			if box.Schema.Endless || spec.KeepsUnmatched(1-port) {
				return nil
			}
		default: // any other kind may need all of its input
			return nil
		}
		if column == graph.None {
			return nil
		}
		box = box.Inputs[port].Box
	}
	return nil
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
