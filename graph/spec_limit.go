package graph

// Limit skips Offset rows, sends Count rows, and then ends.
type Limit struct {
	unbounded
	noExpressions
	passesInput
	Offset int64 `json:"Offset"`
	Count  int64 `json:"Count"` // or Unlimited
}

// Kind implements Spec.
func (*Limit) Kind() string { return "Limit" }

// Describe implements Spec.
func (l *Limit) Describe(*Describer) string {
	return words(countClause("LIMIT", l.Count, Unlimited), countClause("OFFSET", l.Offset, 0))
}

// Renumber implements Spec.
func (l *Limit) Renumber(Renumbering) Spec { return l }

// FinalLimit is the box of the statement's own LIMIT, or nil if it has none. Only Maps come after that box.
func (g *Graph) FinalLimit() *Box {
	box := g.Output().Inputs[0].Box
	for Is[*Map](box) {
		box = box.Inputs[0].Box
	}
	if !Is[*Limit](box) {
		return nil
	}
	return box
}

// Ends reports whether the result comes to an end by itself.
func (g *Graph) Ends() bool {
	limit := g.FinalLimit()
	return !g.Output().Schema.Endless || limit != nil && limit.Spec.(*Limit).Count != Unlimited
}
