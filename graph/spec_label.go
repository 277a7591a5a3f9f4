package graph

import "aurora-sql/internal/base/saturating"

// Label is tumble() or hop() in FROM. It sends each row once for each of its windows, with
// window_start and window_end added as last columns, and holds nothing back. If Time is a time
// column then so are those two: each watermark, arrival watermarks too, becomes the bounds of the
// first window that ends past it.
type Label struct {
	untimed
	noExpressions
	passesInput
	Time    int     `json:"Time"`
	Windows Windows `json:"Windows"`
}

// Kind implements Spec.
func (*Label) Kind() string { return "Map" }

// Describe implements Spec.
func (l *Label) Describe(d *Describer) string {
	return words("window_start, window_end ON", d.Inputs[0][l.Time], d.windows(l.Time, l.Windows))
}

// Origins implements Spec.
func (l *Label) Origins(box *Box, column int) []Origin {
	if width := len(box.Input(0).Columns); column >= width {
		return []Origin{{Column: l.Time, Windows: &l.Windows, IsEnd: column > width}}
	}
	return copied(column)
}

// Renumber implements Spec.
func (l *Label) Renumber(r Renumbering) Spec {
	return &Label{Time: r.To(0, l.Time), Windows: l.Windows}
}

// Horizon implements Spec. The box has no state, but the bounds that it adds trail the rows' own times.
func (l *Label) Horizon(*Box) Horizon {
	return Horizon{Bounded: true, Span: saturating.Sum(l.Windows.Size, l.Windows.Advance)}
}
