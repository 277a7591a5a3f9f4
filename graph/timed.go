package graph

// Timed is a box that may hold rows until a watermark passes. The spec of every operator
// that waits has to be Timed.
type Timed interface {
	Spec
	// TimeColumn is the column of an input by whose watermark the box goes, or None.
	TimeColumn(port int) int
}

// TimeColumn implements Timed.
func (g *Grouping) TimeColumn(int) int { return g.Time }

// TimeColumn implements Timed, for all the joins.
func (m *Match) TimeColumn(port int) int {
	if m.Bound == nil {
		return None
	}
	return [...]int{Left: m.Bound.Left, Right: m.Bound.Right}[port]
}

// TimeColumn implements Timed.
func (s *Sort) TimeColumn(int) int {
	if !s.Timed {
		return None
	}
	return s.Keys[0].Column
}

// TimeColumn implements Timed.
func (o *Over) TimeColumn(int) int { return o.Pace.timeColumn(o.Partition, o.Order) }

// TimeColumn implements Timed.
func (t *TopN) TimeColumn(int) int { return t.Pace.timeColumn(t.Partition, t.Order) }

func (p OverPace) timeColumn(partition []int, order []SortKey) int {
	switch p {
	case ByOrder:
		return order[0].Column
	case ByPartition:
		return partition[0]
	}
	return None
}

// Reach is how much later than a row of the other input a row of this one can be, and still match it.
// It is 0 where an AsOfJoin looks back without limit, since that keeps the latest row for ever.
func (m *Match) Reach(port int) int64 {
	switch {
	case port == Right:
		return m.Bound.High
	case m.Bound.Low == NoLowerBound:
		return 0
	}
	return -m.Bound.Low
}
