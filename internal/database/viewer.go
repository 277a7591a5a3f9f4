package database

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/access"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/pgcatalog"
)

// viewer is the engine as one role may see it in the system views.
type viewer struct {
	engine     *exec.Engine
	connectors *connector.Set
	catalog    *catalog.Snapshot
	role       access.RoleID
	zone       *datetime.Zone
}

func (v viewer) hasRightsOf(role access.RoleID) bool {
	return v.catalog.Policy().HasRightsOf(v.role, role)
}

func (v viewer) streams() []exec.StreamStatus {
	return slices.DeleteFunc(v.engine.Streams(), func(s exec.StreamStatus) bool { return !v.catalog.MayInspect(v.role, s.Relation) })
}

// queries lists them all. Of those that are not the role's business it gives only the figures, and no graph.
func (v viewer) queries() []exec.QueryStatus {
	queries := v.engine.Queries(v.zone)
	for i := range queries {
		q := &queries[i]
		visible := v.hasRightsOf(access.ReadAllStats) || v.hasRightsOf(q.Role)
		if relation := v.catalog.Lookup(q.Name); relation != nil {
			visible = v.catalog.MayInspect(v.role, relation)
			if q.Failure != "" && relation.Query != nil && !v.mayRead(relation.Query.Uses) { // it may quote a row
				q.Failure = pgcatalog.HiddenText
			}
		}
		if !visible {
			q.SQL, q.WaitingFor, q.Graph = pgcatalog.HiddenText, "", nil
		}
	}
	return queries
}

func (v viewer) queriesWithGraphs() []exec.QueryStatus {
	return slices.DeleteFunc(v.queries(), func(q exec.QueryStatus) bool { return q.Graph == nil })
}

// sourcesAndSinks lists them all, without the errors that are not the role's business or may quote a row that it may not read.
func (v viewer) sourcesAndSinks() []connector.Status {
	list := v.connectors.Status()
	for i, c := range list {
		reads := connectorReads(c.Relation, v.catalog.Lookup(c.Relation.Connector.Into))
		if c.LastError != "" && (!v.catalog.MayInspect(v.role, c.Relation) || !v.mayRead(reads)) {
			list[i].LastError = pgcatalog.HiddenText
		}
	}
	return list
}

// rejects lists the rejected rows that were made only of what the role may read.
func (v viewer) rejects() (visible []exec.Reject) {
	for _, reject := range v.engine.Rejects() {
		ownQuery := v.hasRightsOf(reject.Role)
		if !v.mayRead(reject.Inputs) || len(reject.Inputs) == 0 && !ownQuery {
			continue
		}
		if reject.Role != access.Public && !ownQuery && !v.hasRightsOf(access.ReadAllStats) {
			reject.Query = pgcatalog.HiddenText
		}
		visible = append(visible, reject)
	}
	return visible
}

func (v viewer) mayRead(relations []uint64) bool {
	if v.catalog.Policy().IsSuperuser(v.role) {
		return true
	}
	dropped := slices.ContainsFunc(relations, func(id uint64) bool { return v.catalog.ByID(id) == nil })
	return !dropped && v.catalog.CheckRead(v.role, relations, v.catalog) == nil
}
