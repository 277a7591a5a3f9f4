package catalog

import "slices"

// What a persistent query has to know of the one that it has replaced.

// Handover says how far the old query had got at the switch, so that the new one sends all the rest and nothing again.
type Handover struct {
	Time int64 `json:"time"` // of the switch, by the clock
	// Cuts has one for each window box of the new query, upstream first.
	Cuts []Cut `json:"cuts"`
	// Closed is the event time by which the windows that the old query's last such box had closed all end.
	Closed int64 `json:"closed"`
	// Rows is set in place of those two if the queries have no windows, but hold rows back.
	Rows *RowCut `json:"rows,omitempty"`
}

// RowCut says how to tell the rows that the old query has sent.
type RowCut struct {
	Stream uint64 `json:"stream"`
	// Watermark is the stream's. No row of an earlier time was still to come.
	Watermark int64 `json:"watermark"`
	// Slots has the places in the log of its time column, and then of the others that both queries copy from their input.
	Slots []int `json:"slots"`
}

// Cut is where one window box takes over.
type Cut struct {
	// Watermark would have it close just the windows that have been sent.
	Watermark int64 `json:"watermark"`
	// Sent is the last window_end that it must not send even so, because its windows now stay open longer.
	Sent int64 `json:"sent"`
}

// Kept says that a materialized view which was replaced with SINCE NOW has kept the rows of its closed windows.
type Kept struct {
	// Starts has, for each stream, the first position that those rows were made from.
	Starts map[uint64]int64 `json:"starts"`
	// Open is set if the view had open windows too.
	Open *StoredBound `json:"open,omitempty"`
}

// StoredBound finds the end of a row's window: it is the value at a place in the log, plus a length.
type StoredBound struct {
	Slot   int   `json:"slot"`
	Length int64 `json:"length,omitempty"`
}

// FormerColumn is a column that the query of a derived stream no longer has. Its values stay in the history.
type FormerColumn struct {
	Column
	Slot int `json:"slot"`
}

// WithFormer gives a definition that has the former columns after the present ones.
func (r *Relation) WithFormer() *Relation {
	if len(r.Former) == 0 {
		return r
	}
	all, layout := r.Copy(), Layout{Stored: r.Layout.Stored, Slots: slices.Clone(r.Layout.Slots)}
	for _, former := range r.Former {
		all.Columns, layout.Slots = append(all.Columns, former.Column), append(layout.Slots, former.Slot)
	}
	all.Layout, all.Former = &layout, nil
	return all
}

// ContentsAt is the position at which a persistent query reads tables and views whole, before it follows their changes.
func (q *Query) ContentsAt() int64 { return max(q.Position, q.Contents) }

// LookedUpFrom is ContentsAt for one table, which a query that replaces another may follow from earlier on.
func (q *Query) LookedUpFrom(table uint64) int64 {
	if position, earlier := q.LookedUp[table]; earlier {
		return position
	}
	return q.ContentsAt()
}
