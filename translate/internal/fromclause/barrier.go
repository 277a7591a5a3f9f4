package fromclause

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/translate/internal/rel"
)

// A view or a superbox reads its inputs with its owner's rights. To any role without those rights it is a
// security barrier. That holds even for a role that may read the inputs today, since a query can outlive a privilege.

// behindBarrier expands a view or a superbox, and marks its boxes if it is a barrier.
func (r *Reader) behindBarrier(view *catalog.Relation, among *catalog.Snapshot, expand func() rel.Relation) rel.Relation {
	if !r.isBarrier(view, among) {
		return expand()
	}
	return r.plan.Build.BehindBarrier(view.ID, expand)
}

func (r *Reader) isBarrier(view *catalog.Relation, among *catalog.Snapshot) bool {
	hasRows := func(id uint64) bool {
		used := among.ByID(id)
		return used != nil && used.Routine == nil && used.Kind != catalog.RowType
	}
	return slices.ContainsFunc(view.Query.Uses, hasRows) && !among.Policy().HasRightsOf(r.role(among), among.Owner(view))
}

// role is the role whose query is being translated.
func (r *Reader) role(among *catalog.Snapshot) access.RoleID {
	if r.defines != nil {
		return among.Owner(r.defines)
	}
	if session := r.typer.Env().Session; session != nil {
		if role, err := among.Policy().Lookup(session.User()); err == nil {
			return role.ID
		}
	}
	return access.Public
}
