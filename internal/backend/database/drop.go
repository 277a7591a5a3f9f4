package database

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func (c *change) dropPlain(drop *pg.DropStmt) error {
	names := make([]*pg.RangeVar, len(drop.Objects))
	for i, object := range drop.Objects {
		var err error
		if names[i], err = c.objectName(object); err != nil {
			return err
		}
	}
	return c.drop(objectKinds[drop.RemoveType], names, drop.MissingOk, drop.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func (c *change) drop(kind sqlfront.ObjectKind, names []*pg.RangeVar, ifExists, cascade bool) error {
	var doomed []*catalog.Relation
	for _, name := range names {
		relation, err := c.findOwned(kind, name)
		switch {
		case ifExists && (sqlerr.Is(err, missingCode(kind)) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
			c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		case err != nil:
			return err
		case !slices.Contains(doomed, relation):
			doomed = append(doomed, relation)
		}
	}
	return c.dropAll(doomed, cascade)
}

// dropAll drops relations and, with cascade, all that uses them, whoever owns it.
func (c *change) dropAll(doomed []*catalog.Relation, cascade bool) error {
	if len(doomed) == 0 {
		return nil
	}
	dependents := c.catalog.Dependents(doomed...)
	if len(dependents) > 0 && !cascade {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", listRelations(doomed)).
			WithDetail("It is used by %s.", listRelations(dependents)).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	if len(dependents) > 0 {
		c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %s", listRelations(dependents)))
	}
	c.remove(append(doomed, dependents...))
	return nil
}

func listRelations(relations []*catalog.Relation) string {
	items := make([]string, len(relations))
	for i, r := range relations {
		items[i] = fmt.Sprintf("%s %s", r.Kind, quotedName(r))
	}
	return strings.Join(items, ", ")
}
