package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// refresh carries out REFRESH MATERIALIZED VIEW. A view is always current, so this has work to do only with, or after, WITH NO DATA.
func refresh(c *staging.Change, st *pg.RefreshMatViewStmt) error {
	view, err := c.FindOwned(sqlfront.MaterializedView, st.Relation)
	switch {
	case err != nil:
		return err
	case st.Concurrent && view.Unpopulated:
		return sqlerr.New(sqlerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case st.Concurrent && st.SkipData:
		return sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case view.Unpopulated && !st.SkipData:
		return rebuild.Populate(c, view)
	case !view.Unpopulated && st.SkipData:
		changed := view.Copy()
		changed.Unpopulated = true
		c.Put(changed)
	}
	return nil
}
