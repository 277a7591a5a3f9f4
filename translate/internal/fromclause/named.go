package fromclause

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// named translates the relation that a name stands for.
func (r *Reader) named(name *pg.RangeVar, at Context) (rel.Relation, scope.Item) {
	isHere := name.Catalogname == "" || name.Catalogname == scope.Database || name.Catalogname == catalog.HistorySchema
	r.report.Refuse(!isHere, "a reference to another database", name.Location)
	columns, build := r.plan.Columns, r.plan.Build
	if cte, ok := at.CTEs.find(name.Relname); ok && name.Schemaname == "" {
		rows := build.Rename(cte.rows, cte.rows.Own())
		for _, id := range rows.Own() {
			columns.At(id).IsRecursive = graph.Is[*graph.LoopInput](rows.Box())
		}
		return rows, scope.Item{Name: name.Relname, Fields: columns.Fields(rows.Own()).HideFrom(cte.width)}
	}
	item := scope.Item{Name: name.Relname, Schema: at.Text.Qualify(name)}
	if system := at.Text.SystemView(item.Schema, item.Name); system != nil {
		r.report.Refuse(r.defines != nil, "a system view in a persistent query", name.Location)
		at.Text.UseSystemView(name, item.Schema)
		ids := lists.Map(system, func(c graph.Column) int { return columns.New(c.Name, c.Type) })
		item.Fields = columns.Fields(ids)
		last := &item.Fields[len(ids)-1]
		last.Hidden = last.Name == catalog.TableOIDName
		return build.ScanSystem(item.Schema+"."+item.Name, ids), item
	}
	stored, err := at.Text.Relation(name, item.Schema)
	if !r.report.Check(err, name.Location) {
		return build.OneRow(), item
	}
	if m := at.Text.Mentions(); m != nil {
		_, m.Captured[name.Location] = at.CTEs.find(stored.Name)
	}
	locks := at.Locking.cover(name.Relname, name.Alias)
	if locks != nil {
		r.checkLockable(stored, locks.Mode(), name.Location)
	}
	var rows rel.Relation
	switch {
	case stored.Kind == catalog.View:
		rows = r.expandView(stored, name.Location, locks, at.Locking)
	case stored.Kind == catalog.Sequence:
		r.report.Refuse(r.defines != nil, "a sequence in a persistent query", name.Location)
		rows = build.ScanSystem(stored.Name, columns.NewStored(stored.Columns))
		rows.Box().Spec.(*graph.System).Sequence = stored.ID
	case stored.HasContents():
		if rows = build.ScanContents(stored); locks != nil {
			at.Locking.Tables = append(at.Locking.Tables, locking.NewTable(stored, rows, locks.Mode()))
		}
	case item.Schema == catalog.HistorySchema:
		r.report.Refuse(r.defines != nil, "the history of a stream in a persistent query", name.Location)
		rows = build.ScanHistory(stored)
	default:
		rows = build.ScanStream(stored)
	}
	fields := columns.Fields(rows.IDs)
	for i, id := range rows.IDs {
		if fields[i].Hidden = i >= len(stored.Columns); !fields[i].Hidden {
			columns.At(id).Origin, fields[i].Name = rel.Origin{Relation: stored.ID, Number: stored.Number(i)}, stored.Columns[i].Name
		}
	}
	if item.Fields = at.Text.UseColumns(stored, fields); stored.Kind == catalog.Table {
		item.Table = stored
	}
	columns.FlagStreamTime(stored, rows, item.Fields)
	return rows, item
}

func (r *Reader) expandView(view *catalog.Relation, location int32, inherited, outer *Locking) (rows rel.Relation) {
	defer func(enclosing *catalog.Relation) { r.view = enclosing }(r.view)
	r.view = view
	r.library.InView(view, location, func(text resolve.Text) {
		rows = r.behindBarrier(view, text.Catalog, func() rel.Relation {
			expanded, _ := r.nested(text.Query.Select, Context{Text: text, Locking: inherited}, outer, r.plan.Build.MaterializeView)
			return expanded
		})
	})
	if r.report.Failed() {
		return r.plan.Build.OneRow()
	}
	return rows
}

// sample translates a relation with TABLESAMPLE. There are no pages, so SYSTEM too picks single rows.
func (r *Reader) sample(clause *pg.RangeTableSample, at Context) Source {
	switch method := syntax.LastWord(clause.Method); {
	case method != "bernoulli" && method != "system":
		r.report.Fail(sqlerr.New(sqlerr.UndefinedObject, "tablesample method %s does not exist", method).At(clause.Location).
			WithHint("The methods are BERNOULLI and SYSTEM."))
	case len(clause.Args) != 1:
		r.report.Fail(sqlerr.New(sqlerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(clause.Args)).
			At(clause.Location))
	}
	name := clause.Relation.GetRangeVar()
	in, item := r.named(name, at)
	argument := func(node *pg.Node, construct string, ifNull sqlerr.Code) float64 {
		value := r.constants(at).Argument(constant.Named(node, construct), types.Float8)
		if value.Null {
			r.report.Fail(sqlerr.New(ifNull, "%s parameter cannot be null", construct))
		}
		return value.Float
	}
	percent := argument(clause.Args[0], "TABLESAMPLE", sqlerr.InvalidTablesampleArgument)
	if !(percent >= 0 && percent <= 100) {
		r.report.Fail(sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100"))
	}
	var seed *float64
	if clause.Repeatable != nil {
		seed = new(argument(clause.Repeatable, "REPEATABLE", sqlerr.InvalidTablesampleRepeat))
	}
	return SourceOf(r.plan.Build.Sample(in, percent, seed, clause.Location), r.plan.Columns.Declare(item, syntax.Alias(name.Alias)))
}
