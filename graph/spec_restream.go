package graph

// Restream sends its input to several boxes.
type Restream struct {
	stateless
	noExpressions
	passesInput
}

// Kind implements Spec.
func (*Restream) Kind() string { return "Restream" }

// Describe implements Spec.
func (*Restream) Describe(*Describer) string { return "" }

// Renumber implements Spec.
func (r *Restream) Renumber(Renumbering) Spec { return r }
