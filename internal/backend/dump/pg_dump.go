package dump

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// The names by which pg_dump makes itself known.
const (
	PgDumpApplication = "pg_dump"
	PgDumpCursor      = "_pg_dump_cursor" // by which it reads a table for --inserts
)

// PgDumpWarning says what pg_dump is about to miss. It is nil if the server has only what pg_dump can restore.
func PgDumpWarning(among *catalog.Snapshot) *sqlerr.Error {
	isUnknown := func(r *catalog.Relation) bool {
		return r.IsConnector() || r.Kind == catalog.Secret || r.Kind == catalog.Superbox || r.Kind == catalog.DerivedStream
	}
	if !slices.ContainsFunc(Objects(among), isUnknown) {
		return nil
	}
	return sqlerr.New(sqlerr.Warning, "pg_dump leaves out sources, sinks, secrets and superboxes, and writes a derived stream as an input stream").
		WithHint("aurora-sql dump writes everything.")
}
