package graph

import "aurora-sql/graph/expr"

// Feed has moved.
type Feed = LoopInput

// Exprs has moved: use Spec.Expressions.
func (b *Box) Exprs() []*expr.Expr { return b.Spec.Expressions() }

// Timed has moved: a box is timed if Spec.WaitsOn is not nil, and Box.TimeColumn gives the column.
type Timed interface {
	Spec
	TimeColumn(port int) int
}

// TimeColumn has moved to Box.
func (g *Grouping) TimeColumn(int) int { return g.Time }

// TimeColumn has moved to Box.
func (m *Match) TimeColumn(port int) int { return m.WaitsOn()[port] }

// TimeColumn has moved to Box.
func (s *Sort) TimeColumn(int) int { return s.WaitsOn()[0] }

// TimeColumn has moved to Box.
func (o *Over) TimeColumn(int) int { return o.WaitsOn()[0] }

// TimeColumn has moved to Box.
func (t *TopN) TimeColumn(int) int { return t.WaitsOn()[0] }
