package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

// Writes counts rows.
type Writes struct{ Inserted, Updated, Deleted int64 }

// Plus adds field to field.
func (w Writes) Plus(other Writes) Writes {
	return Writes{w.Inserted + other.Inserted, w.Updated + other.Updated, w.Deleted + other.Deleted}
}

// Totals is what clients have done since the server started.
type Totals struct {
	Sessions, Commits, Rollbacks, Deadlocks int64
	Writes
}

// never returns zeros for the counters of events that cannot happen here.
func never(columns ...string) constants {
	all := constants{}
	for _, column := range columns {
		all[column] = 0
	}
	return all
}

// statisticsSources leaves NULL the figures that are not counted, such as those of scans and of blocks.
func statisticsSources() map[string]source {
	// The history of a stream would count its rows a second time.
	stored := where(classesOfKind(tableKind, materializedKind), func(_ *Catalog, r *class) bool { return r.schema != catalog.HistorySchema })
	named := fields[*class]{"relid": classNumber, "schemaname": classSchema, "relname": className}
	database := constants{"datid": databaseOID, "datname": access.Database.Name}
	totals := func(c *Catalog) []Totals { return []Totals{c.Session.Totals()} }
	return map[string]source{
		"pg_stat_all_tables":    list(stored, named.plus(tableFigures())),
		"pg_stat_user_tables":   list(where(stored, isUsers), named.plus(tableFigures())),
		"pg_statio_all_tables":  list(stored, named),
		"pg_statio_user_tables": list(where(stored, isUsers), named),
		"pg_stat_database": list(totals, fields[Totals]{
			"numbackends":   func(c *Catalog, _ Totals) any { return len(c.Session.Backends()) },
			"stats_reset":   func(c *Catalog, _ Totals) any { return c.Started() },
			"sessions":      func(_ *Catalog, t Totals) any { return t.Sessions },
			"xact_commit":   func(_ *Catalog, t Totals) any { return t.Commits },
			"xact_rollback": func(_ *Catalog, t Totals) any { return t.Rollbacks },
			"deadlocks":     func(_ *Catalog, t Totals) any { return t.Deadlocks },
			"tup_inserted":  func(_ *Catalog, t Totals) any { return t.Inserted },
			"tup_updated":   func(_ *Catalog, t Totals) any { return t.Updated },
			"tup_deleted":   func(_ *Catalog, t Totals) any { return t.Deleted },
		}.with(database).with(never("conflicts", "temp_files", "temp_bytes"))),
		"pg_stat_database_conflicts": list(totals, fields[Totals]{}.with(database).
			with(never("confl_tablespace", "confl_lock", "confl_snapshot", "confl_bufferpin", "confl_deadlock"))),
	}
}

func tableFigures() fields[*class] {
	written := func(figure func(Writes) int64) func(*Catalog, *class) any {
		return func(c *Catalog, r *class) any {
			switch {
			case r.relation == nil || !c.mayInspect(r) || r.kind == materializedKind:
				return nil
			case r.relation.IsStream():
				return figure(Writes{Inserted: c.server.RowsEver(r.relation)})
			}
			return figure(c.Session.WritesTo(r.relation))
		}
	}
	return fields[*class]{
		"n_tup_ins": written(func(w Writes) int64 { return w.Inserted }),
		"n_tup_upd": written(func(w Writes) int64 { return w.Updated }),
		"n_tup_del": written(func(w Writes) int64 { return w.Deleted }),
		"n_live_tup": func(c *Catalog, r *class) any {
			if r.relation == nil || !c.mayInspect(r) {
				return nil
			}
			return when(c.server.Rows(r.relation))
		},
	}.with(never("n_tup_hot_upd", "n_dead_tup", "vacuum_count", "autovacuum_count", "analyze_count", "autoanalyze_count"))
}
