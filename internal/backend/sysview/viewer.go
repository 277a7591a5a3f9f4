package sysview

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/rejects"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// Engine is the engine's meters, before any privileges are applied.
type Engine interface {
	Streams() []monitor.StreamStatus
	Queries(zone *datetime.Zone) []monitor.QueryStatus
	Rejects() []rejects.Reject
}

// Database is the catalog and the connectors of the database that is viewed.
type Database interface {
	Catalog() *catalog.Snapshot
	Logged() *catalog.Snapshot
	Connectors() []connector.Status
}

// Viewer is the engine as one role may see it.
type Viewer struct {
	Catalog *catalog.Snapshot // which may include a transaction's uncommitted DDL
	Role    access.RoleID
	Zone    *datetime.Zone

	committed  *catalog.Snapshot
	db         Database
	engine     Engine
	systemView func(schema, name string) []graph.Column // Columns, to which the views cannot refer while they are initialized
}

// NewViewer looks at an engine with the privileges that a role has in some catalog.
func NewViewer(db Database, engine Engine, among *catalog.Snapshot, role access.RoleID, zone *datetime.Zone) Viewer {
	return Viewer{among, role, zone, db.Catalog(), db, engine, Columns}
}

// Reader writes stored texts for the default search path, under which the views of schema aurora give all names.
func (v Viewer) Reader() translate.Reader {
	return translate.Reader{Catalog: v.Catalog, SystemView: v.systemView, Zone: v.Zone}
}

// CheckViews makes sure that the role may read some system views, which are named with their schemas.
func (v Viewer) CheckViews(names ...string) error {
	for _, name := range names {
		if err := v.Catalog.Policy().Check(v.Role, access.SystemView(name), access.Select); err != nil {
			return err
		}
	}
	return nil
}

func (v Viewer) hasRightsOf(role access.RoleID) bool {
	return v.Catalog.Policy().HasRightsOf(v.Role, role)
}

// Streams lists the streams that the role may inspect.
func (v Viewer) Streams() (visible []monitor.StreamStatus) {
	streams := v.engine.Streams()
	changed, _ := v.Catalog.Since(v.committed)
	for _, r := range changed {
		if r.IsStream() && !slices.ContainsFunc(streams, func(s monitor.StreamStatus) bool { return s.Relation.ID == r.ID }) {
			streams = append(streams, monitor.StreamStatus{Relation: r, Watermark: train.Null(r.TimeKind().Type())})
		}
	}
	for _, s := range streams {
		if s.Relation = v.Catalog.ByID(s.Relation.ID); s.Relation != nil && v.Catalog.MayInspect(v.Role, s.Relation) {
			visible = append(visible, s)
		}
	}
	return visible
}

// relationOf finds the relation that a persistent query writes, or returns nil if the viewer's catalog lacks it.
func (v Viewer) relationOf(q monitor.QueryStatus) *catalog.Relation {
	if q.Relation == nil {
		return nil
	}
	return v.Catalog.ByID(q.Relation.ID)
}

// Queries lists all queries. For those that the role may not inspect, it gives the meters but neither text nor graph.
func (v Viewer) Queries() []monitor.QueryStatus {
	queries := slices.DeleteFunc(v.engine.Queries(v.Zone), func(q monitor.QueryStatus) bool { return q.Relation != nil && v.relationOf(q) == nil })
	for i := range queries {
		q := &queries[i]
		q.Graph = v.UnderPresentNames(q.Graph)
		q.Meters = v.Meters(q.Graph, q.Meters)
		visible := v.hasRightsOf(access.ReadAllStats) || v.hasRightsOf(q.Role)
		if relation := v.relationOf(*q); relation != nil {
			q.Relation = relation
			visible, q.SQL = v.Catalog.MayInspect(v.Role, relation), v.Reader().Restate(relation.Query, relation)
			if q.Failure != "" && relation.Query != nil && !v.MayRead(relation.Query.Uses) { // it may quote a row
				q.Failure = pgcatalog.HiddenText
			}
		}
		if !visible {
			q.SQL, q.WaitingFor, q.Graph = pgcatalog.HiddenText, "", nil
		}
		if q.RowFailure != "" && (q.Graph == nil || !v.MayRead(q.Graph.Scanned())) { // it may quote a row
			q.RowFailure = pgcatalog.HiddenText
		}
	}
	return queries
}

func (v Viewer) queriesWithGraphs() []monitor.QueryStatus {
	return slices.DeleteFunc(v.Queries(), func(q monitor.QueryStatus) bool { return q.Graph == nil })
}

// Connectors lists all connectors, and hides the last errors that the role may not see.
func (v Viewer) Connectors() []connector.Status {
	list := slices.DeleteFunc(v.db.Connectors(), func(c connector.Status) bool { return v.Catalog.ByID(c.Relation.ID) == nil })
	for i, c := range list {
		if list[i].Relation = v.Catalog.ByID(c.Relation.ID); list[i].Relation.Connector.Paused {
			list[i].State = connector.Paused
		}
		if c.LastError != "" && !v.MaySeeErrors(c.Relation) {
			list[i].LastError = pgcatalog.HiddenText
		}
	}
	return list
}

// MaySeeErrors reports whether the role may inspect a connector, and read the rows that its errors may quote. Those of
// another system are for the source's owner, and for the readers of what it writes.
func (v Viewer) MaySeeErrors(c *catalog.Relation) bool {
	quoted := connector.Reads(c, v.Catalog.ByID(c.Connector.Into))
	if c.Kind == catalog.Source && c.Connector.ReachesOut() && !v.Catalog.Policy().Owns(v.Role, c.Object()) {
		quoted = append(lists.Map(v.Catalog.Mirrors(c), func(table *catalog.Relation) uint64 { return table.ID }), c.Query.Uses...)
	}
	return v.Catalog.MayInspect(v.Role, c) && v.MayRead(quoted)
}

// Rejects lists the rejected rows that came only from relations which the role may read.
func (v Viewer) Rejects() (visible []rejects.Reject) {
	for _, reject := range v.engine.Rejects() {
		ownQuery := v.hasRightsOf(reject.Role)
		if !v.MayRead(reject.Inputs) || len(reject.Inputs) == 0 && !ownQuery {
			continue
		}
		if reject.Role != access.Public && !ownQuery && !v.hasRightsOf(access.ReadAllStats) {
			reject.Query = pgcatalog.HiddenText
		}
		visible = append(visible, reject)
	}
	return visible
}

// MayRead reports whether the role may select from all of some relations. The engine's rows can be newer than
// the viewer's catalog, so the role must not have lost the right since.
func (v Viewer) MayRead(relations []uint64) bool {
	logged := v.db.Logged()
	return mayRead(v.Catalog, v.Role, relations) && (logged == v.Catalog || logged.CheckRead(v.Role, relations, logged) == nil)
}

func mayRead(among *catalog.Snapshot, role access.RoleID, relations []uint64) bool {
	if among.Policy().IsSuperuser(role) {
		return true
	}
	dropped := slices.ContainsFunc(relations, func(id uint64) bool { return among.ByID(id) == nil })
	return !dropped && among.CheckRead(role, relations, among) == nil
}

// Meters withholds the figures of the boxes behind a security barrier, unless the role may read all that the
// query does. They would tell it how many hidden rows meet a condition of its choosing.
func (v Viewer) Meters(g *graph.Graph, meters []graph.Meter) []graph.Meter {
	if !slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool { return box.Barrier != 0 }) || v.MayRead(g.Scanned()) {
		return meters
	}
	meters = slices.Clone(meters)
	for id, box := range g.Boxes {
		if box.Barrier != 0 {
			meters[id] = graph.Meter{Withheld: true}
		}
	}
	return meters
}
