package graph

// Expire applies the retention of a materialized view. It sends the rows whose Time is not NULL and is later
// than now - Age, and retracts each when that is no longer so. It has no time columns.
type Expire struct {
	unbounded
	noExpressions
	passesInput
	Time      int   `json:"Time"` // a column of type timestamptz, which need not be a time column
	Age       int64 `json:"Age"`
	Months    int32 `json:"Months,omitempty"` // calendar months, which add to Age
	Inclusive bool  `json:"Inclusive"`        // a row also stays while Time equals now - Age; set only in graphs from checkpoints
	IsCopy    bool  `json:"IsCopy,omitzero"`  // the box repeats a view's retention before a join
}

// Kind implements Spec.
func (*Expire) Kind() string { return "Expire" }

// Describe implements Spec.
func (e *Expire) Describe(d *Describer) string {
	operator := ">"
	if e.Inclusive {
		operator = ">="
	}
	return words(d.Inputs[0][e.Time], operator, "now() -", d.Period(e.Months, e.Age))
}

// Renumber implements Spec.
func (e *Expire) Renumber(r Renumbering) Spec {
	return Edit(e, func(e *Expire) { e.Time = r.To(0, e.Time) })
}
