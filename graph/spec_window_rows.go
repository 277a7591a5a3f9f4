package graph

import "fmt"

// RowWindow takes a key's rows in time order, ties by arrival, and starts a window of Size rows at
// every Advance rows. Its bounds are the times of the first row and the last, and the second is its time column.
type RowWindow struct {
	Grouping
	Size    int64 `json:"Size"`
	Advance int64 `json:"Advance"`
}

// Kind implements Spec.
func (w *RowWindow) Kind() string { return hoppingKind(w.Size, w.Advance) }

// Describe implements Spec.
func (w *RowWindow) Describe(d *Describer) string {
	return w.describe(d, fmt.Sprintf("SIZE %d ROWS", w.Size), keyword(fmt.Sprintf("ADVANCE %d ROWS", w.Advance), w.Advance != w.Size))
}

// Origins implements Spec.
func (w *RowWindow) Origins(_ *Box, column int) []Origin {
	return w.origins(column, Origin{Lag: w.Slack}, Origin{Lag: w.Slack})
}

// Renumber implements Spec.
func (w *RowWindow) Renumber(r Renumbering) Spec {
	return Edit(w, func(w *RowWindow) { w.Grouping = w.renumbered(r) })
}

// Horizon implements Spec. Where a window begins depends on all the rows that came before.
func (*RowWindow) Horizon(*Box) Horizon { return forever }

// Clone implements Windowed.
func (w RowWindow) Clone() Windowed { return &w }
