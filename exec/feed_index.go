package exec

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate/rewrite"
)

// maxKeys bounds the combinations that a scan's key takes from the lists of several columns.
const maxKeys = 1024

// scanKey is the values that some stored columns must have for a scan's query to take notice of a row.
type scanKey struct {
	slots  []int
	values *train.Train // a row for each combination
}

// findKey gives nil unless all that the scan reads goes to a Filter that demands certain values.
func (s *scan) findKey() *scanKey {
	if len(s.node.arcs) != 1 {
		return nil
	}
	next := s.node.arcs[0].to
	filter, ok := next.box.Spec.(*graph.Filter)
	if !ok || next.Connected(graph.FalsePort) {
		return nil
	}
	demands, combinations := rewrite.Demands(filter.Predicate), 1
	if len(demands) == 0 {
		return nil
	}
	slices.SortStableFunc(demands, func(a, b rewrite.Demand) int { return cmp.Compare(len(a.Values), len(b.Values)) })
	for i, d := range demands {
		if i > 0 && combinations*len(d.Values) > maxKeys {
			demands = demands[:i]
			break
		}
		combinations *= len(d.Values)
	}
	slices.SortFunc(demands, func(a, b rewrite.Demand) int { return cmp.Compare(s.spec.Columns[a.Column], s.spec.Columns[b.Column]) })
	key, stride := &scanKey{values: &train.Train{Len: combinations}}, 1
	for _, d := range demands {
		values := train.NewVector(s.node.box.Schema.Columns[d.Column].Type)
		for row := range combinations {
			values.AppendValue(d.Values[row/stride%len(d.Values)])
		}
		stride *= len(d.Values)
		key.slots, key.values.Columns = append(key.slots, s.spec.Columns[d.Column]), append(key.values.Columns, values)
	}
	return key
}

// keyIndex finds the members that want a row, among those whose keys are of the same columns.
type keyIndex struct {
	slots   []int
	table   *keys.Table
	members [][]*member // by id

	// These concern the batch being dealt.
	found []int32   // the ids that it has
	spans []rowSpan // by id, in its sorted rows
}

type rowSpan struct{ start, end int32 }

func (f *feed) indexFor(key *scanKey) *keyIndex {
	i := slices.IndexFunc(f.indexes, func(x *keyIndex) bool { return slices.Equal(x.slots, key.slots) })
	if i < 0 {
		i, f.indexes = len(f.indexes), append(f.indexes, &keyIndex{slots: key.slots, table: keys.NewTable(key.values.Types())})
	}
	return f.indexes[i]
}

// idsOf gives the ids of a member's keys, each once, and adds those that are new.
func (x *keyIndex) idsOf(m *member) []int32 {
	columns := make([]int, len(x.slots))
	for i := range columns {
		columns[i] = i
	}
	ids := x.table.Insert(nil, m.scan.key.values, columns)
	for len(x.members) < x.table.Span() {
		x.members, x.spans = append(x.members, nil), append(x.spans, rowSpan{})
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (x *keyIndex) add(m *member) {
	for _, id := range x.idsOf(m) {
		x.members[id] = append(x.members[id], m)
	}
}

func (x *keyIndex) remove(m *member) {
	for _, id := range x.idsOf(m) {
		if x.members[id] = slices.DeleteFunc(x.members[id], func(other *member) bool { return other == m }); len(x.members[id]) == 0 {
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
