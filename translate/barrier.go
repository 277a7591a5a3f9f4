package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
)

// A view or a superbox reads its inputs with its owner's rights. To any role without those rights it is a
// security barrier: its boxes are marked, and package rewrite keeps the reader's expressions out of them.
// That holds even for a role that may read the inputs today, since a query can outlive a privilege.

// reader is the role whose query is being translated.
func (t *translator) reader() access.RoleID {
	if t.env.Defines != nil {
		return t.env.Catalog.Owner(t.env.Defines)
	}
	if session := t.env.Eval.Session; session != nil {
		if role, err := t.env.Catalog.Policy().Lookup(session.User()); err == nil {
			return role.ID
		}
	}
	return access.Public
}

func (t *translator) isBarrier(view *catalog.Relation) bool {
	among := t.env.Catalog
	hasRows := func(id uint64) bool {
		used := among.ByID(id)
		return used != nil && used.Routine == nil && used.Kind != catalog.RowType
	}
	return slices.ContainsFunc(view.Query.Uses, hasRows) && !among.Policy().HasRightsOf(t.reader(), among.Owner(view))
}

// behindBarrier expands a view or a superbox, and marks its boxes if it is a barrier.
func (t *translator) behindBarrier(view *catalog.Relation, expand func() relation) relation {
	if !t.isBarrier(view) {
		return expand()
	}
	enclosing := t.barrier
	t.barrier = view.ID
	rows := expand()
	if rows.schema().Retracts && t.hasJoin(rows) {
		// In the middle of a commit a join may send a pair that the view never has, and then take it back.
		rows = t.netChanges(rows)
	}
	t.barrier = enclosing
	return rows
}

func (t *translator) hasJoin(rows relation) bool {
	boxes := graph.New(rows.port.Box).Boxes
	t.spend(len(boxes))
	return slices.ContainsFunc(boxes, func(box *graph.Box) bool {
		_, isJoin := box.Spec.(*graph.Join)
		return isJoin
	})
}

// checkArgument raises the error of a superbox's argument at once, if the superbox is a barrier. Raised in
// the body, it would show that some hidden row had come that far.
func (t *translator) checkArgument(superbox *catalog.Relation, value *expr.Expr) {
	if t.isBarrier(superbox) {
		_, _, err := t.fold(value)
		t.check(err, nowhere)
	}
}
