package sharedscan

import (
	"cmp"
	"slices"

	"aurora-sql/exec/stream"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// maxKeys bounds the combinations that a key takes from the lists of several columns.
const maxKeys = 1024

// Key is the values that some stored columns must have for a query to take notice of a row.
type Key struct {
	slots  []int
	values *train.Train // a row for each combination
}

// KeyOf gives the key of a Scan box all of whose rows go to a filter, or nil if its condition demands no particular values.
func KeyOf(input stream.Input, condition *expr.Expr) *Key {
	demands, combinations := predicate.Demands(condition), 1
	if len(demands) == 0 {
		return nil
	}
	slices.SortStableFunc(demands, func(a, b predicate.Demand) int { return cmp.Compare(len(a.Values), len(b.Values)) })
	for i, d := range demands {
		if i > 0 && combinations*len(d.Values) > maxKeys {
			demands = demands[:i]
			break
		}
		combinations *= len(d.Values)
	}
	slots := input.Spec.Columns
	slices.SortFunc(demands, func(a, b predicate.Demand) int { return cmp.Compare(slots[a.Column], slots[b.Column]) })
	key, stride := &Key{values: &train.Train{Len: combinations}}, 1
	for _, d := range demands {
		values := train.NewVector(input.Box.Schema.Columns[d.Column].Type)
		for row := range combinations {
			values.AppendValue(d.Values[row/stride%len(d.Values)])
		}
		stride *= len(d.Values)
		key.slots, key.values.Columns = append(key.slots, slots[d.Column]), append(key.values.Columns, values)
	}
	return key
}

// keyIndex finds the subscribers that want a row, among those whose keys are of the same columns.
type keyIndex struct {
	slots       []int
	table       *keys.Table
	subscribers [][]*Subscriber // by id

	// These concern the batch being dispatched.
	found []int32   // the ids that it has
	spans []rowSpan // by id, in its sorted rows
}

type rowSpan struct{ start, end int32 }

func (s *Scan) indexFor(key *Key) *keyIndex {
	i := slices.IndexFunc(s.indexes, func(x *keyIndex) bool { return slices.Equal(x.slots, key.slots) })
	if i < 0 {
		i, s.indexes = len(s.indexes), append(s.indexes, &keyIndex{slots: key.slots, table: keys.NewTable(key.values.Types())})
	}
	return s.indexes[i]
}

// idsOf gives the ids of a subscriber's keys, each once, and adds those that are new.
func (x *keyIndex) idsOf(sub *Subscriber) []int32 {
	ids := x.table.Insert(nil, sub.request.Key.values, lists.UpTo[int](len(x.slots)))
	for len(x.subscribers) < x.table.Span() {
		x.subscribers, x.spans = append(x.subscribers, nil), append(x.spans, rowSpan{})
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (x *keyIndex) add(sub *Subscriber) {
	for _, id := range x.idsOf(sub) {
		x.subscribers[id] = append(x.subscribers[id], sub)
	}
}

func (x *keyIndex) remove(sub *Subscriber) {
	for _, id := range x.idsOf(sub) {
		if x.subscribers[id] = slices.DeleteFunc(x.subscribers[id], func(other *Subscriber) bool { return other == sub }); len(x.subscribers[id]) == 0 {
			x.table.Delete(id)
		}
	}
}

// sort adds to a batch the rows that have one of the keys, those of each key together and in order.
// Its work does not depend on how many keys there are.
func (x *keyIndex) sort(b *batch) {
	columns := make([]int, len(x.slots))
	for i, slot := range x.slots {
		columns[i] = b.column(slot)
	}
	for _, id := range x.found {
		x.spans[id] = rowSpan{}
	}
	x.found = x.found[:0]
	b.ids = slices.Grow(b.ids[:0], b.rows.Len)
	var rows [train.TargetRows]int32
	for start := 0; start < b.rows.Len; start += len(rows) {
		some := rows[:min(len(rows), b.rows.Len-start)]
		for i := range some {
			some[i] = int32(start + i)
		}
		b.ids = x.table.FindRows(b.ids, b.rows, columns, some)
	}
	for _, id := range b.ids {
		if id == keys.Missing {
			continue
		}
		if x.spans[id].end++; x.spans[id].end == 1 {
			x.found = append(x.found, id)
		}
	}
	end := int32(len(b.sorted))
	for _, id := range x.found {
		x.spans[id], end = rowSpan{end, end}, end+x.spans[id].end
	}
	b.sorted = slices.Grow(b.sorted, int(end)-len(b.sorted))[:end]
	for row, id := range b.ids {
		if id != keys.Missing {
			b.sorted[x.spans[id].end] = int32(row)
			x.spans[id].end++
		}
	}
}
