// Package rebuild stages a new definition of something that exists, and works out the consequences.
//
// A persistent query whose boxes stay the same keeps running, with its state. One whose boxes change is
// rebuilt: its new boxes are filled by replaying the history of its inputs. That applies to the changed
// relation and to everything downstream of it, such as the queries that use a replaced view or function.
package rebuild

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// ReplaceQuery stages a view or a derived stream, whose query has the given plan, in place of an old one.
func ReplaceQuery(c *staging.Change, old, relation *catalog.Relation, is *translate.Plan) error {
	if err := CheckAcyclic(c, old, relation); err != nil {
		return err
	}
	was, _, invalid := stored.Plan(old, c.Catalog())
	if invalid == nil && slices.EqualFunc(old.Columns, relation.Columns, sameName) &&
		(stored.SameText(old.Query, relation.Query) || onlyFollowsRenames(c, old, relation, was)) {
		return changeOptions(c, old, relation.Options)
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
		return redefine(c, relation, staging.None)
	}
	if err := layOut(relation, all, from); err != nil {
		return err
	}
	reportFormerColumns(c, relation, old)
	if invalid == nil && keepsState(c, old, relation, was) {
		q := *old.Query
		q.SQL, q.Bindings = relation.Query.SQL, relation.Query.Bindings
		relation.Query = &q
		return redefine(c, relation, staging.Altered)
	}
	if err := c.CheckResume(is); err != nil {
		return err
	}
	if err := keepFinalRows(c, relation, is); err != nil {
		return err
	}
	return redefine(c, relation, staging.Rebuilt)
}

// ReplaceBlock stages a superbox or a routine in place of an old one.
func ReplaceBlock(c *staging.Change, old, block *catalog.Relation) error {
	if err := CheckAcyclic(c, old, block); err != nil {
		return err
	}
	if err := checkCallingParts(c, block); err != nil {
		return err
	}
	return redefine(c, block, staging.None)
}

// Reshape stages a table or an input stream whose columns or key have changed.
func Reshape(c *staging.Change, relation *catalog.Relation) error {
	return redefine(c, relation, staging.Altered)
}

func sameName(a, b catalog.Column) bool { return a.Name == b.Name }

// onlyFollowsRenames reports whether a new query says under today's names just what the old one, whose plan is was, says.
func onlyFollowsRenames(c *staging.Change, old, relation *catalog.Relation, was *translate.Plan) bool {
	hasName := func(output translate.Column, column catalog.Column) bool { return output.Name == column.Name }
	if !c.Catalog().HasRenamed(old.Query) && slices.EqualFunc(was.Columns, old.Columns, hasName) || !slices.Equal(old.Query.Objects(), relation.Query.Objects()) {
		return false
	}
	was, _, err := stored.Plan(old, c.Catalog()) // afresh, since comparing strips a graph
	if err != nil {
		return false
	}
	was.Graph = rewrite.Optimize(was.Graph)
	same := relation.Copy()
	same.Layout = old.Layout
	return keepsState(c, old, same, was)
}

// keepsState reports whether a new definition has the boxes of the old one, and so can keep their state.
func keepsState(c *staging.Change, old, relation *catalog.Relation, was *translate.Plan) bool {
	same := relation.CopyWithQuery()
	same.Query.Kept = old.Query.Kept
	is, _, err := stored.Plan(same, c.Catalog())
	return err == nil && old.Query.TimeZone == relation.Query.TimeZone && old.Query.Style == relation.Query.Style && !old.Query.Format1 &&
		was.Since == is.Since && slices.Equal(old.Key, relation.Key) &&
		!changesBoxes(old, relation) && reflect.DeepEqual(stored.StripNames(was.Graph), stored.Work(is))
}

// Alter stages new options or columns.
func Alter(c *staging.Change, old, relation *catalog.Relation) error {
	if err := checkConnectors(c, relation); err != nil {
		return err
	}
	if relation.IsPersistent() {
		plan, _, err := stored.Plan(relation, c.Catalog())
		if err == nil {
			err = c.Options().CheckQuality(relation, plan)
		}
		if err != nil {
			return err
		}
		beginsToFail := old.Options.SkipErrors && !relation.Options.SkipErrors
		if changesBoxes(old, relation) || beginsToFail && !c.Engine().KnowsFailingRows(old) {
			if relation, err = prepareRestart(c, relation, plan); err != nil {
				return err
			}
			return redefine(c, relation, staging.Rebuilt)
		}
	}
	c.Put(relation)
	c.Affect(relation, staging.Altered)
	return nil
}

// changeOptions gives a relation some options, unless it has them.
func changeOptions(c *staging.Change, old *catalog.Relation, options catalog.Options) error {
	if reflect.DeepEqual(old.Options, options) {
		return nil
	}
	relation := old.Copy()
	relation.Options = options
	return Alter(c, old, relation)
}

// changesBoxes reports whether new options change a query's boxes. A view's lookups do, and so does its retention, which
// is a box. qos_value decides the place and the state of a Drop box.
func changesBoxes(old, relation *catalog.Relation) bool {
	was, is := old.Options, relation.Options
	return was.Lookups != is.Lookups || relation.HasContents() && was.Retention != is.Retention ||
		was.Quality.Column != is.Quality.Column || !slices.Equal(was.Quality.Value, is.Quality.Value)
}

// CheckAcyclic refuses a new definition that reads the old one, or anything that depends on it.
func CheckAcyclic(c *staging.Change, old, relation *catalog.Relation) error {
	for _, r := range append(c.Catalog().Dependents(old), old) {
		if slices.Contains(relation.Query.Uses, r.ID) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `%s "%s" would depend on itself`, old.Kind, old.Name).
				WithDetail("Its new query reads %s.", deparse.List([]*catalog.Relation{r}))
		}
	}
	return nil
}

// redefine stages a new definition, and what the engine has to do about it. The commit switches to it at one
// position. So do the persistent queries downstream whose boxes it changes, since after a restart they would
// have those boxes anyway.
func redefine(c *staging.Change, relation *catalog.Relation, e staging.Effect) error {
	c.MarkRepaired(relation)
	queries, err := checkDependents(c, relation)
	if err != nil {
		return err
	}
	if relation.IsStream() {
		if err := checkHistory(relation, c.Catalog().ByID(relation.ID)); err != nil {
			return err
		}
	}
	c.Put(append(queries, relation)...)
	if c.Affect(relation, e); e == staging.Rebuilt {
		queries = slices.Insert(queries, 0, relation)
	}
	for _, r := range queries {
		if err := planReplay(c, r); err != nil {
			return err
		}
		c.Affect(r, staging.Rebuilt)
	}
	return nil
}
