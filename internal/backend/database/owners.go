package database

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// findOwned finds a relation that the caller is to change.
func (c *change) findOwned(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	relation, err := Find(c.catalog, kind, name)
	if err != nil {
		return nil, err
	}
	return relation, c.checkOwner(relation)
}

func (c *change) checkOwner(relation *catalog.Relation) error {
	if err := c.policy().Check(c.caller.Current, access.Schema, access.Usage); err != nil {
		return err
	}
	return c.policy().CheckOwner(c.caller.Current, relation.Target())
}

// findLoosely is Find, except that TABLE stands for any relation, as in PostgreSQL's GRANT and OWNER TO.
func (c *change) findLoosely(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if relation := c.catalog.Lookup(name.Relname); kind == sqlfront.Table && relation != nil {
		kind = objectKind(relation)
	} else if kind == sqlfront.Table {
		kind = "RELATION" // for the message
	}
	return Find(c.catalog, kind, name)
}

// checkReads makes sure that the owner of a relation, which may be new, may read what its query names.
func (c *change) checkReads(relation *catalog.Relation, named []uint64) error {
	now, owner := c.catalog, c.caller.Current
	if now.ByID(relation.ID) != nil {
		owner = now.Owner(relation)
	}
	return now.CheckRead(owner, named, now)
}

// checkReplaceable keeps a new query from releasing stored rows that the old one had no right to read.
func (c *change) checkReplaceable(old *catalog.Relation) error {
	if err := c.checkOwner(old); err != nil {
		return err
	}
	if err := c.policy().Check(c.caller.Current, access.Schema, access.Create); err != nil {
		return err
	}
	now := c.catalog
	if c.policy().IsSuperuser(c.caller.Current) || !slices.ContainsFunc(append(now.Dependents(old), old), (*catalog.Relation).IsStored) {
		return nil
	}
	return now.CheckInputs(old)
}

func (c *change) alterOwner(d *access.Draft, st *sqlfront.AlterOwner) error {
	relation, err := c.findLoosely(st.Kind, st.Name)
	if st.IfExists && sqlerr.Is(err, sqlerr.UndefinedTable) {
		c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	} else if err != nil {
		return err
	}
	heir, err := c.role(st.Owner)
	if err != nil {
		return err
	}
	return d.Transfer(relation.Target(), heir)
}

func (c *change) reassignOwned(d *access.Draft, st *pg.ReassignOwnedStmt) error {
	heir, err := c.role(st.Newrole)
	if err != nil {
		return err
	}
	return c.eachRole(st.Roles, func(role access.RoleID) error {
		c.editDocuments().Reassign(role, heir)
		return d.Reassign(role, heir)
	})
}

func (c *change) dropOwned(d *access.Draft, st *pg.DropOwnedStmt) error {
	var doomed []*catalog.Relation
	var roles []access.RoleID
	err := c.eachRole(st.Roles, func(role access.RoleID) error {
		roles = append(roles, role)
		owned, err := d.Disown(role)
		for _, id := range owned {
			if relation := c.catalog.ByID(id); !slices.Contains(doomed, relation) {
				doomed = append(doomed, relation)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	cascade := st.Behavior == pg.DropBehavior_DROP_CASCADE
	if err := c.editDocuments().Disown(roles, cascade); err != nil {
		return err
	}
	return c.dropAll(doomed, cascade)
}
