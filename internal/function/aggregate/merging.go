package aggregate

import (
	"aurora-sql/internal/value/types"
)

// mergingOverload is the variance or the standard deviation of rows that each summarize a group of values. See
// graph.AggregateCall.Merges.
func mergingOverload(a arguments) overload {
	s := varianceKinds[a.Name]
	return overload{traits: ignoresOrder, start: func(a arguments) accumulator {
		if a.Type.Kind == types.Numeric {
			return &mergedSquares{exactVariance{varianceKind: s}, a.Args}
		}
		return &mergedMoments{floatMoments{finish: s.finish}, a.Args}
	}}
}

// mergedSquares takes a count, a sum and a sum of squares.
type mergedSquares struct {
	exactVariance
	args []int
}

func (m *mergedSquares) add(b *batch) {
	counts, sums, squares := b.columns[m.args[0]].Ints, b.columns[m.args[1]].Decimals, b.columns[m.args[2]].Decimals
	for i, row := range b.rows {
		m.include(b.slots[i], &squaresState{wideDecimal{value: sums[row]}, wideDecimal{value: squares[row]}, counts[row]})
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
