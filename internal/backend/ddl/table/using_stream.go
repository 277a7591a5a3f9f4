package table

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

const streamMethod = "stream"

// createUsingStream stages a CREATE TABLE whose access method is stream. That is how the catalogs show a stream, and so how
// pg_dump writes one.
func createUsingStream(c *staging.Change, st *sqlfront.CreateTable) error {
	if st.OnCommit != pg.OnCommitAction_ONCOMMIT_NOOP {
		return sqlerr.Unsupported("ON COMMIT on a stream")
	}
	if err := checkStorage("", st.Tablespace); err != nil {
		return err
	}
	options := st.Options
	if at := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == option.Query }); at >= 0 {
		c.Notice(sqlerr.New(sqlerr.Warning, `stream "%s" is restored as an input stream, which its query no longer fills`, st.Name.Relname).
			WithDetail("The query was: %s", options[at].Text).WithHint("pg_dump cannot restore a derived stream. aurora-sql dump can."))
		options = slices.DeleteFunc(slices.Clone(options), func(o sqlfront.Option) bool {
			return o.Name == option.Query || strings.HasPrefix(o.Name, "qos_")
		})
	}
	return CreateStream(c, &sqlfront.CreateStream{
		Source: st.Source, Name: st.Name, IfNotExists: st.IfNotExists, Options: options, Columns: st.Columns, Constraints: st.Constraints,
	})
}
