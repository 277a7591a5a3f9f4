package rel

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// ScanStream reads all the columns of a stream, and then _time.
func (b *Builder) ScanStream(stream *catalog.Relation) Relation { return b.scan(stream, false) }

// ScanHistory is ScanStream for a stream in schema history, which is read like a table that never changes.
func (b *Builder) ScanHistory(stream *catalog.Relation) Relation {
	return b.scan(stream.WithFormer(), true)
}

// ScanIdentified is ScanHistory with one more column, which identifies each row.
func (b *Builder) ScanIdentified(stream *catalog.Relation) (rows Relation, rowID int) {
	rowID = b.columns.New("row_id", types.Int8.Type())
	return b.scan(stream.WithFormer(), true, rowID), rowID
}

func (b *Builder) scan(stream *catalog.Relation, isHistory bool, rowID ...int) Relation {
	ids, windows := b.columns.NewStored(stream.Columns), windowIDs[int]{}
	var times []int
	for i, c := range stream.Columns {
		if c.IsTime {
			times = append(times, ids[i])
		}
		if c.Bound != nil {
			b.columns.At(ids[i]).Bound = windows.bound(ids[i], c.Bound.Window, *c.Bound)
		}
	}
	commitTime := b.columns.New(catalog.CommitTimeName, types.Timestamptz.Type())
	ids, times = append(ids, commitTime), append(times, commitTime)
	slots := append(stream.Slots(lists.UpTo[int](len(stream.Columns))), graph.CommitTime)
	for _, id := range rowID {
		ids, slots = append(ids, id), append(slots, graph.RowID)
	}
	width := len(ids)
	for _, c := range stream.Columns {
		for _, slot := range c.Earlier {
			ids, slots = append(ids, b.columns.New(c.Name, stream.StoredTypes()[slot])), append(slots, slot)
		}
	}
	out := b.Add(&graph.Scan{Stream: stream.ID, Name: stream.Name, Columns: slots}, ids, times)
	if out.Time = commitTime; stream.Time != catalog.ByCommitTime {
		out.Time = ids[stream.Time]
	}
	out.Box().Schema.Endless = b.live && !isHistory
	b.SetReadsStream(out, !isHistory)
	for _, id := range times {
		b.columns.At(id).OrdersStream = !isHistory
	}
	return b.mergeEarlierTypes(stream, out, width)
}

// mergeEarlierTypes makes one column of the slots in which the successive queries of a derived stream have
// stored it under different types. A row is NULL in all of them but one. Those slots follow the first width columns.
func (b *Builder) mergeEarlierTypes(stream *catalog.Relation, in Relation, width int) Relation {
	ids, earlier := slices.Clone(in.IDs[:width]), in.IDs[width:]
	if len(earlier) == 0 {
		return in
	}
	exprs := b.columns.Refs(ids)
	for i, c := range stream.Columns {
		for range c.Earlier {
			converted := b.typer.Assign(scalar.Synthetic(b.columns.Ref(earlier[0])), c.Type)
			ids[i], exprs[i], earlier = b.columns.NewOf(c.Name, c.Type, exprs[i]), expr.NewCoalesce(exprs[i], converted), earlier[1:]
		}
	}
	return b.Map(in, ids, exprs)
}

// ScanContents reads a table or a materialized view.
func (b *Builder) ScanContents(stored *catalog.Relation) Relation {
	ids := b.columns.NewStored(stored.Columns)
	key := lists.Pick(ids, stored.Key)
	for _, id := range ids {
		column := b.columns.At(id)
		if column.IsKey = slices.Contains(key, id); stored.Kind == catalog.Table {
			column.TableKey = key
		}
	}
	out := b.Add(&graph.Scan{
		Stream: stored.ID, Name: stored.Name, Columns: stored.Slots(lists.UpTo[int](len(ids))), Contents: &graph.Contents{Key: stored.Slots(stored.Key)},
	}, ids, nil)
	out.Box().Schema.Endless, out.Box().Schema.Retracts = b.live, b.live
	return out
}

// ScanSystem reads rows that the server makes up, as those of a system view.
func (b *Builder) ScanSystem(name string, ids []int) Relation {
	return b.Add(&graph.System{Name: name, Columns: lists.UpTo[int](len(ids))}, ids, nil)
}
