package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// named reads the relation that a name stands for.
func (b binder) named(name *pg.RangeVar) (relation, item) {
	b.refuse(name.Catalogname != "" && name.Catalogname != "aurora", "a reference to another database", name.Location)
	for s := b.scope; s != nil && name.Schemaname == ""; s = s.parent {
		if cte, ok := s.ctes[name.Relname]; ok {
			rows := b.rename(cte, cte.own())
			for _, id := range rows.own() {
				_, b.columns[id].isRecursive = cte.port.Box.Spec.(*graph.Feed)
			}
			fields := b.fieldsOf(rows.own())
			if width, hides := s.widths[name.Relname]; hides {
				hideFrom(fields, width)
			}
			return rows, item{name: name.Relname, fields: fields}
		}
	}
	it := item{name: name.Relname, schema: qualify(name, b.env, b.searchPath())}
	if columns := b.env.SystemView(it.schema, it.name); columns != nil {
		b.refuse(b.env.Defines != nil, "a system view in a persistent query", name.Location)
		ids := mapped(columns, func(c graph.Column) int { return b.newColumn(c.Name, c.Type) })
		it.fields = b.fieldsOf(ids)
		last := &it.fields[len(ids)-1]
		last.hidden = last.name == catalog.TableOIDName
		return b.emit(&graph.System{Name: it.schema + "." + it.name, Columns: upTo(len(ids))}, ids, nil), it
	}
	stored, err := lookup(name, it.schema, b.env)
	if !b.check(err, name.Location) {
		return b.oneRow(), it
	}
	var rows relation
	switch {
	case stored.Kind == catalog.View:
		rows = b.expandView(stored, name.Location)
	case stored.HasContents():
		rows = b.scanContents(stored)
	case it.schema == catalog.HistorySchema:
		b.refuse(b.env.Defines != nil, "the history of a stream in a persistent query", name.Location)
		rows = b.scan(stored.WithFormer(), false)
	default:
		rows = b.scan(stored, true)
	}
	it.fields = b.fieldsOf(rows.ids)
	for i, id := range rows.ids {
		if it.fields[i].hidden = i >= len(stored.Columns); !it.fields[i].hidden {
			b.columns[id].origin, it.fields[i].name = Origin{stored.ID, i}, stored.Columns[i].Name
		}
	}
	it.fields = b.asDefined(stored, it.fields)
	b.doubtCommitTime(stored, rows, it.fields)
	if !b.inView {
		b.seen[stored.ID] = mapped(visible(it.fields), func(f field) string { return f.name })
	}
	return rows, it
}

// asDefined shows a stored query the columns that a relation had when the query was written.
func (b binder) asDefined(stored *catalog.Relation, fields []field) []field {
	if b.defined == nil {
		return fields
	}
	hidden, shown := lists.Partition(fields, func(f field) bool { return f.hidden })
	return append(slices.Concat(mapped(b.defined.Columns[stored.ID], func(name string) []field { return called(shown, name) })...), hidden...)
}

// lookup finds a user's relation in the schema that qualify has given.
func lookup(name *pg.RangeVar, schema string, env *Env) (*catalog.Relation, error) {
	stored, written := env.Catalog.Lookup(name.Relname), name.Relname
	if name.Schemaname != "" {
		written = name.Schemaname + "." + written
	}
	missing := sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written).At(name.Location)
	switch {
	case stored == nil || schema != catalog.PublicSchema && schema != catalog.HistorySchema:
		return nil, missing
	case stored.IsConnector():
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, which holds no rows`, stored.Name, stored.Kind).At(name.Location).
			WithHint(`It writes to stream "%s".`, stored.Connector.Into)
	case stored.IsBlock():
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, not a relation`, stored.Name, stored.Kind).At(name.Location)
	case schema == catalog.HistorySchema && !stored.IsStream():
		return nil, missing.WithHint(`Only a stream has a history, and "%s" is a %s.`, stored.Name, stored.Kind)
	}
	return stored, nil
}

// scan reads all the columns of a stream, and then _time. It flows unless its history was asked for.
func (t *translator) scan(stream *catalog.Relation, flows bool) relation {
	var ids, times []int
	windows := map[int]int{}
	for _, c := range stream.Columns {
		id := t.newColumn(c.Name, c.Type)
		if ids = append(ids, id); c.IsTime {
			times = append(times, id)
		}
		if c.Bound != nil {
			setBound(t, id, *c.Bound, windows, c.Bound.Window)
		}
	}
	commitTime := t.newColumn(catalog.CommitTimeName, types.Timestamptz.Type())
	ids, times = append(ids, commitTime), append(times, commitTime)
	slots := append(stream.Slots(upTo(len(stream.Columns))), graph.CommitTime)
	for _, c := range stream.Columns {
		for _, slot := range c.Earlier {
			ids, slots = append(ids, t.newColumn(c.Name, stream.StoredTypes()[slot])), append(slots, slot)
		}
	}
	out := t.emit(&graph.Scan{Stream: stream.ID, Name: stream.Name, Columns: slots}, ids, times)
	if out.time = commitTime; stream.Time != catalog.ByCommitTime {
		out.time = ids[stream.Time]
	}
	out.port.Box.Schema.Endless, t.flowing[out.port.Box] = flows && t.reading == live, flows
	for _, id := range times {
		t.columns[id].ordersStream = flows
	}
	return t.convertEarlier(stream, out)
}

// convertEarlier makes one column of those in which a replaced query has stored it under several types.
// A row is NULL in all of them but its own.
func (t *translator) convertEarlier(stream *catalog.Relation, in relation) relation {
	width := len(stream.Columns) + 1
	ids, earlier := slices.Clone(in.ids[:width]), in.ids[width:]
	if len(earlier) == 0 {
		return in
	}
	exprs := t.refs(ids)
	for i, c := range stream.Columns {
		for range c.Earlier {
			converted := t.convert(unwritten(t.ref(earlier[0])), c.Type, expr.Assign)
			ids[i], exprs[i], earlier = t.newColumn(c.Name, c.Type), expr.NewCoalesce(exprs[i], converted), earlier[1:]
		}
	}
	return t.mapTo(in, ids, exprs)
}

// scanContents reads a table or a materialized view.
func (t *translator) scanContents(stored *catalog.Relation) relation {
	ids := mapped(stored.Columns, func(c catalog.Column) int { return t.newColumn(c.Name, c.Type) })
	key := mapped(stored.Key, func(column int) int { return ids[column] })
	for _, id := range ids {
		if t.columns[id].isKey = slices.Contains(key, id); stored.Kind == catalog.Table {
			t.columns[id].tableKey = key
		}
	}
	out := t.emit(&graph.Scan{
		Stream: stored.ID, Name: stored.Name, Columns: stored.Slots(upTo(len(ids))), Contents: &graph.Contents{Key: stored.Slots(stored.Key)},
	}, ids, nil)
	out.port.Box.Schema.Endless, out.port.Box.Schema.Retracts = t.reading == live, t.reading == live
	return out
}

// stored readies the translation of a stored query, whose literals mean what they did when it was written.
func (t *translator) stored(definition *catalog.Query) binder {
	query, err := sqlfront.ParseQuery(definition.SQL)
	if !t.check(err, nowhere) {
		query = &sqlfront.Query{}
	}
	return t.reopen(definition, query)
}

func (t *translator) reopen(definition *catalog.Query, query *sqlfront.Query) binder {
	zone, err := datetime.LoadZone(definition.TimeZone)
	t.check(err, nowhere)
	t.literals.zone, t.literals.now = zone, definition.Time
	b := t.binder(query)
	b.defined = definition
	return b
}

func (t *translator) expandView(view *catalog.Relation, location int32) relation {
	if t.spend(len(view.Query.SQL)); t.failed() {
		return t.oneRow()
	}
	outer := t.enter(Mention{Place{Location: location}, view})
	b := t.stored(view.Query)
	b.inView = true
	rows := t.behindBarrier(view, func() relation { return t.materializeView(b.query(b.text.Select, nil)) })
	if t.literals = outer; t.failed() {
		t.err = sqlerr.From(t.err).Elsewhere()
		return t.oneRow()
	}
	return rows
}
