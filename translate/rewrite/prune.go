package rewrite

import (
	"slices"

	"aurora-sql/graph"
)

// pruneColumns removes every column that nothing reads, so that it is never decoded, computed or held.
func pruneColumns(g *graph.Graph) {
	// Going upstream, each box drops the outputs that its readers do not want, and so learns what it
	// wants of its inputs. All numbers are those from before the pruning.
	wanted := make([][]int, len(g.Boxes))
	outputs := make([][]int, len(g.Boxes))
	reads := make([][][]int, len(g.Boxes))
	wanted[g.Output().ID] = span(0, len(g.Output().Schema.Columns))
	for _, box := range slices.Backward(g.Boxes) {
		outputs[box.ID], reads[box.ID] = narrow(box, asSet(wanted[box.ID]))
		for port, input := range box.Inputs {
			wanted[input.Box.ID] = append(wanted[input.Box.ID], reads[box.ID][port]...)
		}
	}

	// Going downstream, each box learns the new numbers of its inputs' columns.
	oldWidths := make([]int, len(g.Boxes))
	for _, box := range g.Boxes {
		oldWidths[box.ID] = len(box.Schema.Columns)
		box.Schema.Columns = pick(box.Schema.Columns, outputs[box.ID])
		if len(box.Inputs) == 0 {
			continue
		}
		oldLeftWidth := oldWidths[box.Inputs[0].Box.ID]
		offered := make([][]int, len(box.Inputs))
		for port, input := range box.Inputs {
			offered[port] = outputs[input.Box.ID]
			if read := reads[box.ID][port]; passesOn(box, port) && len(read) < len(offered[port]) {
				box.Inputs[port], offered[port] = project(input, positions(read, offered[port])), read
			}
		}
		box.Spec = renumber(box.Spec, oldLeftWidth, len(offered[0]), func(port, column int) int {
			return position(column, offered[port])
		})
	}
}

// narrow cuts a box down to the wanted outputs, as far as its kind allows. It returns the outputs
// that remain, and the columns that it still reads on each input.
func narrow(box *graph.Box, wanted []int) (outputs []int, reads [][]int) {
	box.Spec, outputs = dropOutputs(box.Spec, wanted)
	if len(box.Inputs) == 0 {
		return outputs, nil
	}
	reads = make([][]int, len(box.Inputs))
	width := len(box.Input(0).Columns)
	if _, ok := box.Spec.(*graph.Clock); ok && !slices.Contains(wanted, width) {
		box.Spec = &graph.Clock{}
	}
	renumber(box.Spec, width, width, func(port, column int) int {
		reads[port] = append(reads[port], column)
		return column
	})
	for port := range reads {
		if passesOn(box, port) {
			reads[port] = append(reads[port], wanted[:position(width, wanted)]...)
		}
		reads[port] = asSet(reads[port])
	}
	if top, ok := box.Spec.(*graph.TopN); ok && !slices.Contains(wanted, width) {
		box.Spec, outputs = edit(top, func(s *graph.TopN) { s.Numbered = false }), reads[0]
	} else if passesOn(box, 0) {
		outputs = slices.Concat(reads[0], span(width, len(box.Schema.Columns)))
	}
	return outputs, reads
}

// passesOn reports whether a box's outputs begin with all the columns of an input.
func passesOn(box *graph.Box, port int) bool {
	switch box.Spec.(type) {
	case *graph.Union, *graph.Output, *graph.Sort, *graph.Limit, *graph.Label, *graph.Over:
		return true
	case *graph.TopN, *graph.Net, *graph.Expire, *graph.Clock, *graph.Sample:
		return true
	case *graph.ResampleJoin:
		return port == graph.Left
	}
	return false
}

// dropOutputs narrows the boxes that list their outputs.
func dropOutputs(spec graph.Spec, wanted []int) (graph.Spec, []int) {
	outputs := wanted
	switch s := spec.(type) {
	case *graph.Scan:
		spec = edit(s, func(s *graph.Scan) { s.Columns = pick(s.Columns, wanted) })
	case *graph.System:
		spec = edit(s, func(s *graph.System) { s.Columns = pick(s.Columns, wanted) })
	case *graph.Feed:
		spec = edit(s, func(s *graph.Feed) { s.Columns = pick(s.Columns, wanted) })
	case *graph.Loop:
		outputs = span(0, len(s.Args[0]))
	case *graph.Values:
		values := &graph.Values{}
		for _, row := range s.Rows {
			values.Rows = append(values.Rows, pick(row, wanted))
		}
		spec = values
	case *graph.Filter:
		spec = edit(s, func(s *graph.Filter) { s.Keep = pick(s.Keep, wanted) })
	case *graph.Transient:
		spec = &graph.Transient{Keep: pick(s.Keep, wanted)}
	case *graph.Series:
		kept := wanted[:position(len(s.Keep), wanted)]
		ordinal := len(s.Keep) + s.Values()
		outputs = slices.Concat(kept, span(len(s.Keep), ordinal), wanted[position(ordinal, wanted):])
		spec = edit(s, func(s *graph.Series) { s.Keep, s.Ordinality = pick(s.Keep, kept), slices.Contains(wanted, ordinal) })
	case *graph.Map:
		spec = &graph.Map{Exprs: pick(s.Exprs, wanted)}
	case *graph.Join:
		spec = edit(s, func(s *graph.Join) { s.Keep = pick(s.Keep, wanted) })
	case *graph.AsOfJoin:
		spec = edit(s, func(s *graph.AsOfJoin) { s.Keep = pick(s.Keep, wanted) })
	case *graph.Aggregate:
		spec = edit(s, func(s *graph.Aggregate) { s.Calls, outputs = dropCalls(s.Calls, len(s.Keys), wanted) })
	case graph.Windowed:
		s = s.Clone()
		g := s.Common()
		g.Calls, outputs = dropCalls(g.Calls, len(g.Keys)+windowBounds, wanted)
		spec = s
	}
	return spec, outputs
}

// windowBounds counts window_start and window_end.
const windowBounds = 2

// dropCalls narrows a box that always sends so many fixed columns before its calls.
func dropCalls(calls []graph.AggregateCall, fixed int, wanted []int) (kept []graph.AggregateCall, outputs []int) {
	outputs = span(0, fixed)
	for _, column := range wanted[position(fixed, wanted):] {
		kept, outputs = append(kept, calls[column-fixed]), append(outputs, column)
	}
	return kept, outputs
}

func asSet(columns []int) []int {
	slices.Sort(columns)
	return slices.Compact(columns)
}

// position counts the members of a sorted set that are less than a column.
func position(column int, set []int) int {
	i, _ := slices.BinarySearch(set, column)
	return i
}

func positions(columns, set []int) []int {
	return each(columns, func(column int) int { return position(column, set) })
}
