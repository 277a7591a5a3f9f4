package rebuild

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// checkDependents checks all that is downstream of a changed relation. It returns new definitions for the
// persistent queries that have to be rebuilt, upstream first.
func checkDependents(c *staging.Change, relation *catalog.Relation) (queries []*catalog.Relation, err error) {
	after := c.Catalog().With(relation)
	for _, dependent := range after.Dependents(relation) {
		if dependent.Kind == catalog.Source && relation.Routine != nil && calls(c, dependent, relation) {
			return nil, sqlerr.New(sqlerr.ObjectInUse, `cannot replace %s "%s", because source "%s" uses it`, relation.Kind, relation.Name, dependent.Name).
				WithHint("Drop the source first.")
		}
		if dependent.IsConnector() || dependent.IsIndexOrConstraint() {
			continue
		}
		if dependent.Query == nil { // it calls a function in a default or a generated column
			if _, err := translate.Generated(dependent, after); err != nil {
				return nil, errBreaks("replace", relation, dependent, err)
			}
			c.Put(dependent.Copy()) // so that its sources and sinks start again, with the new function
			continue
		}
		again, err := replan(c, dependent, relation, after)
		if err != nil {
			return nil, err
		} else if again != nil {
			queries = append(queries, again)
		}
	}
	return queries, checkConnectors(c, relation)
}

// replan checks something that is downstream of a changed relation, and gives its new definition if it has to be rebuilt.
func replan(c *staging.Change, dependent, changed *catalog.Relation, after *catalog.Snapshot) (_ *catalog.Relation, err error) {
	was := c.LastGoodPlan(dependent)
	if was == nil {
		if was, _, err = stored.Plan(dependent, c.Catalog()); err != nil {
			return nil, nil //nolint:nilerr // it is broken already, and must not keep its inputs from being changed
		}
	}
	is, _, err := stored.Plan(dependent, after)
	verb, code := "replace", sqlerr.InvalidTableDefinition
	if changed.Query == nil {
		verb, code = "alter", sqlerr.FeatureNotSupported // as in PostgreSQL, for a column that a view reads
	}
	if err == nil && !slices.EqualFunc(was.Columns, is.Columns, sameColumn) {
		err = sqlerr.New(code, "its columns would change")
	}
	if err != nil {
		return nil, c.MarkBroken(dependent, was, errBreaks(verb, changed, dependent, err))
	}
	if c.MarkRepaired(dependent); !dependent.IsPersistent() || reflect.DeepEqual(stored.Work(was), stored.Work(is)) {
		return nil, nil
	}
	return prepareRestart(c, dependent, is)
}

// checkConnectors makes sure that the sources and sinks which use a changed relation would still work.
func checkConnectors(c *staging.Change, changed *catalog.Relation) error {
	after := c.Catalog().With(changed)
	for _, user := range after.Dependents(changed) {
		if !user.IsConnector() {
			continue
		}
		c.MarkRepaired(user)
		_, _, err := stored.Connector(user, after)
		if err == nil {
			err = checkSlots(user, c.Catalog().ByID(changed.ID), changed)
		}
		if err == nil && user.Connector.ReachesOut() {
			err = stored.CheckOptions(user, after)
		}
		if err != nil {
			if err := c.MarkBroken(user, nil, errBreaks("change", changed, user, err)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSlots makes sure that a sink can still read the changes that a view has stored. The rows from before a column
// changed its type have no value of the new one.
func checkSlots(sink, old, view *catalog.Relation) error {
	if old == nil || !view.HasContents() || sink.Connector.From != view.ID {
		return nil
	}
	for _, seen := range sink.Query.Seen[view.ID] {
		if was := old.ColumnWithID(seen.ID); was >= 0 && old.Slot(was) != view.Slot(view.ColumnWithID(seen.ID)) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `it writes column "%s" as type %s`, old.Columns[was].Name, old.Columns[was].Type)
		}
	}
	return nil
}

// calls reports whether a definition calls a routine, directly or through other routines.
func calls(c *staging.Change, user, routine *catalog.Relation) bool {
	now := c.Catalog()
	return slices.ContainsFunc(append(now.Dependents(routine), routine), func(r *catalog.Relation) bool {
		return r.Routine != nil && slices.Contains(user.Query.Uses, r.ID)
	})
}

func errBreaks(verb string, changed, user *catalog.Relation, err error) error {
	cause := sqlerr.From(err)
	return sqlerr.New(cause.Code, `cannot %s %s "%s", because of %s "%s": %s`, verb, changed.Kind, changed.Name, user.Kind, user.Name, cause.Message).
		WithHint("Replace or drop that first.")
}

func sameColumn(a, b translate.Column) bool {
	return a.Type.Matches(b.Type) && a.IsTime == b.IsTime
}
