package upgrade

import (
	"fmt"
	"hash/fnv"
	"log/slog"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// In format 1, a materialized view looked up each table that it joined to a stream. Its subqueries were exact,
// unless something after them needed final rows: then they were all lookups too.

// keepLookups makes each materialized view ask for the lookups that it had. It writes LOOKUP JOIN where the join is in
// the view's own text. The option lookups covers the joins inside plain views and superboxes, which stay as they are
// for their other users.
func keepLookups(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if old.Kind != catalog.MaterializedView {
			continue
		}
		if view := withLookupsWritten(old, snapshot); view != nil {
			snapshot = snapshot.With(view)
			facts := []any{"view", view.Name, "query", view.Query.SQL}
			if view.Options.Lookups != catalog.NoLookups {
				facts = append(facts, "lookups", view.Options.Lookups)
			}
			logger.Warn("materialized view looked tables up, and its definition now says so", append(facts,
				"hint", "For exact joins, use CREATE OR REPLACE without LOOKUP and without the option lookups.")...)
		}
	}
	return snapshot, nil
}

// withLookupsWritten returns a copy of a view that asks for its lookups. It returns nil if the view had none, or if its
// query does not translate.
func withLookupsWritten(old *catalog.Relation, snapshot *catalog.Snapshot) *catalog.Relation {
	variant := func(sql string, lookups catalog.Lookups) *catalog.Relation {
		view := old.CopyWithQuery()
		view.Query.SQL, view.Options.Lookups = sql, lookups
		return view
	}
	sql, had := old.Query.SQL, lookupsOf(old, snapshot)
	want, ok := shapeOf(variant(sql, had), snapshot)
	isSame := func(sql string, lookups catalog.Lookups) bool {
		shape, ok := shapeOf(variant(sql, lookups), snapshot)
		return ok && shape == want
	}
	if !ok || isSame(sql, catalog.NoLookups) {
		return nil
	}
	// Only translation can tell which joins are of a stream to a table, and it refuses LOOKUP on any other.
	sql = writeLookupJoins(sql, func(sql string) bool { return isSame(sql, had) })
	for _, lookups := range []catalog.Lookups{catalog.NoLookups, catalog.JoinLookups} {
		if isSame(sql, lookups) {
			return variant(sql, lookups)
		}
	}
	return variant(sql, had)
}

// lookupsOf says what a view looked up in format 1.
func lookupsOf(view *catalog.Relation, snapshot *catalog.Snapshot) catalog.Lookups {
	view = view.Copy()
	if view.Options.Lookups = catalog.JoinLookups; translate.NeedsFinalRows(view, environmentOf(view, snapshot)) {
		return catalog.AllLookups
	}
	return catalog.JoinLookups
}

// shapeOf hashes the stateful boxes of a view's plan, and how they are connected.
func shapeOf(view *catalog.Relation, snapshot *catalog.Snapshot) (shape uint64, ok bool) {
	plan, err := translate.Stored(view, environmentOf(view, snapshot))
	if err != nil {
		return 0, false
	}
	g := rewrite.Optimize(plan.Graph)
	shapes := make([]uint64, len(g.Boxes))
	for id, box := range g.Boxes {
		sum := fnv.New64()
		switch spec := box.Spec.(type) {
		case *graph.Map, *graph.Filter, *graph.Restream:
			shapes[id] = shapes[box.Inputs[0].Box.ID]
			continue
		case *graph.Scan:
			fmt.Fprintln(sum, spec.Stream)
		case *graph.Join:
			fmt.Fprintln(sum, spec.Type, spec.Lookup, len(spec.Keys), spec.Bound != nil)
		}
		fmt.Fprintln(sum, box.Spec.Kind(), box.Schema.Retracts)
		for _, input := range box.Inputs {
			fmt.Fprintln(sum, shapes[input.Box.ID])
		}
		shapes[id] = sum.Sum64()
	}
	return shapes[g.Output().ID], true
}

func environmentOf(view *catalog.Relation, snapshot *catalog.Snapshot) *translate.Env {
	zone, _ := datetime.LoadZone(view.Query.TimeZone) // translation reports a zone that is not known
	return &translate.Env{
		Catalog: snapshot, SystemView: func(string, string) []graph.Column { return nil }, Eval: &eval.Env{Zone: zone, Now: view.Query.Time, Format1: true},
	}
}
