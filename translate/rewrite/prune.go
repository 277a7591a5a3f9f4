package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
)

// pruneColumns removes every column that nothing reads, so that it is never decoded, computed or held.
func pruneColumns(g *graph.Graph) {
	// Going upstream, each box drops the outputs that its readers do not want, and so learns what it
	// wants of its inputs. All numbers are those from before the pruning.
	wanted := make([][]int, len(g.Boxes))
	outputs := make([][]int, len(g.Boxes))
	reads := make([][][]int, len(g.Boxes))
	wanted[g.Output().ID] = lists.Range(0, len(g.Output().Schema.Columns))
	for _, box := range slices.Backward(g.Boxes) {
		outputs[box.ID], reads[box.ID] = narrow(box, asSet(append(wanted[box.ID], lockingColumns(box)...)))
		for port, input := range box.Inputs {
			wanted[input.Box.ID] = append(wanted[input.Box.ID], reads[box.ID][port]...)
		}
	}

	// Going downstream, each box learns the new numbers of its inputs' columns.
	oldWidths := make([]int, len(g.Boxes))
	for _, box := range g.Boxes {
		oldWidths[box.ID] = len(box.Schema.Columns)
		box.Schema.Columns = lists.Pick(box.Schema.Columns, outputs[box.ID])
		if len(box.Inputs) == 0 {
			continue
		}
		oldLeftWidth := oldWidths[box.Inputs[0].Box.ID]
		offered := make([][]int, len(box.Inputs))
		for port, input := range box.Inputs {
			offered[port] = outputs[input.Box.ID]
			if read := reads[box.ID][port]; box.Spec.PassesOn(port) && len(read) < len(offered[port]) {
				box.Inputs[port], offered[port] = project(input, positions(read, offered[port])), read
			}
		}
		box.Spec = box.Spec.Renumber(graph.Renumbering{
			To:           func(port, column int) int { return position(column, offered[port]) },
			OldLeftWidth: oldLeftWidth,
			NewLeftWidth: len(offered[0]),
		})
	}
}

// lockingColumns lists the outputs of a Map that have to be computed even if nothing reads them.
func lockingColumns(box *graph.Box) (columns []int) {
	if spec, ok := box.Spec.(*graph.Map); ok {
		for column, e := range spec.Exprs {
			if predicate.TakesLocks(e) {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// narrow cuts a box down to the wanted outputs, as far as its kind allows. It returns the outputs that remain, and the
// columns that it still reads on each input.
func narrow(box *graph.Box, wanted []int) (outputs []int, reads [][]int) {
	box.Spec, outputs = box.Spec.Narrow(box, wanted)
	if len(box.Inputs) == 0 {
		return outputs, nil
	}
	reads = make([][]int, len(box.Inputs))
	width := len(box.Input(0).Columns)
	box.Spec.Renumber(graph.Renumbering{OldLeftWidth: width, NewLeftWidth: width, To: func(port, column int) int {
		reads[port] = append(reads[port], column)
		return column
	}})
	for port := range reads {
		if box.Spec.PassesOn(port) {
			reads[port] = append(reads[port], wanted[:position(width, wanted)]...)
		}
		reads[port] = asSet(reads[port])
	}
	if box.Spec.PassesOn(0) {
		outputs = slices.Concat(reads[0], outputs)
	}
	return outputs, reads
}

func asSet(columns []int) []int {
	slices.Sort(columns)
	return slices.Compact(columns)
}

// position is the index that a column has, or would have, in a sorted set.
func position(column int, set []int) int {
	i, _ := slices.BinarySearch(set, column)
	return i
}

func positions(columns, set []int) []int {
	return lists.Map(columns, func(column int) int { return position(column, set) })
}
