package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// refresh carries out REFRESH MATERIALIZED VIEW. A view is always current, so all that can change is whether it may be read.
func refresh(c *staging.Change, st *pg.RefreshMatViewStmt) error {
	view, err := c.FindOwned(sqlfront.MaterializedView, st.Relation)
	switch {
	case err != nil:
		return err
	case st.Concurrent && view.Unpopulated:
		return sqlerr.New(sqlerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case st.Concurrent && st.SkipData:
		return sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case view.Unpopulated != st.SkipData:
		changed := view.Copy()
		changed.Unpopulated = st.SkipData
		c.Put(changed)
	}
	return nil
}
