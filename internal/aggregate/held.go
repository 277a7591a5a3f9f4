package aggregate

import (
	"slices"

	"aurora-sql/internal/graph"
	"aurora-sql/internal/keys"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// heldRows is a call with DISTINCT or ORDER BY. It holds the rows of all slots as the keys of one
// table, and for a result it sorts those of a slot and gives them to the plain call.
type heldRows struct {
	states[rowList]
	table *keys.Table
	next  []int32 // by id: the next in its list, or unlisted

	distinct   bool
	sources    []int // the input column for each column of a key from firstValue on
	keyColumns []int
	sorter     keys.Sorter
	plain      *Set // nil for count, which needs no more than the length of a list

	rows        *train.Train // scratch, with the columns of a key
	ids, places []int32
}

// The columns of a held row. Under DISTINCT the arrival is always 0, so that duplicates are one key.
const (
	slotColumn = iota
	arrivalColumn
	firstValue
)

const unlisted = -1

type rowList struct{ head, length int32 }

func newHeldRows(a arguments) (*heldRows, error) {
	h := &heldRows{distinct: a.Distinct}
	columns := []types.Type{types.Int4.Type(), types.Int8.Type()}
	hold := func(source int) int {
		if !slices.Contains(h.sources, source) {
			h.sources, columns = append(h.sources, source), append(columns, a.input[source])
		}
		return firstValue + slices.Index(h.sources, source)
	}
	for _, key := range a.Order {
		key.Column = hold(key.Column)
		h.sorter.Order = append(h.sorter.Order, key)
	}
	if !a.Distinct {
		h.sorter.Order = append(h.sorter.Order, graph.SortKey{Column: arrivalColumn})
	}
	plain := graph.AggregateCall{Name: a.Name, Type: a.Type, Filter: graph.None}
	for _, arg := range a.Args {
		plain.Args = append(plain.Args, hold(arg))
		h.sorter.Order = append(h.sorter.Order, graph.SortKey{Column: hold(arg)})
	}
	for i := range columns {
		h.keyColumns = append(h.keyColumns, i)
	}
	h.table, h.rows = keys.NewTable(columns), train.New(columns)
	if a.Name == "count" {
		return h, nil
	}
	var err error
	h.plain, err = New([]graph.AggregateCall{plain}, columns)
	return h, err
}

func (h *heldRows) reset(slot int32) {
	for _, id := range h.list(slot) {
		h.table.Delete(id)
		h.next[id] = unlisted
	}
	h.states.reset(slot)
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
	for i, id := range h.ids {
		if h.next[id] == unlisted {
			list := &h.of[h.rows.Columns[slotColumn].Ints[i]]
			h.next[id], *list = list.head, rowList{id, list.length + 1}
		}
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
	if h.plain == nil {
		out.Ints = append(out.Ints, int64(h.of[slot].length))
		return nil
	}
	h.load(slot)
	only := h.plain.Alloc()
	defer h.plain.Free(only)
	h.places = h.places[:0]
	for i := range h.ids {
		h.places, h.ids[i] = append(h.places, int32(i)), only
	}
	if err := h.sorter.Sort(h, h.places); err != nil {
		return err
	}
	h.plain.Add(h.rows, h.places, h.ids)
	return h.plain.calls[0].result(only, out)
}

func (h *heldRows) bytes() int {
	return h.states.bytes() + h.table.Bytes() + h.rows.Footprint() + 4*(cap(h.next)+cap(h.ids)+cap(h.places))
}
