package database

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// replace gives a relation another query. One that would do the same work keeps running, with its state.
func (c *change) replace(old *catalog.Relation, d derivation) error {
	if old.Kind != d.kind {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, old.Name, d.kind).At(d.name.Location).
			WithHint("It is a %s. Drop it first, or choose another name.", old.Kind)
	}
	if err := c.checkReplaceable(old); err != nil {
		return err
	}
	relation := &catalog.Relation{ID: old.ID, Name: old.Name, Kind: old.Kind, Comment: old.Comment, Time: catalog.ByCommitTime}
	is, err := c.derive(relation, d)
	if err == nil {
		err = c.checkAcyclic(old, relation)
	}
	if err != nil {
		return err
	}
	was, _, invalid := planStored(old, c.catalog)
	if invalid == nil && sameText(old.Query, relation.Query) && slices.EqualFunc(old.Columns, relation.Columns, sameName) {
		return c.changeOptions(old, relation.Options)
	}
	if invalid == nil {
		was.Graph = rewrite.Optimize(was.Graph)
	}
	all := old.WithFormer()
	from := predecessors(relation, all, is, was)
	for i, j := range from {
		if j >= 0 {
			relation.Columns[i].Comment = all.Columns[j].Comment
		}
	}
	if !relation.IsStored() {
		return c.redefine(relation, 0)
	}
	if err := layOut(relation, all, from); err != nil {
		return err
	}
	c.tellOfFormer(relation, old)
	if invalid == nil && c.continues(old, relation, was) {
		q := *old.Query
		q.SQL, q.Path, q.Uses, q.Columns = relation.Query.SQL, relation.Query.Path, relation.Query.Uses, relation.Query.Columns
		relation.Query = &q
		return c.redefine(relation, altered)
	}
	if err := c.checkResume(is); err != nil {
		return err
	}
	if err := c.keepClosed(relation, is); err != nil {
		return err
	}
	return c.redefine(relation, rebuilt)
}

// sameText reports whether two stored queries read alike, and write values as text in the same style.
func sameText(a, b *catalog.Query) bool { return a.ReadsAs(b) && a.Style == b.Style }

func sameName(a, b catalog.Column) bool { return a.Name == b.Name }

// continues reports whether a new definition has the boxes of the old one, and so can keep their state.
func (c *change) continues(old, relation *catalog.Relation, was *translate.Plan) bool {
	same := relation.CopyWithQuery()
	same.Query.Kept = old.Query.Kept
	is, _, err := planStored(same, c.catalog)
	return err == nil && old.Query.TimeZone == relation.Query.TimeZone && old.Query.Style == relation.Query.Style && !old.Query.Format1 &&
		was.Since == is.Since && slices.Equal(old.Key, relation.Key) &&
		!changesBoxes(old, relation) && reflect.DeepEqual(unnamed(was.Graph), workOf(is))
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

// redefine stages a new definition, and what the engine has to do about it. The commit switches to it at one
// position. So do the persistent queries downstream whose boxes it changes, since after a restart they would
// have those boxes anyway.
func (c *change) redefine(relation *catalog.Relation, e effect) error {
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
	c.put(append(queries, relation)...)
	if c.affect(relation, e); e == rebuilt {
		queries = slices.Insert(queries, 0, relation)
	}
	for _, r := range queries {
		if err := c.planReplay(r); err != nil {
			return err
		}
		c.affect(r, rebuilt)
	}
	return nil
}

// affected checks all that is downstream of a changed relation. It returns new definitions for the
// persistent queries that have to be rebuilt, upstream first.
func (c *change) affected(relation *catalog.Relation) (queries []*catalog.Relation, err error) {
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
			return nil, nil //nolint:nilerr // it is broken already, and must not keep its inputs from being changed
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
	return c.restart(dependent, is)
}

func errBreaks(verb string, changed, user *catalog.Relation, err error) error {
	cause := sqlerr.From(err)
	return sqlerr.New(cause.Code, `cannot %s %s "%s", because of %s "%s": %s`, verb, changed.Kind, changed.Name, user.Kind, user.Name, cause.Message).
		WithHint("Replace or drop that first.")
}

func sameColumn(a, b translate.Column) bool {
	return a.Type == b.Type && a.IsTime == b.IsTime
}

// workOf is what a plan runs.
func workOf(plan *translate.Plan) *graph.Graph {
	plan.Graph = rewrite.Optimize(plan.Graph)
	return unnamed(plan.Graph)
}

// unnamed takes off a graph the names and hints that make no difference to its rows.
func unnamed(g *graph.Graph) *graph.Graph {
	for _, box := range g.Boxes {
		for i := range box.Schema.Columns {
			box.Schema.Columns[i].Name, box.Schema.Columns[i].Table = "", ""
		}
		if scan, ok := box.Spec.(*graph.Scan); ok && scan.Contents != nil {
			scan.Contents = &graph.Contents{}
		}
	}
	return g
}
