package graph

import (
	"fmt"
	"slices"
)

// Ranking is the window function that gives rows their places.
type Ranking string

// The rankings.
const (
	RowNumber Ranking = "row_number"
	Rank      Ranking = "rank"
	DenseRank Ranking = "dense_rank"
)

// TopN is an Over of one ranking that sends only the rows whose place is past Offset and at most Last.
type TopN struct {
	noExpressions
	passesInput
	Partition []int     `json:"Partition"`
	Order     []SortKey `json:"Order"`
	Pace      OverPace  `json:"Pace"` // never ByOrder
	Ranking   Ranking   `json:"Ranking"`
	Offset    int64     `json:"Offset"`
	Last      int64     `json:"Last"`     // or Unlimited
	Numbered  bool      `json:"Numbered"` // the place is sent, as a last column
}

// Kind implements Spec.
func (*TopN) Kind() string { return "TopN" }

// Describe implements Spec.
func (t *TopN) Describe(d *Describer) string {
	places := fmt.Sprintf("BETWEEN %d AND %d", uint64(t.Offset)+1, t.Last)
	if t.Last == Unlimited {
		places = fmt.Sprint("> ", t.Offset)
	} else if t.Offset == 0 {
		places = fmt.Sprint("<= ", t.Last)
	}
	return words(string(t.Ranking)+"()", d.over(t.Partition, t.Order), places)
}

// Narrow implements Spec.
func (t *TopN) Narrow(box *Box, wanted []int) (Spec, []int) {
	if !slices.Contains(wanted, len(box.Input(0).Columns)) {
		return Edit(t, func(t *TopN) { t.Numbered = false }), nil
	}
	return t, box.addedColumns()
}

// Renumber implements Spec.
func (t *TopN) Renumber(r Renumbering) Spec {
	n := r.input(0)
	return Edit(t, func(t *TopN) { t.Partition, t.Order = n.columns(t.Partition), n.order(t.Order) })
}

// WaitsOn implements Spec.
func (t *TopN) WaitsOn() []int { return t.Pace.waitsOn(t.Partition, t.Order) }

// Horizon implements Spec.
func (t *TopN) Horizon(*Box) Horizon {
	if t.Pace != ByPartition {
		return forever
	}
	return within(1)
}

// PartitionKeys implements Partitioned.
func (t *TopN) PartitionKeys() []int { return t.Partition }
