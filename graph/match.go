package graph

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
)

// The input ports of a join.
const (
	Left = iota
	Right
)

// Match is the condition of any kind of join. A pair of rows has to satisfy all of its parts.
type Match struct {
	Keys  []JoinKey  `json:"Keys"`
	Bound *TimeBound `json:"Bound"` // or nil
	Other *expr.Expr `json:"Other"` // over the left columns followed by the right ones, or nil
}

// JoinKey equates two columns that have the same layout in memory.
type JoinKey struct {
	Left       int  `json:"Left"`
	Right      int  `json:"Right"`
	NullsMatch bool `json:"NullsMatch"` // IS NOT DISTINCT FROM
}

// TimeBound demands Low <= right time - left time <= High, where Left and Right are the time columns.
type TimeBound struct {
	Left  int   `json:"Left"`
	Right int   `json:"Right"`
	Low   int64 `json:"Low"`
	High  int64 `json:"High"`
}

// NoLowerBound is the Low of an AsOfJoin that looks back without limit.
const NoLowerBound = -math.MaxInt64

// Expressions implements Spec, for all the joins.
func (m *Match) Expressions() []*expr.Expr { return m.Other.Conjuncts() }

// WaitsOn implements Spec, for all the joins.
func (m *Match) WaitsOn() []int {
	if m.Bound == nil {
		return []int{None, None}
	}
	return []int{Left: m.Bound.Left, Right: m.Bound.Right}
}

// Reach is how much later than a row of the other input a row of this one can be, and still match it.
// It is 0 where an AsOfJoin looks back without limit, since that keeps the latest row for ever.
func (m *Match) Reach(port int) int64 {
	switch {
	case port == Right:
		return m.Bound.High
	case m.Bound.Low == NoLowerBound:
		return 0
	}
	return -m.Bound.Low
}

func (b *TimeBound) horizon() Horizon {
	magnitude := func(n int64) int64 { return max(n, saturating.Sub(0, n)) }
	return within(magnitude(b.Low), magnitude(b.High), 1)
}

func (m Match) renumbered(r Renumbering) Match {
	m.Keys = lists.Map(m.Keys, func(key JoinKey) JoinKey {
		key.Left, key.Right = r.To(Left, key.Left), r.To(Right, key.Right)
		return key
	})
	if m.Bound != nil {
		m.Bound = Edit(m.Bound, func(b *TimeBound) { b.Left, b.Right = r.To(Left, b.Left), r.To(Right, b.Right) })
	}
	m.Other = r.joined().expr(m.Other)
	return m
}

// joinedOrigin finds a column by its place among the left columns followed by the right ones.
func joinedOrigin(box *Box, place int) Origin {
	if width := len(box.Input(Left).Columns); place >= width {
		return Origin{Port: Right, Column: place - width}
	}
	return Origin{Port: Left, Column: place}
}

// sides names the columns of a join's inputs.
func (d *Describer) sides() (left, right []string) {
	qualified := func(prefix string, names []string) []string {
		return lists.Map(names, func(name string) string { return prefix + name })
	}
	return qualified("left.", d.Inputs[Left]), qualified("right.", d.Inputs[Right])
}

func (d *Describer) match(m Match) string {
	left, right := d.sides()
	var terms []string
	for _, key := range m.Keys {
		operator := "="
		if key.NullsMatch {
			operator = "IS NOT DISTINCT FROM"
		}
		terms = append(terms, words(left[key.Left], operator, right[key.Right]))
	}
	if b := m.Bound; b != nil && b.Low == NoLowerBound {
		terms = append(terms, words(right[b.Right], "-", left[b.Left], "<=", d.length(b.Left, b.High)))
	} else if b != nil {
		terms = append(terms, words(right[b.Right], "-", left[b.Left], "BETWEEN", d.length(b.Left, b.Low), "AND", d.length(b.Left, b.High)))
	}
	if m.Other != nil {
		terms = append(terms, "("+d.expr(m.Other, slices.Concat(left, right))+")")
	}
	return "ON " + cmp.Or(strings.Join(terms, " AND "), "true")
}
