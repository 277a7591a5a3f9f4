package environment

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/pgcatalog"
)

// introspection implements pgcatalog.Session, for views such as pg_settings and pg_stat_activity.
type introspection struct{ env *Env }

func (i introspection) Now() int64                        { return i.env.Now() }
func (i introspection) Statements() []pgcatalog.Statement { return i.env.session.Statements() }
func (i introspection) Cursors() []pgcatalog.Cursor       { return i.env.session.Cursors() }

func (i introspection) Settings() []pgcatalog.Setting {
	return i.env.session.Settings.Describe(i.env.Setting)
}

func (i introspection) Totals() pgcatalog.Totals {
	totals := i.env.session.Registry.Statistics().Totals()
	totals.Deadlocks = i.env.session.Database.Locks().Deadlocks()
	return totals
}

func (i introspection) WritesTo(table *catalog.Relation) pgcatalog.Writes {
	return i.env.session.Registry.Statistics().WritesTo(table)
}
