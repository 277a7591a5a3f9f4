package join

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// asOfRows is the right side of an ASOF JOIN. Once a row is old enough for every future left row to see it, it
// supersedes the earlier rows of its key, which are dropped. With a residual condition they are kept, since the
// condition may rule the later row out.
type asOfRows struct {
	match               graph.Match
	keyColumns, columns []int
	keys                *keys.Table
	store               *rowstore.Store
	index               rowstore.Index

	previous    []rowstore.Ref // with a residual condition: by reference, the key's row before it
	superseding rowstore.Queue // without one: the rows that have yet to supersede those before them
	// If the join has a lower bound, aging has every key once, under the time of one of its rows, to find the rows
	// that have become too old to match.
	aging rowstore.Queue

	ids, refs []int32
}

func newAsOfRows(schema graph.Schema, match graph.Match) *asOfRows {
	r := &asOfRows{match: match, store: rowstore.New(schema.Columns), columns: lists.UpTo[int](len(schema.Columns))}
	for _, key := range match.Keys {
		r.keyColumns = append(r.keyColumns, key.Right)
	}
	r.keys = keys.NewTable(lists.Pick(schema.Types(), r.keyColumns))
	return r
}

// add takes in the given rows. It overwrites the list.
func (r *asOfRows) add(t *train.Train, rows []int32) {
	rows = withKeys(rows, t, r.match.Keys)
	r.ids = r.keys.InsertRows(r.ids[:0], t, r.keyColumns, rows)
	r.refs = r.store.Add(r.refs[:0], t, r.columns, rows)
	for i, ref := range r.refs {
		id, time := r.ids[i], t.Columns[r.match.Bound.Right].Ints[rows[i]]
		if r.match.Bound.Low != graph.NoLowerBound && r.index.First(id) == rowstore.None {
			r.aging.Push(time, id)
		}
		if r.match.Other == nil {
			r.superseding.Push(time, ref)
		} else {
			r.link(id, time, ref)
		}
		r.index.Add(id, time, ref)
	}
}

func (r *asOfRows) link(id int32, time int64, ref rowstore.Ref) {
	r.previous = lists.Extend(r.previous, r.store.Span())
	before, after := r.index.Around(id, time)
	if r.previous[ref] = before; after != rowstore.None {
		r.previous[after] = ref
	}
}

// oldestFor is the least time of a right row that a left row of the given time can match.
func (r *asOfRows) oldestFor(leftTime int64) int64 {
	if r.match.Bound.Low == graph.NoLowerBound {
		return train.NoWatermark
	}
	return shiftTime(leftTime, r.match.Bound.Low)
}

// drop frees the rows that can no longer be matched, given the least time of any left row still to be answered.
func (r *asOfRows) drop(earliest int64) {
	if earliest == train.NoWatermark {
		return
	}
	r.ids, r.refs = r.superseding.PopThrough(r.ids[:0], shiftTime(earliest, r.match.Bound.High)), r.refs[:0]
	for _, ref := range r.ids {
		for id := r.index.Key(ref); r.index.First(id) != ref; {
			r.removeFirst(id)
		}
	}
	if oldest := r.oldestFor(earliest); oldest != train.NoWatermark {
		r.ids = r.aging.PopThrough(r.ids[:0], oldest-1)
		for _, id := range r.ids {
			r.age(id, oldest)
		}
	}
	r.store.Free(r.refs)
}

// age removes a key's rows before a time, and the key if that is all of them.
func (r *asOfRows) age(id int32, oldest int64) {
	for first := r.index.First(id); first != rowstore.None; first = r.index.First(id) {
		if time := r.index.Time(first); time >= oldest {
			if r.aging.Push(time, id); r.match.Other != nil {
				r.previous[first] = rowstore.None
			}
			return
		}
		r.removeFirst(id)
	}
	r.keys.Delete(id)
}

func (r *asOfRows) removeFirst(id int32) {
	r.refs = append(r.refs, r.index.First(id))
	r.index.RemoveFirst(id)
}

func (r *asOfRows) archive(a *state.Archive) {
	ids, refs := r.keys.Archive(a), r.store.Archive(a)
	r.index.Archive(a, ids, refs)
	a.IDsBy(refs, &r.previous, refs)
	r.superseding.Archive(a, refs)
	r.aging.Archive(a, ids)
}

func (r *asOfRows) bytes() int {
	return r.keys.Bytes() + r.store.Bytes() + r.index.Bytes() + r.superseding.Bytes() + r.aging.Bytes() +
		lists.Footprint(r.previous) + lists.Footprint(r.ids) + lists.Footprint(r.refs)
}
