package database

import (
	"maps"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/rewrite"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/translate"
)

// replace gives a relation another query.
func (c *change) replace(old *catalog.Relation, d derivation) error {
	if old.Kind != d.kind {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, old.Name, d.kind).At(d.name.Location).
			WithHint("It is a %s. Drop it first, or choose another name.", old.Kind)
	}
	if err := c.checkReplaceable(old); err != nil {
		return err
	}
	relation := &catalog.Relation{ID: old.ID, Name: old.Name, Kind: old.Kind, Comment: old.Comment, Time: catalog.ByCommitTime}
	if err := c.derive(relation, d); err != nil {
		return err
	}
	if err := c.checkAcyclic(old, relation); err != nil {
		return err
	}
	for i, column := range relation.Columns {
		if j := old.ColumnIndex(column.Name); j >= 0 {
			relation.Columns[i].Comment = old.Columns[j].Comment
		}
	}
	if relation.IsStored() {
		if err := layOut(relation, old); err != nil {
			return err
		}
	}
	return c.rebuild(relation)
}

func (c *change) checkAcyclic(old, relation *catalog.Relation) error {
	for _, r := range append(c.catalog.Dependents(old), old) {
		if slices.Contains(relation.Query.Uses, r.ID) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `%s "%s" would depend on itself`, old.Kind, old.Name).
				WithDetail("Its new query reads %s.", listRelations([]*catalog.Relation{r}))
		}
	}
	return nil
}

// layOut finds a place in the log for each column: the one that it had, if it keeps its name and type.
func layOut(relation, old *catalog.Relation) error {
	layout := &catalog.Layout{Stored: slices.Clone(old.StoredTypes())}
	for i := range relation.Columns {
		column := &relation.Columns[i]
		j := old.ColumnIndex(column.Name)
		if j >= 0 && old.Columns[j].Type == column.Type {
			layout.Slots, column.Earlier = append(layout.Slots, old.Slot(j)), old.Columns[j].Earlier
			continue
		}
		if j >= 0 && relation.IsStream() {
			column.Earlier = append(slices.Clone(old.Columns[j].Earlier), old.Slot(j))
		}
		layout.Slots, layout.Stored = append(layout.Slots, len(layout.Stored)), append(layout.Stored, column.Type)
	}
	if relation.Layout = layout; len(layout.Stored) > maxStoredColumns {
		return sqlerr.New(sqlerr.TooManyColumns, `%s "%s" has had more than %d different columns`, old.Kind, old.Name, maxStoredColumns).
			WithHint("Drop it and create it again.")
	}
	return nil
}

// maxStoredColumns bounds the columns that a relation has, together with those that it has had.
const maxStoredColumns = 2 * maxColumns

// checkHistory makes sure that the rows which a stream already has can be read under its new definition.
func checkHistory(relation, old *catalog.Relation) error {
	before, after := storedAs(old), storedAs(relation)
	if before.EventTime != after.EventTime || !slices.Equal(before.TimeColumns, after.TimeColumns) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the time columns of stream "%s"`, old.Name).
			WithHint("Its history is ordered by them. Keep their names and types, or drop the stream first.")
	}
	for _, column := range relation.Columns {
		for _, slot := range column.Earlier {
			if was := after.Columns[slot]; !translate.CanAssign(was, column.Type) {
				return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the type of column "%s" from %s to %s`, column.Name, was, column.Type).
					WithHint("The rows that the stream already has cannot be converted. Give the column another name.")
			}
		}
	}
	return nil
}

// rebuild stages a new definition, to which the commit switches at one position. So do the persistent
// queries downstream whose boxes it changes, since after a restart they would have those boxes anyway.
func (c *change) rebuild(relation *catalog.Relation) error {
	c.mend(relation)
	queries, err := c.affected(relation)
	if err != nil {
		return err
	}
	if relation.IsStream() {
		if err := checkHistory(relation, c.catalog.ByID(relation.ID)); err != nil {
			return err
		}
	}
	for _, r := range queries {
		if err := c.checkRebuildable(c.before.ByID(r.ID)); err != nil {
			return err
		}
		c.affect(r, rebuilt)
	}
	c.put(append(queries, relation)...)
	return nil
}

// checkRebuildable takes nil for a query that has yet to run.
func (c *change) checkRebuildable(old *catalog.Relation) error {
	if old == nil || !old.HasContents() {
		return nil
	}
	if input := c.db.Engine.ExpiredInput(old); input != "" {
		return sqlerr.New(sqlerr.SnapshotTooOld, `materialized view "%s" cannot be rebuilt`, old.Name).
			WithDetail(`Rows that it has read from stream "%s" have expired.`, input).
			WithHint("Drop it and create it again, to start from the rows that are retained.")
	}
	return nil
}

// affected checks all that is downstream of a changed relation. It returns new definitions for the
// persistent queries that have to be rebuilt, upstream first.
func (c *change) affected(relation *catalog.Relation) (queries []*catalog.Relation, err error) {
	if relation.IsPersistent() {
		queries = append(queries, relation)
	}
	after := c.catalog.With(relation)
	for _, dependent := range after.Dependents(relation) {
		if dependent.Kind == catalog.Source && relation.Routine != nil && c.calls(dependent, relation) {
			return nil, sqlerr.New(sqlerr.ObjectInUse, `cannot replace %s "%s", because source "%s" uses it`, relation.Kind, relation.Name, dependent.Name).
				WithHint("Drop the source first.")
		}
		if dependent.IsConnector() {
			continue
		}
		again, err := c.replan(dependent, relation, after)
		if err != nil {
			return nil, err
		} else if again != nil {
			queries = append(queries, again)
		}
	}
	return queries, c.checkConnectors(relation)
}

// replan checks something that is downstream of a changed relation, and gives its new definition if it has to be rebuilt.
func (c *change) replan(dependent, changed *catalog.Relation, after *catalog.Snapshot) (_ *catalog.Relation, err error) {
	was := c.broken[dependent.ID].was
	if was == nil {
		if was, _, err = planStored(dependent, c.catalog); err != nil {
			return nil, err
		}
	}
	is, _, err := planStored(dependent, after)
	if err == nil && !slices.EqualFunc(was.Columns, is.Columns, sameColumn) {
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "its columns would change")
	}
	if err != nil {
		return nil, c.tolerate(dependent, was, errBreaks("replace", changed, dependent, err))
	}
	if c.mend(dependent); !dependent.IsPersistent() || reflect.DeepEqual(workOf(was), workOf(is)) {
		return nil, nil
	}
	again := copyWithQuery(dependent)
	again.Query.Starts, err = c.db.Engine.Starts(is.Graph)
	return again, err
}

func errBreaks(verb string, changed, user *catalog.Relation, err error) error {
	cause := sqlerr.From(err)
	return sqlerr.New(cause.Code, `cannot %s %s "%s", because of %s "%s": %s`, verb, changed.Kind, changed.Name, user.Kind, user.Name, cause.Message).
		WithHint("Replace or drop that first.")
}

func sameColumn(a, b translate.Column) bool {
	return a.Type == b.Type && a.IsTime == b.IsTime
}

// workOf is what a plan runs, less the hints that make no difference to its rows.
func workOf(plan *translate.Plan) *graph.Graph {
	plan.Graph = rewrite.Optimize(plan.Graph)
	for _, box := range plan.Graph.Boxes {
		if scan, ok := box.Spec.(*graph.Scan); ok && scan.Contents != nil {
			scan.Contents = &graph.Contents{}
		}
	}
	return plan.Graph
}

func copyWithQuery(relation *catalog.Relation) *catalog.Relation {
	changed, query := relation.Copy(), *relation.Query
	changed.Query, query.Starts = &query, maps.Clone(query.Starts)
	return changed
}
