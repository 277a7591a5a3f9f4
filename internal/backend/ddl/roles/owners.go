package roles

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector"
	"aurora-sql/sqlfront"
)

func (e editor) alterRoutineOwner(st *pg.AlterOwnerStmt) error {
	name, err := e.change.ObjectName(st.Object)
	if err != nil {
		return err
	}
	return e.alterOwner(&sqlfront.AlterOwner{Kind: staging.ObjectKinds[st.ObjectType], Name: name, Owner: st.Newowner})
}

func (e editor) alterOwner(st *sqlfront.AlterOwner) error {
	relation, err := e.change.FindAny(st.Kind, st.Name)
	if st.IfExists && sqlerr.Is(err, staging.MissingCode(st.Kind)) {
		e.change.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	} else if err != nil {
		return err
	}
	if relation.Kind == catalog.Index {
		e.change.Notice(sqlerr.New(sqlerr.Warning, `cannot change owner of index "%s"`, relation.Name).WithHint("Change the ownership of the index's table, instead."))
		return e.change.CheckOwner(relation)
	}
	heir, err := e.role(st.Owner)
	if err != nil {
		return err
	}
	if relation.Kind == catalog.Sequence && relation.Of != 0 && heir != e.change.Catalog().Owner(relation) {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot change owner of sequence "%s"`, relation.Name).
			WithDetail(`Sequence "%s" is linked to table "%s".`, relation.Name, e.change.Catalog().ByID(relation.Of).Name)
	}
	if relation.Mirror != nil && heir != e.change.Catalog().Owner(relation) {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot change owner of table "%s"`, relation.Name).
			WithDetail(`It belongs to source "%s".`, e.change.Catalog().ByID(relation.Mirror.Source).Name).WithHint("Change the source's owner.")
	}
	if err := e.change.Transfer(relation, heir); err != nil || !relation.IsConnector() || !relation.Connector.ReachesOut() {
		return err
	}
	for _, table := range e.change.Catalog().Mirrors(relation) { // whoever controls the source controls their rows
		if err := e.change.Transfer(table, heir); err != nil {
			return err
		}
	}
	if err := connector.CheckPrivileges(relation, heir, e.change.Catalog()); err != nil {
		cause := sqlerr.From(err)
		return sqlerr.New(cause.Code, `role "%s" could not run %s "%s": %w`, e.draft.Name(heir), relation.Kind, relation.Name, cause).
			WithDetail("%s", cause.Detail).WithHint("%s", cause.Hint)
	}
	return nil
}

func (e editor) reassignOwned(st *pg.ReassignOwnedStmt) error {
	heir, err := e.role(st.Newrole)
	if err != nil {
		return err
	}
	return e.eachRole(st.Roles, func(role access.RoleID) error {
		e.change.EditDocuments().Reassign(role, heir)
		return e.draft.Reassign(role, heir, e.change.Container)
	})
}

func (e editor) dropOwned(st *pg.DropOwnedStmt) error {
	var doomed []*catalog.Relation
	var roles []access.RoleID
	err := e.eachRole(st.Roles, func(role access.RoleID) error {
		roles = append(roles, role)
		owned, err := e.draft.Disown(role)
		for _, id := range owned {
			if relation := e.change.Catalog().ByID(id); !slices.Contains(doomed, relation) {
				doomed = append(doomed, relation)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	cascade := st.Behavior == pg.DropBehavior_DROP_CASCADE
	if err := e.change.EditDocuments().Disown(roles, cascade); err != nil {
		return err
	}
	return e.change.Drop(doomed, cascade)
}
