package graph

import "fmt"

// Shed shows users where the load shedder drops rows. The engine adds it to a copy of a running graph,
// and it is never run or stored.
type Shed struct {
	stateless
	noExpressions
	passesInput
	Keep    float64 // the share of rows that pass
	Windows bool    // whole windows are dropped
	Value   int     // the column by which the least useful rows go first, or None
}

// Kind implements Spec.
func (*Shed) Kind() string { return "Drop" }

// Describe implements Spec.
func (s *Shed) Describe(d *Describer) string {
	what := "rows"
	if s.Windows {
		what = "windows"
	}
	if s.Value != None {
		what += ", by the value of " + d.Outputs[s.Value]
	} else if !s.Windows {
		what += ", at random"
	}
	return fmt.Sprintf("sheds %.1f%% of %s", 100*(1-s.Keep), what)
}

// Renumber implements Spec.
func (s *Shed) Renumber(r Renumbering) Spec {
	return Edit(s, func(s *Shed) { s.Value = r.input(0).optional(s.Value) })
}
