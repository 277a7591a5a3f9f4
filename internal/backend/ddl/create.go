package ddl

import (
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func createStream(c *staging.Change, st *sqlfront.CreateStream) error {
	switch {
	case st.Query != nil:
		return createDerived(c, streamDerivation(st))
	case st.OrReplace:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "only a stream that is defined by a query can be replaced").
			WithHint("Change an input stream with ALTER STREAM.")
	}
	return table.CreateStream(c, st)
}
