package rewrite

import (
	"maps"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// seekRounds bounds how often what one scan has learned is carried against the order of the boxes.
const seekRounds = 4

// seekByKey tells the scans of tables and views which keys are worth reading: those that a Filter
// demands, and those that a join has found on its right. It names boxes by id, so it is the last pass.
func seekByKey(g *graph.Graph) {
	s := seeker{readers: map[*graph.Box]int{}, few: map[*graph.Box]bool{}, partners: map[*graph.Want]*graph.Box{}}
	for port, count := range readers(g) {
		s.readers[port.Box] += count + port.Index // a false port lets through what a predicate does not demand
	}
	for round := 0; round < seekRounds && (round == 0 || s.learned); round++ {
		s.learned = false
		for _, box := range g.Boxes {
			s.visit(box)
		}
	}
	graph.New(g.Output())
	for want, join := range s.partners {
		want.Join = join.ID
	}
}

type seeker struct {
	readers  map[*graph.Box]int
	few      map[*graph.Box]bool        // the boxes whose rows all stem from constants or from seeks
	partners map[*graph.Want]*graph.Box // the join that gives a want its values
	learned  bool
}

func (s *seeker) visit(box *graph.Box) {
	s.few[box] = !slices.ContainsFunc(box.Inputs, func(input graph.Port) bool { return !s.few[input.Box] })
	switch spec := box.Spec.(type) {
	case *graph.Scan:
		s.few[box] = spec.Contents != nil && len(spec.Contents.Wanted) > 0
	case *graph.Filter:
		if s.readers[box] == 1 {
			s.seekDemanded(box, spec)
		}
	case *graph.Join:
		if !box.Schema.Endless && spec.Bound == nil {
			s.seekPartners(box)
		}
	}
}

func (s *seeker) seekDemanded(box *graph.Box, filter *graph.Filter) {
	for _, column := range slices.Backward(filter.Predicate.Columns()) {
		if contents := s.keyedBy(box, box.Inputs[0].Box, column); contents != nil {
			if values := predicate.Values(column, filter.Predicate); values != nil {
				s.want(contents, &graph.Want{Values: values})
				s.visit(box)
				return
			}
		}
	}
}

// seekPartners has the left side of a join read only the keys of the right, which is read first. Where
// it is the left that has few rows, the two change places, unless a scan already counts on the right.
func (s *seeker) seekPartners(box *graph.Box) {
	left, right := box.Inputs[graph.Left].Box, box.Inputs[graph.Right].Box
	if s.few[left] && !s.few[right] && !slices.Contains(slices.Collect(maps.Values(s.partners)), box) {
		if contents, _ := s.keyedByJoin(box, graph.Right); contents != nil {
			exchangeSides(box)
		}
	}
	for {
		contents, key := s.keyedByJoin(box, graph.Left)
		if contents == nil {
			return
		}
		want := &graph.Want{Column: key.Right}
		s.want(contents, want)
		s.partners[want] = box
		s.few[box] = s.few[box.Inputs[graph.Right].Box]
	}
}

func (s *seeker) want(contents *graph.Contents, want *graph.Want) {
	contents.Wanted, s.learned = append(contents.Wanted, want), true
}

func (s *seeker) keyedByJoin(box *graph.Box, side int) (*graph.Contents, graph.JoinKey) {
	join := box.Spec.(*graph.Join)
	for _, key := range join.Keys {
		if contents := s.keyedBy(box, box.Inputs[side].Box, keyOn(key, side)); contents != nil && !join.KeepsUnmatched(side) {
			return contents, key
		}
	}
	return nil, graph.JoinKey{}
}

// keyedBy follows a column to a scan, if it is the next of that one's key, and if to leave out the rows
// with some value there would only take the rows with that value from the box. The values are chooser's.
func (s *seeker) keyedBy(chooser, box *graph.Box, column int) *graph.Contents {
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
			// A live scan goes on to send the changes of all keys, and those must meet no state.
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
		default:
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
