package dump

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/reach"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
)

// The names by which pg_dump makes itself known.
const (
	PgDumpApplication = "pg_dump"
	PgDumpCursor      = "_pg_dump_cursor" // by which it reads a table for --inserts
)

// PgDumpWarnings says what pg_dump is about to miss. There are none if the server has only what pg_dump can restore.
func PgDumpWarnings(among *catalog.Snapshot, role access.RoleID) []*sqlerr.Error {
	isUnknown := func(r *catalog.Relation) bool {
		return r.IsConnector() || r.Kind == catalog.Secret || r.Kind == catalog.Superbox || r.Kind == catalog.DerivedStream
	}
	objects := Objects(among)
	if !slices.ContainsFunc(objects, isUnknown) {
		return nil
	}
	warnings := []*sqlerr.Error{
		sqlerr.New(sqlerr.Warning, "pg_dump leaves out sources, sinks, secrets and superboxes, and writes a derived stream as an input stream").
			WithHint("aurora-sql dump writes everything."),
	}
	for _, r := range objects {
		if r.Kind != catalog.MaterializedView || !among.MayInspect(role, r) {
			continue
		}
		if stream := awaitedDerivedStream(r, among); stream != nil {
			warnings = append(warnings, sqlerr.New(sqlerr.Warning, `the results of %s "%s" may differ after a restore`, r.Kind, r.Label()).
				WithDetail(`It goes by the watermarks of derived stream "%s", which pg_dump cannot restore.`, stream.Label()))
		}
	}
	return warnings
}

// awaitedDerivedStream finds one that a view reads, if the view waits for watermarks.
func awaitedDerivedStream(view *catalog.Relation, among *catalog.Snapshot) *catalog.Relation {
	query, err := stored.Query(view, among)
	if err != nil || len(reach.Waiting(query.Graph)) == 0 {
		return nil
	}
	for _, id := range query.Graph.Scanned() {
		if stream := among.ByID(id); stream.Kind == catalog.DerivedStream {
			return stream
		}
	}
	return nil
}
