package catalog

import "slices"

// When CREATE OR REPLACE gives a relation a new persistent query, the new query rebuilds its state by replaying old
// input with its output suppressed, and sends results from the switch on. The types in this file are stored with the
// new query. They say what the old one had done, so that a restart makes the same switch.

// Handover records how far the old query had got at the switch, so that the new one sends every result that the old one
// had not sent, and none twice.
type Handover struct {
	Time int64 `json:"time"` // the wall-clock time of the switch
	// Made says that the switch was an earlier generation's, whose cuts still hold.
	Made bool `json:"made,omitempty"`
	// Cuts has an entry for each window box of the new query, upstream first.
	Cuts []WindowHandover `json:"cuts"`
	// Closed is how far the old query's last window box had got: every window that it had closed ends at or before this
	// event time.
	Closed int64 `json:"closed"`
	// Rows is set instead of Cuts and Closed if the queries have no windows, but delay rows in some other way.
	Rows *RowHandover `json:"rows,omitempty"`
	// Spent is set if the windows take their bounds from the rows, and some of those have been erased. It has, by stream, the rows
	// that were in no open window, which the new query does not replay. Each set is a commitlog.RowSet, encoded.
	Spent map[uint64][]byte `json:"spent,omitempty"`
}

// RowHandover is the handover between two queries that have no windows. The new query finds out which of its rows the old
// one has sent by comparing them with the rows that the derived stream has stored.
type RowHandover struct {
	Stream uint64 `json:"stream"`
	// Watermark is that of the derived stream at the switch. The old query had sent every row with an earlier time.
	Watermark int64 `json:"watermark"`
	// Slots has the stored columns by which rows are compared: the stream's time column, and then the others that both
	// queries copy from their input.
	Slots []int `json:"slots"`
	// Greatest is the greatest time of any row that the old query had sent.
	Greatest int64 `json:"greatest"`
	// Vacuumed says that some of the rows to be compared have been erased, and have left the files. The two queries are then the same.
	Vacuumed bool `json:"vacuumed,omitempty"`
}

// WindowHandover is the point at which one window box of the new query takes over from the old query.
type WindowHandover struct {
	// Watermark is the watermark at which the box has closed exactly the windows that the old query had sent.
	Watermark int64 `json:"watermark"`
	// Sent is the greatest window_end that the box must not send even if it closes that window after Watermark. That
	// happens if the new query keeps its windows open for longer.
	Sent int64 `json:"sent"`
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

// ContentsAt is the position as of which a persistent query reads a snapshot of its tables and views. It follows their
// changes from there on.
func (q *Query) ContentsAt() int64 { return max(q.Position, q.Contents) }

// LookedUpFrom is ContentsAt for one table, which a query that replaces another may follow from earlier on.
func (q *Query) LookedUpFrom(table uint64) int64 {
	if position, earlier := q.LookedUp[table]; earlier {
		return position
	}
	return q.ContentsAt()
}
