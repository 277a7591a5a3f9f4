package upgrade

import (
	"log/slog"
	"maps"
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// In format 1, now() in a materialized view was the time of the commit, except in a moving window. In the present
// format it follows the clock, so writeOutClock replaces it by _time or commit_time() wherever it had the old meaning.
// A reading is a place where a query reads the clock: see translate.Reading.
//
// A plain view, a superbox or a routine has other users, for which now() is right as it is. A materialized view that
// read the clock through one is therefore pointed to a copy of it, in which the readings are replaced.

const commitTimeCall = builtin.CommitTime + "()"

func writeOutClock(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	c := clockMigration{snapshot, map[*catalog.Relation]*catalog.Relation{}}
	for _, view := range snapshot.All() {
		if view.Kind != catalog.MaterializedView {
			continue
		}
		readings := changedReadings(view, snapshot)
		if len(readings) == 0 {
			continue
		}
		attempt := clockMigration{c.snapshot, maps.Clone(c.originals)}
		changed, err := attempt.migrate(view, readings)
		if err != nil {
			logger.Warn("materialized view reads the clock in a way that cannot be written out, and is left as it is", "view", view.Name,
				"error", err, "hint", "Use CREATE OR REPLACE, with _time or commit_time() where the time of a row's commit is meant.")
			continue
		}
		c = clockMigration{attempt.snapshot.With(changed), attempt.originals}
		logger.Warn("materialized view read the clock, and its query now says what that meant", "view", view.Name, "query", changed.Query.SQL,
			"hint", "For a view that follows the clock, use CREATE OR REPLACE with now().")
	}
	for _, copied := range c.snapshot.Objects() {
		if original := c.originals[copied]; original != nil {
			logger.Warn("made a copy in which now() is commit_time(), for the materialized views that used the original",
				"kind", copied.Kind, "copy", copied.Name, "original", original.Name)
		}
	}
	return c.snapshot, nil
}

// changedReadings lists a view's readings of the clock whose meaning differs between the two formats.
func changedReadings(view *catalog.Relation, snapshot *catalog.Snapshot) []translate.Reading {
	survey := translate.SurveyClock(withLookups(view), environmentOf(view, snapshot))
	inMovingWindow := map[*expr.Expr]bool{}
	for _, condition := range survey.Conditions {
		if isMovingWindow(condition) {
			condition.Any(func(e *expr.Expr) bool { inMovingWindow[e] = true; return false })
		}
	}
	zone, _ := datetime.LoadZone(view.Query.TimeZone)
	return slices.DeleteFunc(survey.Readings, func(r translate.Reading) bool {
		switch {
		case isInterval(r.Expr): // a day in a moving window was 24 hours, whatever the zone's clocks did
			return !inMovingWindow[r.Expr] || r.Expr.Value.Interval.Days == 0 || !changesClocks(zone, view.Query.Time)
		case r.Expr.Op == expr.Const:
			return false
		}
		return inMovingWindow[r.Expr]
	})
}

// changesClocks reports whether a zone's UTC offset changes in the year after an instant.
func changesClocks(zone *datetime.Zone, instant int64) bool {
	for week := range int64(52) {
		if zone.Offset(instant+week*7*datetime.Day) != zone.Offset(instant) {
			return true
		}
	}
	return false
}

// withLookups returns a copy of a view that may use every lookup that format 1 allowed, so that its query translates
// whatever joins it has.
func withLookups(view *catalog.Relation) *catalog.Relation {
	view = view.Copy()
	view.Options.Lookups = catalog.AllLookups
	return view
}

// clockMigration is the catalog being migrated, and the original of each copy that has been added to it.
type clockMigration struct {
	snapshot  *catalog.Snapshot
	originals map[*catalog.Relation]*catalog.Relation
}

// migrate replaces some readings of a view by commit_time(), or by _time where that means the same.
func (c *clockMigration) migrate(view *catalog.Relation, readings []translate.Reading) (*catalog.Relation, error) {
	say := func(word string) (*catalog.Relation, *translate.Plan, error) {
		changed, err := c.writeOut(view, view.Name, readings, 0, word)
		if err != nil {
			return nil, nil, err
		}
		plan, err := translate.Stored(withLookups(changed), environmentOf(view, c.snapshot))
		return changed, plan, err
	}
	general, plan, err := say(commitTimeCall)
	if err != nil || !readsClockInStep(plan.Graph) {
		return general, err
	}
	// In a subquery, _time could be a column of the query around it, which would add a join. It would also hide
	// from keepLookups that the view's subqueries had to be lookups.
	plain, other, err := say(catalog.CommitTimeName)
	if err == nil && len(other.Graph.Boxes) == len(plan.Graph.Boxes) && lookupsOf(plain, c.snapshot) == lookupsOf(general, c.snapshot) {
		return plain, nil
	}
	return general, nil
}

// readsClockInStep reports whether each box that reads commit_time() sees a stream's rows in the commit that brings them.
func readsClockInStep(g *graph.Graph) bool {
	inStep := map[*graph.Box]bool{}
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Scan:
			inStep[box] = spec.Contents == nil
		case *graph.Map, *graph.Filter, *graph.Series, *graph.Sample, *graph.Label:
			inStep[box] = inStep[box.Inputs[0].Box]
		case *graph.Join:
			inStep[box] = spec.Lookup && inStep[box.Inputs[graph.Left].Box]
		}
		if !inStep[box] && slices.ContainsFunc(box.Spec.Expressions(), builtin.ReadsCommitTime) {
			return false
		}
	}
	return true
}

// writeOut returns a copy of a definition under a name, in which word replaces some readings. A reading is either in
// the definition's own text, or in a definition that it mentions, which is then copied in turn. depth is the number of
// mentions between the materialized view and old.
func (c *clockMigration) writeOut(old *catalog.Relation, name string, readings []translate.Reading, depth int, word string) (*catalog.Relation, error) {
	changed := old.CopyWithQuery()
	query := changed.Query
	query.Uses, query.Seen = slices.Clone(query.Uses), maps.Clone(query.Seen)
	text, err := openDefinition(old)
	if err != nil {
		return nil, err
	}
	var mentions []translate.Mention
	for _, r := range readings {
		if len(r.Via) == depth {
			text.at(r.Place).writeReading(r, word)
		} else if !slices.Contains(mentions, r.Via[depth]) {
			mentions = append(mentions, r.Via[depth])
		}
	}
	for _, mention := range mentions {
		inside := slices.DeleteFunc(slices.Clone(readings), func(r translate.Reading) bool { return len(r.Via) == depth || r.Via[depth] != mention })
		copied, err := c.copyOf(mention.Of, inside, depth+1)
		if err != nil {
			return nil, err
		}
		text.at(mention.Place).rename(mention.Location, copied.CalledName())
		if !slices.Contains(query.Uses, copied.ID) {
			query.Uses, query.Seen[copied.ID] = append(query.Uses, copied.ID), query.Seen[mention.Of.ID]
			presumeUse(query, copied, c.snapshot)
		}
	}
	slices.Sort(query.Uses)
	return changed, text.store(changed, name)
}

// copyOf gives a copy of a definition in which some readings are written out. It makes one if there is none yet.
func (c *clockMigration) copyOf(old *catalog.Relation, readings []translate.Reading, depth int) (*catalog.Relation, error) {
	for n := 1; ; n++ {
		name := copyName(old.CalledName(), n)
		copied, err := c.writeOut(old, name, readings, depth, commitTimeCall)
		if err != nil {
			return nil, err
		}
		if existing := c.snapshot.Lookup(catalog.PublicSchema, copied.Name); existing != nil && c.originals[existing] == old && existing.Query.SQL == copied.Query.SQL {
			return existing, nil
		}
		if c.snapshot.Lookup(catalog.PublicSchema, name) == nil && len(c.snapshot.Routines(name)) == 0 {
			copied.ID = c.snapshot.NextID()
			c.snapshot = c.snapshot.With(copied).WithPolicy(c.snapshot.Policy().WithCopy(old.Object(), copied.Object()))
			c.originals[copied] = old
			return copied, nil
		}
	}
}

// copyName is the nth name to try for a copy.
func copyName(original string, n int) string {
	const longest = 63
	suffix := "_at_commit"
	if n > 1 {
		suffix += strconv.Itoa(n)
	}
	for runes := []rune(original); len(original+suffix) > longest; original = string(runes) {
		runes = runes[:len(runes)-1]
	}
	return original + suffix
}
