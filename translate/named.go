package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// The schemas that hold users' relations.
const (
	publicSchema  = "public"
	historySchema = "history"
)

// named reads the relation that a name stands for.
func (b binder) named(name *pg.RangeVar) (relation, item) {
	b.refuse(name.Catalogname != "" && name.Catalogname != "aurora", "a reference to another database", name.Location)
	for s := b.scope; s != nil && name.Schemaname == ""; s = s.parent {
		if cte, ok := s.ctes[name.Relname]; ok {
			rows := b.rename(cte, cte.own())
			return rows, item{name: name.Relname, fields: b.fieldsOf(rows.own())}
		}
	}
	it := item{name: name.Relname, schema: name.Schemaname}
	if columns := b.env.SystemView(it.schema, it.name); columns != nil {
		b.refuse(b.env.Persistent, "a system view in a persistent query", name.Location)
		ids := mapped(columns, func(c graph.Column) int { return b.newColumn(c.Name, c.Type) })
		it.fields = b.fieldsOf(ids)
		return b.emit(&graph.System{Name: it.schema + "." + it.name, Columns: upTo(len(ids))}, ids, nil), it
	}
	stored, err := lookup(name, b.env)
	if !b.check(err, name.Location) {
		return b.oneRow(), it
	}
	if it.schema == "" {
		it.schema = publicSchema
	}
	if !b.inView && !slices.Contains(b.uses, stored.ID) {
		b.uses = append(b.uses, stored.ID)
	}
	var rows relation
	if stored.Kind == catalog.View {
		rows = b.expandView(stored)
	} else {
		b.refuse(b.env.Persistent && it.schema == historySchema, "the history of a stream in a persistent query", name.Location)
		rows = b.scan(stored, b.reading == live && it.schema != historySchema)
	}
	it.fields = b.fieldsOf(rows.ids)
	for i, id := range rows.ids {
		if it.fields[i].hidden = i >= len(stored.Columns); !it.fields[i].hidden {
			b.columns[id].origin, it.fields[i].name = Origin{stored.ID, i}, stored.Columns[i].Name
		}
	}
	return rows, it
}

func lookup(name *pg.RangeVar, env *Env) (*catalog.Relation, error) {
	stored, written := env.Catalog.Lookup(name.Relname), name.Relname
	if name.Schemaname != "" {
		written = name.Schemaname + "." + written
	}
	missing := sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written).At(name.Location)
	switch {
	case stored == nil || !slices.Contains([]string{"", publicSchema, historySchema}, name.Schemaname):
		return nil, missing
	case name.Schemaname == historySchema && !stored.IsStream():
		return nil, missing.WithHint(`Only a stream has a history, and "%s" is a %s.`, stored.Name, stored.Kind)
	}
	return stored, nil
}

// scan reads all the columns of a stream, and then _time.
func (t *translator) scan(stream *catalog.Relation, endless bool) relation {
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
	out := t.emit(&graph.Scan{Stream: stream.ID, Name: stream.Name, Columns: append(upTo(len(stream.Columns)), graph.CommitTime)}, ids, times)
	if out.time = commitTime; stream.Time != catalog.ByCommitTime {
		out.time = ids[stream.Time]
	}
	out.port.Box.Schema.Endless = endless
	for _, id := range times {
		t.columns[id].ordersStream = endless
	}
	return out
}

// expandView translates a view's text, whose literals mean what they meant when it was created.
func (t *translator) expandView(view *catalog.Relation) relation {
	if t.spend(len(view.Query.SQL)); t.failed() {
		return t.oneRow()
	}
	query, err := sqlfront.ParseQuery(view.Query.SQL)
	zone, zoneErr := datetime.LoadZone(view.Query.TimeZone)
	if !t.check(zoneErr, nowhere) || !t.check(err, nowhere) {
		return t.oneRow()
	}
	outer := t.literals
	t.literals = literalContext{zone, view.Query.Time}
	b := t.binder(query)
	b.inView = true
	rows := t.materialize(b.query(query.Select, nil))
	if t.literals = outer; t.failed() {
		t.err = sqlerr.From(t.err).Elsewhere()
		return t.oneRow()
	}
	return rows
}
