package aggregate

import (
	"aurora-sql/internal/value/types"
)

// mergingForm is the form of a variance or a standard deviation whose rows each sum up a group of values.
// See graph.AggregateCall.Merges.
func mergingForm(a arguments) form {
	s := spreads[a.Name]
	return form{traits: ignoresOrder, start: func(a arguments) accumulator {
		if a.Type.Kind == types.Numeric {
			return &mergedSquares{exactSpread{spread: s}, a.Args}
		}
		return &mergedMoments{floatMoments{finish: s.finish}, a.Args}
	}}
}

// mergedSquares takes a count, a sum and a sum of squares.
type mergedSquares struct {
	exactSpread
	args []int
}

func (m *mergedSquares) add(b *batch) {
	counts, sums, squares := b.columns[m.args[0]].Ints, b.columns[m.args[1]].Decimals, b.columns[m.args[2]].Decimals
	for i, row := range b.rows {
		m.include(b.slots[i], &squaresState{tally{value: sums[row]}, tally{value: squares[row]}, counts[row]})
	}
}

// mergedMoments takes a count, a sum and a population variance.
type mergedMoments struct {
	floatMoments
	args []int
}

func (m *mergedMoments) add(b *batch) {
	counts, sums, variances := b.columns[m.args[0]].Ints, b.columns[m.args[1]].Floats, b.columns[m.args[2]].Floats
	for i, row := range b.rows {
		n := float64(counts[row])
		group := moments{n: n, sum: sums[row], squares: float64(n * variances[row])}
		if total := &m.of[b.slots[i]]; total.n == 0 {
			*total = group
		} else {
			total.merge(group)
		}
	}
}
