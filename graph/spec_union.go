package graph

// Union merges inputs of the same types. Each of its watermarks is the least among the inputs that have not ended.
type Union struct {
	stateless
	noExpressions
	passesInput
}

// Kind implements Spec.
func (*Union) Kind() string { return "Union" }

// Describe implements Spec.
func (*Union) Describe(*Describer) string { return "" }

// Origins implements Spec.
func (*Union) Origins(box *Box, column int) []Origin {
	origins := make([]Origin, len(box.Inputs))
	for port := range origins {
		origins[port] = Origin{Port: port, Column: column}
	}
	return origins
}

// Renumber implements Spec.
func (u *Union) Renumber(Renumbering) Spec { return u }
