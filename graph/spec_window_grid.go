package graph

// Grid is WINDOW RESAMPLE. Its instants are Origin plus the multiples of Every. It sends a row for each key and each
// instant that has rows at most Within away. Both bounds of the window are that instant.
type Grid struct {
	Grouping
	Every  int64 `json:"Every"`
	Within int64 `json:"Within"`
	Origin int64 `json:"Origin"`
}

// Kind implements Spec.
func (*Grid) Kind() string { return "Resample" }

// Describe implements Spec.
func (g *Grid) Describe(d *Describer) string {
	return g.describe(d, "EVERY", d.length(g.Time, g.Every), "WITHIN", d.length(g.Time, g.Within))
}

// Origins implements Spec.
func (g *Grid) Origins(_ *Box, column int) []Origin {
	instant := Origin{Windows: &Windows{Size: 1, Advance: g.Every, Origin: g.Origin}, Lag: g.Within + g.Slack}
	return g.origins(column, instant, instant)
}

// Renumber implements Spec.
func (g *Grid) Renumber(r Renumbering) Spec {
	return Edit(g, func(g *Grid) { g.Grouping = g.renumbered(r) })
}

// Horizon implements Spec.
func (g *Grid) Horizon(*Box) Horizon { return within(g.Within, g.Within, g.Every, g.Slack) }

// Clone implements Windowed.
func (g Grid) Clone() Windowed { return &g }
