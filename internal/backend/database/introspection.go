package database

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// Viewer shows the engine as a role may see it, with the privileges that the role has in some catalog.
func (db *Database) Viewer(among *catalog.Snapshot, role access.RoleID, zone *datetime.Zone) sysview.Viewer {
	return sysview.NewViewer(db, db.engine, among, role, zone)
}

// SystemReader returns the function that gives a query the current rows of any system view, as a session sees them.
func (db *Database) SystemReader(query *graph.Graph, as *pgcatalog.Catalog, zone *datetime.Zone) func(*graph.System) []*train.Train {
	return func(scan *graph.System) []*train.Train {
		if rows, ok := db.Viewer(as.Snapshot, as.Role, zone).Read(scan); ok && scan.Sequence == 0 {
			return []*train.Train{rows}
		}
		return as.Read(scan, query)
	}
}

// Index describes the present definitions in PostgreSQL's terms.
func (db *Database) Index() *pgcatalog.Index {
	index := db.index.Load()
	if snapshot := db.Catalog(); index == nil || index.Snapshot != snapshot {
		index = db.newIndex(snapshot)
		db.index.Store(index)
	}
	return index
}

func (db *Database) newIndex(snapshot *catalog.Snapshot) *pgcatalog.Index {
	server := &pgcatalog.Server{
		Started: db.started, Views: sysview.Definitions(), SystemView: sysview.Columns, Options: storageOptions,
		Size: db.engine.Size, Rows: db.engine.Rows, RowsEver: db.engine.RowsEver, IndexScans: db.engine.IndexScans,
	}
	return pgcatalog.NewIndex(snapshot, server)
}

// storageOptions gives a relation's options as pg_class has them.
func storageOptions(relation *catalog.Relation, reader translate.Reader) []string {
	shown := relation
	if relation.Kind == catalog.DerivedStream {
		shown = withSlackOfInputs(relation, reader.Catalog)
	}
	options := slices.DeleteFunc(option.List(shown), func(set string) bool { return strings.HasPrefix(set, option.ToastPrefix) })
	for i, option := range options {
		name, value, _ := strings.Cut(option, " = ")
		options[i] = name + "=" + strings.ReplaceAll(strings.Trim(value, "'"), "''", "'")
	}
	if relation.Kind == catalog.DerivedStream { // so that pg_dump does not lose its query without a word
		if !relation.Options.ChoseCommitTime {
			options = append(options, "event_time="+relation.TimeName())
		}
		options = append(options, option.Query+"="+reader.ViewQuery(relation))
	}
	return options
}

// withSlackOfInputs gives a derived stream the slack that it needs once pg_dump has made an input stream of it. The bounds of windows
// come in order, and any other event time is about as far out of order as that of the streams from which it comes.
func withSlackOfInputs(stream *catalog.Relation, among *catalog.Snapshot) *catalog.Relation {
	if stream.Time == catalog.ByCommitTime || stream.Columns[stream.Time].Bound != nil {
		return stream
	}
	shown := stream.Copy()
	for _, input := range among.Upstream([]*catalog.Relation{stream}) {
		if input.Kind == catalog.Stream && input.Options.HasSlack && input.TimeKind().IsInteger() == stream.TimeKind().IsInteger() {
			shown.Options.Slack, shown.Options.HasSlack = max(shown.Options.Slack, input.Options.Slack), true
		}
	}
	return shown
}
