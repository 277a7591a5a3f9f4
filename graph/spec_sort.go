package graph

// Sort orders its input, and breaks ties by arrival. If it is Timed it is Aurora's WSort, which releases
// rows as the watermark passes them. Otherwise it waits for the end of its input, which must have one.
type Sort struct {
	noExpressions
	passesInput
	Keys  []SortKey `json:"Keys"`
	Timed bool      `json:"Timed"` // the first key is a time column, ascending
	Slack int64     `json:"Slack"` // if Timed
	Count int64     `json:"Count"` // only so many first rows are wanted, or Unlimited
}

// Kind implements Spec.
func (s *Sort) Kind() string {
	if s.Timed {
		return "WSort"
	}
	return "Sort"
}

// Describe implements Spec.
func (s *Sort) Describe(d *Describer) string {
	text := words(formatOrder(s.Keys, d.Inputs[0]), countClause("LIMIT", s.Count, Unlimited))
	if s.Timed {
		text = words(text, d.lengthOption("SLACK", s.Keys[0].Column, s.Slack))
	}
	return text
}

// Renumber implements Spec.
func (s *Sort) Renumber(r Renumbering) Spec {
	return Edit(s, func(s *Sort) { s.Keys = r.input(0).order(s.Keys) })
}

// WaitsOn implements Spec.
func (s *Sort) WaitsOn() []int {
	if !s.Timed {
		return []int{None}
	}
	return []int{s.Keys[0].Column}
}

// Horizon implements Spec.
func (s *Sort) Horizon(*Box) Horizon {
	if !s.Timed {
		return forever
	}
	return within(s.Slack, 1)
}
