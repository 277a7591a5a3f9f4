package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func dropPlain(c *staging.Change, st *pg.DropStmt) error {
	names := make([]*pg.RangeVar, len(st.Objects))
	for i, object := range st.Objects {
		var err error
		if names[i], err = c.ObjectName(object); err != nil {
			return err
		}
	}
	return drop(c, staging.ObjectKinds[st.RemoveType], names, st.MissingOk, st.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func drop(c *staging.Change, kind sqlfront.ObjectKind, names []*pg.RangeVar, ifExists, cascade bool) error {
	var doomed []*catalog.Relation
	for _, name := range names {
		relation, err := c.FindOwned(kind, name)
		switch {
		case ifExists && (sqlerr.Is(err, staging.MissingCode(kind)) || sqlerr.Is(err, sqlerr.InvalidSchemaName)):
			c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		case err != nil:
			return err
		case relation.Mirror != nil:
			return errDropMirror(c, relation).At(name.Location)
		case relation.Kind == catalog.Sequence && c.Catalog().IsIdentitySequence(relation):
			return sequence.ErrDropIdentity(c, relation)
		case !slices.Contains(doomed, relation):
			doomed = append(doomed, relation)
		}
	}
	return c.Drop(doomed, cascade)
}
