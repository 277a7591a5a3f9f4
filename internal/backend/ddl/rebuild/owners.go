package rebuild

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
)

// Whether a view is a security barrier to a persistent query depends on the owners of both. A query that was planned without a
// barrier may evaluate its own expressions on rows that the view hides, and quote those in its errors. Every restored query
// begins like that, since a superuser creates it and then gives it away.

// FollowOwners rebuilds the persistent queries whose boxes need to be behind a barrier, now that a statement has changed some
// owners. before is the catalog that the statement began with.
func FollowOwners(c *staging.Change, before *catalog.Snapshot) error {
	var ids []uint64
	for object := range c.Policy().ChangedObjects(before.Policy()) {
		r := c.Catalog().ByID(object.ID)
		if r == nil || before.ByID(r.ID) == nil || before.Owner(r) == c.Catalog().Owner(r) {
			continue
		}
		if ids = append(ids, r.ID); r.Kind == catalog.View || r.Kind == catalog.Superbox {
			ids = append(ids, lists.Map(c.Catalog().Dependents(r), func(dependent *catalog.Relation) uint64 { return dependent.ID })...)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if r := c.Catalog().ByID(id); r.IsPersistent() && !c.Starts(r) {
			if err := followBarriers(c, before, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func followBarriers(c *staging.Change, before *catalog.Snapshot, r *catalog.Relation) error {
	was, _, errWas := stored.Plan(r, before)
	is, _, errIs := stored.Plan(r, c.Catalog())
	if errWas != nil || errIs != nil {
		return nil //nolint:nilerr // it is broken already, and is planned anew when it is mended
	}
	wasWork, isWork := stored.Work(was), stored.Work(is)
	had, has := takeBarriers(wasWork), takeBarriers(isWork)
	if lists.IsSubset(has, had) || reflect.DeepEqual(wasWork, isWork) {
		return nil
	}
	again, err := prepareRestart(c, r, is)
	if err != nil {
		return err
	}
	return redefine(c, again, staging.Rebuilt)
}

// takeBarriers lists those of a graph, and removes their marks from its boxes.
func takeBarriers(g *graph.Graph) (barriers []uint64) {
	for _, box := range g.Boxes {
		if box.Barrier != 0 {
			barriers, box.Barrier = lists.Union(barriers, []uint64{box.Barrier}), 0
		}
	}
	return barriers
}
