package aggregate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// heldRows is a call with DISTINCT or ORDER BY, which wraps a plain call that has neither. It holds the rows of all
// slots as the keys of one table. If their order matters, it sorts a slot's rows for each result and gives them to the
// plain call. Otherwise the plain call has the same slots, and gets each new row as it comes.
type heldRows struct {
	states[rowList]
	table *keys.Table
	next  []int32 // by id: the next in its list, or unlisted

	distinct   bool
	sources    []int // the input column for each column of a key from firstValue on
	keyColumns []int
	sorter     keys.Sorter
	sorts      bool
	plain      accumulator

	rows   *train.Train // scratch, with the columns of a key
	ids    []int32
	passed batch // what the plain call gets
}

// The columns of a held row. Under DISTINCT the arrival is always 0, so that duplicates are one key.
const (
	slotColumn = iota
	arrivalColumn
	firstValue
)

const unlisted = -1

type rowList struct{ head, length int32 }

func newHeldRows(a arguments, f overload) *heldRows {
	narrowed, sources := a.narrow(types.Int4.Type(), types.Int8.Type())
	h := &heldRows{
		distinct: a.Distinct, sources: sources, keyColumns: upTo(len(narrowed.input)), sorts: f.sorts(a),
		table: keys.NewTable(narrowed.input), rows: train.New(narrowed.input), plain: f.start(narrowed),
	}
	h.sorter.Order = slices.Clone(narrowed.Order)
	if !a.Distinct {
		h.sorter.Order = append(h.sorter.Order, graph.SortKey{Column: arrivalColumn})
	}
	for _, arg := range narrowed.Args {
		h.sorter.Order = append(h.sorter.Order, graph.SortKey{Column: arg})
	}
	if h.passed.columns = h.rows.Columns; h.sorts {
		h.plain.grow()
	}
	return h
}

func (h *heldRows) grow() {
	if h.states.grow(); !h.sorts {
		h.plain.grow()
	}
}

func (h *heldRows) reset(slot int32) {
	for _, id := range h.list(slot) {
		h.table.Delete(id)
		h.next[id] = unlisted
	}
	if h.states.reset(slot); !h.sorts {
		h.plain.reset(slot)
	}
}

func (h *heldRows) list(slot int32) []int32 {
	h.ids = h.ids[:0]
	for id := h.of[slot].head; len(h.ids) < int(h.of[slot].length); id = h.next[id] {
		h.ids = append(h.ids, id)
	}
	return h.ids
}

func (h *heldRows) add(b *batch) {
	h.rows.Reset()
	slots, arrivals := h.rows.Columns[slotColumn], h.rows.Columns[arrivalColumn]
	for i, slot := range b.slots {
		slots.Ints, arrivals.Ints = append(slots.Ints, int64(slot)), append(arrivals.Ints, b.arrival+int64(i))
	}
	if h.distinct {
		clear(arrivals.Ints)
	}
	for i, source := range h.sources {
		h.rows.Columns[firstValue+i].AppendRows(b.columns[source], b.rows)
	}
	h.rows.Len = len(b.rows)
	h.insert()
}

// insert adds the scratch rows to the slots that they name.
func (h *heldRows) insert() {
	h.ids = h.table.Insert(h.ids[:0], h.rows, h.keyColumns)
	for len(h.next) < h.table.Span() {
		h.next = append(h.next, unlisted)
	}
	h.passed.clear()
	for i, id := range h.ids {
		if h.next[id] == unlisted {
			slot := int32(h.rows.Columns[slotColumn].Ints[i])
			h.next[id], h.of[slot] = h.of[slot].head, rowList{id, h.of[slot].length + 1}
			h.passed.include(int32(i), slot)
		}
	}
	if !h.sorts {
		h.plain.add(&h.passed)
	}
}

// load makes the scratch rows those of a slot.
func (h *heldRows) load(slot int32) {
	h.rows.Reset()
	h.table.AppendKeys(h.rows.Columns, h.list(slot))
	h.rows.Len = int(h.of[slot].length)
}

func (h *heldRows) merge(into, from int32) {
	h.load(from)
	for i := range h.rows.Len {
		h.rows.Columns[slotColumn].Ints[i] = int64(into)
	}
	h.insert()
}

// At implements keys.Rows.
func (h *heldRows) At(number int32) (*train.Train, int) { return h.rows, int(number) }

func (h *heldRows) result(slot int32, out *train.Vector) error {
	if !h.sorts {
		return h.plain.result(slot, out)
	}
	h.load(slot)
	h.passed.clear()
	for row := range h.rows.Len {
		h.passed.include(int32(row), 0)
	}
	if err := h.sorter.Sort(h, h.passed.rows); err != nil {
		return err
	}
	return resultOf(h.plain, &h.passed, out)
}

// resultOf computes a result from scratch, in the first slot of an accumulator.
func resultOf(plain accumulator, rows *batch, out *train.Vector) error {
	defer plain.reset(0)
	plain.add(rows)
	return plain.result(0, out)
}

func (h *heldRows) archive(a *state.Archive, slots *state.IDs) {
	rows := h.table.ArchiveOwned(a, slotColumn, slots)
	a.IDsBy(rows, &h.next, rows)
	state.By(a, slots, &h.of, func(list *rowList) {
		a.ID(rows, &list.head)
		state.Int(a, &list.length)
	})
	if !h.sorts {
		h.plain.archive(a, slots)
	}
}

func (h *heldRows) bytes() int {
	return h.states.bytes() + h.table.Bytes() + h.plain.bytes() + h.rows.Footprint() + h.sorter.Bytes() + 4*cap(h.next) + 12*cap(h.ids)
}
