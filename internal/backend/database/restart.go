package database

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/translate"
)

// A persistent query that is given other boxes fills them from its inputs' history. If it needs rows that have
// expired, the change is refused, unless it says SINCE NOW.

// readFrom gives, for each stream, the first position that has gone into the state of a relation's query.
func readFrom(relation *catalog.Relation, plan *translate.Plan) map[uint64]int64 {
	q := relation.Query
	if q.Kept != nil {
		return maps.Clone(q.Kept.Starts)
	}
	starts := maps.Clone(q.Starts)
	if plan != nil && sinceOf(relation, plan).Kind == graph.SinceNow {
		for id := range starts {
			starts[id] = max(starts[id], q.Position+1)
		}
	}
	return starts
}

// sinceOf is where a stored query starts.
func sinceOf(relation *catalog.Relation, plan *translate.Plan) graph.Since {
	if relation.Query.Rebuilt && plan.Since.Kind == graph.SinceNow {
		return graph.Since{Kind: graph.SinceBeginning}
	}
	return plan.Since
}

// restart readies a relation whose boxes change, though its own text does not, to read again what it had read.
func (c *change) restart(relation *catalog.Relation, plan *translate.Plan) (_ *catalog.Relation, err error) {
	again := relation.CopyWithQuery()
	q := again.Query
	if q.Starts, err = c.db.engine.Starts(plan.Graph); err != nil || c.starts(relation) {
		return again, err // it has yet to run
	}
	if plan.Since.Kind == graph.SinceNow {
		for id, start := range readFrom(relation, plan) {
			if _, reads := q.Starts[id]; reads {
				q.Starts[id] = max(q.Starts[id], start)
			}
		}
		q.Rebuilt = true
	}
	q.Kept, q.Handover, q.LookedUp, q.Contents = nil, nil, nil, 0
	return again, nil
}

// planReplay makes sure that a new query can come by the state that the running one has, and tells it how.
func (c *change) planReplay(relation *catalog.Relation) error {
	old := c.before.ByID(relation.ID)
	if old == nil {
		return nil
	}
	query, err := queryOf(relation, c.catalog)
	if err != nil || query.Since.Kind == graph.SinceNow {
		return nil //nolint:nilerr // a later statement of its batch may mend it, and the commit fails if none does
	}
	was, _, _ := planStored(old, c.before) // one that no longer translates has read as far back as it could
	replay := c.db.engine.PlanReplay(relation, query, readFrom(old, was), c.lookedUpFrom(old, was))
	if relation.Query.LookedUp = replay.Lookups; replay.Expired != "" {
		hint := "End its query with SINCE NOW, to go on from empty state."
		if relation.HasContents() {
			hint = "Replace it with a query that ends with SINCE NOW, to keep the windows that it has closed and go on from empty state."
		}
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" cannot be rebuilt`, old.Kind, old.Name).
			WithDetail(`Its state is made of history of "%s" that has expired.`, replay.Expired).WithHint("%s", hint)
	}
	return nil
}

// lookedUpFrom gives the position from which a query has looked rows up in each table and view. It leaves out a view
// whose columns have changed since, as its older rows lack some.
func (c *change) lookedUpFrom(relation *catalog.Relation, plan *translate.Plan) map[uint64]int64 {
	positions := map[uint64]int64{}
	if plan == nil {
		return positions
	}
	for _, id := range plan.Graph.LookedUp() {
		from, table := relation.Query.LookedUpFrom(id), c.catalog.ByID(id)
		if table != nil && (table.Query == nil || table.Layout == nil || !c.starts(table) && table.Query.Position < from) {
			positions[id] = from
		}
	}
	return positions
}

// keepClosed has a view that is replaced with SINCE NOW keep the rows which are final.
func (c *change) keepClosed(relation *catalog.Relation, is *translate.Plan) error {
	old := c.before.ByID(relation.ID)
	if old == nil || !old.HasContents() || is.Since.Kind != graph.SinceNow {
		return nil
	}
	was, _, err := planStored(old, c.before)
	if err != nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot tell which rows of materialized view "%s" to keep: %w`, old.Name, err).
			WithHint("Leave out SINCE NOW, or drop the view first.")
	}
	if !hasFinalRows(old, was, c.before) || !hasFinalRows(relation, is, c.catalog) {
		return nil
	}
	for i, column := range relation.Columns {
		if j := old.ColumnIndex(column.Name); j >= 0 && old.Slot(j) != relation.Slot(i) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the type of column "%s" in the rows that materialized view "%s" keeps`, column.Name, old.Name).
				WithHint("Cast it to %s, or leave out SINCE NOW.", old.Columns[j].Type)
		}
	}
	relation.Query.Kept = &catalog.Kept{Starts: readFrom(old, was)}
	if showsOpenWindows(was.Graph) {
		i := windowBound(was)
		relation.Query.Kept.Open = &catalog.StoredBound{Slot: old.Slot(i)}
		if bound := was.Columns[i].Bound; !bound.IsEnd {
			relation.Query.Kept.Open.Length = bound.Size
		}
	}
	return nil
}

// hasFinalRows is true of a view that shows windows, or that takes rows back only as its retention ends.
func hasFinalRows(view *catalog.Relation, plan *translate.Plan, among *catalog.Snapshot) bool {
	if windowBound(plan) >= 0 {
		return true
	}
	forEver := view.Copy()
	forEver.Options.Retention = retention.Off
	plan, _, err := planStored(forEver, among)
	return err == nil && !plan.Graph.Output().Schema.Retracts
}

func showsOpenWindows(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		windowed, ok := box.Spec.(graph.Windowed)
		return ok && windowed.Common().Early
	})
}

// windowBound finds a column that tells when a row's window ends, or gives -1.
func windowBound(plan *translate.Plan) int {
	if i := slices.IndexFunc(plan.Columns, func(c translate.Column) bool { return c.Bound != nil && c.Bound.IsEnd }); i >= 0 {
		return i
	}
	return slices.IndexFunc(plan.Columns, func(c translate.Column) bool {
		return c.Bound != nil && (c.Bound.Size > 0 || !showsOpenWindows(plan.Graph))
	})
}

// handOver tells a query where to take over from the one that it replaces, which has stopped at a position.
func (c *change) handOver(relation *catalog.Relation, query *exec.Query, position int64) (err error) {
	if relation.IsStream() || relation.Query.Kept != nil {
		relation.Query.Handover, err = c.db.engine.Handover(c.ctx, relation, *query, position)
		query.Handover = relation.Query.Handover
	}
	return err
}
