package boxtest

import (
	"cmp"
	"slices"

	"pgregory.net/rapid"

	"aurora-sql/graph"
)

// DrawOrder draws an order by up to two of the given columns.
func DrawOrder(t *rapid.T, columns ...int) (order []graph.SortKey) {
	for _, column := range rapid.SliceOfN(rapid.SampledFrom(columns), 0, 2).Draw(t, "order") {
		order = append(order, graph.SortKey{
			Column: column, Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nullsFirst"),
		})
	}
	return order
}

func compareNaively(order []graph.SortKey, a, b Row) int {
	for _, key := range order {
		u, v := a.Values[key.Column], b.Values[key.Column]
		c := cmp.Or(cmp.Compare(u.Int, v.Int), cmp.Compare(u.Float, v.Float), cmp.Compare(u.Text, v.Text))
		if key.Descending {
			c = -c
		}
		if u.Null != v.Null {
			if c = 1; u.Null == key.NullsFirst {
				c = -1
			}
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

// SortNaively sorts rows, with ties in order of arrival.
func SortNaively(order []graph.SortKey, rows []Row) []Row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int { return compareNaively(order, a, b) })
}
