package graph

// Net consolidates the changes of each commit, and sends them at its end with the retractions first.
// A row that is added and retracted within one commit is never sent.
type Net struct {
	stateless
	noExpressions
	passesInput
}

// Kind implements Spec.
func (*Net) Kind() string { return "Net" }

// Describe implements Spec.
func (*Net) Describe(*Describer) string { return "the changes of each commit" }

// Renumber implements Spec.
func (n *Net) Renumber(Renumbering) Spec { return n }
