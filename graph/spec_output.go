package graph

// Output is where the result leaves the graph.
type Output struct {
	stateless
	noExpressions
	passesInput
	Time     int  `json:"Time"`     // the result's default time column, or None
	Changes  bool `json:"Changes"`  // the client gets _diff and _position after the box's columns
	Progress bool `json:"Progress"` // the client gets a row for each position that is complete
}

// Kind implements Spec.
func (*Output) Kind() string { return "Output" }

// Describe implements Spec.
func (*Output) Describe(d *Describer) string { return list(d.Outputs) }

// Renumber implements Spec. All of the result is wanted, so its columns keep their numbers.
func (o *Output) Renumber(Renumbering) Spec { return o }
