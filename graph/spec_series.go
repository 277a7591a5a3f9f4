package graph

import (
	"slices"

	"aurora-sql/internal/base/lists"
)

// Series evaluates set-returning functions for each input row. It sends the row's kept columns once for
// each row of the functions, followed by their columns. The functions advance in step, and one
// that has run out gives NULLs.
type Series struct {
	stateless
	noExpressions
	listsOutputs
	Calls      []SeriesCall `json:"Calls"`
	Keep       []int        `json:"Keep"`
	Ordinality bool         `json:"Ordinality"` // a last column numbers the results of each input row from 1
	KeepsAll   bool         `json:"KeepsAll"`   // a row for which the functions give nothing is sent once, with NULLs
}

// SeriesCall is a function of a Series. One with no name gives its argument, once.
type SeriesCall struct {
	Function string   `json:"Function"`
	Args     []int    `json:"Args"`
	Columns  []string `json:"Columns"` // the function's names for its results
}

// Values counts the columns of the calls.
func (s *Series) Values() (n int) {
	for _, call := range s.Calls {
		n += len(call.Columns)
	}
	return n
}

// Kind implements Spec.
func (*Series) Kind() string { return "Series" }

// Describe implements Spec.
func (s *Series) Describe(d *Describer) string {
	return list(lists.Map(s.Calls, func(call SeriesCall) string { return call.Function + "(" + d.columns(call.Args) + ")" }))
}

// Origins implements Spec.
func (s *Series) Origins(_ *Box, column int) []Origin { return keyed(s.Keep, column) }

// Narrow implements Spec. Every call stays, since each affects the number of rows.
func (s *Series) Narrow(_ *Box, wanted []int) (Spec, []int) {
	ordinal := len(s.Keep) + s.Values()
	kept, _ := below(wanted, len(s.Keep))
	_, numbered := below(wanted, ordinal)
	narrowed := Edit(s, func(s *Series) { s.Keep, s.Ordinality = lists.Pick(s.Keep, kept), len(numbered) > 0 })
	return narrowed, slices.Concat(kept, lists.Range(len(s.Keep), ordinal), numbered)
}

// Renumber implements Spec.
func (s *Series) Renumber(r Renumbering) Spec {
	n := r.input(0)
	calls := lists.Map(s.Calls, func(call SeriesCall) SeriesCall {
		call.Args = n.columns(call.Args)
		return call
	})
	return Edit(s, func(s *Series) { s.Calls, s.Keep = calls, n.columns(s.Keep) })
}
