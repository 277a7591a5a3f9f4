package graph

// Aggregate groups all its input. It sends the keys, then the calls. With no keys it sends exactly
// one row, and with no calls it is DISTINCT. It has no time columns.
type Aggregate struct {
	unbounded
	noExpressions
	listsOutputs
	Keys  []int           `json:"Keys"`
	Calls []AggregateCall `json:"Calls"`
}

// Kind implements Spec.
func (*Aggregate) Kind() string { return "Aggregate" }

// Describe implements Spec.
func (a *Aggregate) Describe(d *Describer) string { return d.groupBy(a.Keys, a.Calls) }

// Origins implements Spec.
func (a *Aggregate) Origins(_ *Box, column int) []Origin { return keyed(a.Keys, column) }

// Narrow implements Spec.
func (a *Aggregate) Narrow(_ *Box, wanted []int) (Spec, []int) {
	calls, outputs := narrowCalls(a.Calls, len(a.Keys), wanted)
	return &Aggregate{Keys: a.Keys, Calls: calls}, outputs
}

// Renumber implements Spec.
func (a *Aggregate) Renumber(r Renumbering) Spec {
	n := r.input(0)
	return &Aggregate{Keys: n.columns(a.Keys), Calls: n.calls(a.Calls)}
}

// PartitionKeys implements Partitioned.
func (a *Aggregate) PartitionKeys() []int { return a.Keys }

func (a *Aggregate) groupCalls() []AggregateCall { return a.Calls }
