package rebuild

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// A persistent query that is given other boxes fills them from its inputs' history. If it needs rows that have
// expired, the change is refused, unless it says SINCE NOW.

// readFrom gives, for each stream, the first position that has gone into the state of a relation's query. See also madeFrom.
func readFrom(relation *catalog.Relation, plan *translate.Plan) map[uint64]int64 {
	if plan == nil {
		return maps.Clone(relation.Query.Starts)
	}
	return stored.ReadFrom(relation, stored.Since(relation, plan))
}

// prepareRestart returns the definition with which a relation reads its input again from where it first began. It is for
// one whose boxes change although its own text does not.
func prepareRestart(c *staging.Change, relation *catalog.Relation, plan *translate.Plan) (_ *catalog.Relation, err error) {
	again := relation.CopyWithQuery()
	q := again.Query
	if q.Starts, err = c.Engine().Starts(plan.Graph); err != nil || c.Starts(relation) {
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
	q.Handover, q.LookedUp, q.Contents = nil, nil, 0
	return again, goOnKeeping(again, relation)
}

// planReplay checks that enough history is retained to rebuild the running query's state in the new one, and records
// where its lookups begin.
func planReplay(c *staging.Change, relation *catalog.Relation) error {
	old := c.Before().ByID(relation.ID)
	if old == nil {
		return nil
	}
	query, err := stored.Query(relation, c.Catalog())
	if err != nil || query.Since.Kind == graph.SinceNow {
		return nil //nolint:nilerr // a later statement of its batch may repair it, and the commit fails if none does
	}
	was, _, _ := stored.Plan(old, c.Before()) // a query that no longer translates is taken to have read all it could
	starts := readFrom(old, was)
	if relation.Query.Kept == nil { // it is to compute all the rows
		starts = madeFrom(old, was)
	}
	lookedUp := lookedUpFrom(c, old, was, query.Graph)
	if old.Unpopulated && !relation.Unpopulated { // see Populate
		clear(lookedUp)
	}
	replay := c.Engine().PlanReplay(relation, query, starts, lookedUp)
	if replay.Unreadable != nil {
		return replay.Unreadable
	}
	if relation.Query.LookedUp = replay.Lookups; replay.Expired != "" {
		hint := "End its query with SINCE NOW, to go on from empty state."
		if relation.Query.Rebuilt {
			hint = "Its query says SINCE NOW already. Drop it, make the change, and create it again."
		} else if relation.HasContents() {
			hint = "Replace it with a query that ends with SINCE NOW, to keep the windows that it has closed and go on from empty state."
		}
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" cannot be rebuilt`, old.Kind, old.Name).
			WithDetail(`Its state is made of history of "%s" that has expired.`, replay.Expired).WithHint("%s", hint)
	}
	return nil
}

// lookedUpFrom gives the position from which a query has looked rows up in each table and view. It leaves out a view
// whose columns have changed since, as its older rows lack some, and a table of which the next graph reads a column that was
// computed since.
func lookedUpFrom(c *staging.Change, relation *catalog.Relation, plan *translate.Plan, next *graph.Graph) map[uint64]int64 {
	positions := map[uint64]int64{}
	if plan == nil {
		return positions
	}
	for _, id := range plan.Graph.LookedUp() {
		from, table := relation.Query.LookedUpFrom(id), c.Catalog().ByID(id)
		if table != nil && !readsFilledSince(next, table, from) && (table.Query == nil || table.Layout == nil || !c.Starts(table) && table.Query.Position < from) {
			positions[id] = from
		}
	}
	return positions
}

func readsFilledSince(g *graph.Graph, table *catalog.Relation, position int64) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		scan, ok := box.Spec.(*graph.Scan)
		return ok && scan.Stream == table.ID && table.FilledSince(position, scan.Columns) != nil
	})
}
