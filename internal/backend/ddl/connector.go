package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
)

// maxConnectors bounds the cost of DDL, each commit of which looks at every connector.
const maxConnectors = 1000

var connectorKinds = map[sqlfront.ObjectKind]catalog.Kind{sqlfront.DataSource: catalog.Source, sqlfront.DataSink: catalog.Sink}

// MayProbe reports whether staging a statement may have to wait for another system.
func MayProbe(statement sqlfront.Statement) bool {
	switch st := statement.(type) {
	case *sqlfront.CreateConnector:
		return kinds.Find(catalog.Driver(st.Driver)) != nil
	case *sqlfront.Alter:
		return st.Kind.IsConnector() && (len(st.Set)+len(st.Reset) > 0 || st.Refresh)
	}
	return false
}

func createConnector(c *staging.Change, st *sqlfront.CreateConnector) (err error) {
	relation, old := &catalog.Relation{}, c.Occupant(st.Name)
	if !st.OrReplace || old == nil {
		if relation, err = c.NewRelation(connectorKinds[st.Kind], st.Name, st.IfNotExists); relation == nil {
			return err
		}
		if len(c.Catalog().Connectors()) >= maxConnectors {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "there can be at most %d sources and sinks", maxConnectors)
		}
	} else if relation, err = c.FindOwned(st.Kind, &pg.RangeVar{Schemaname: old.Schema, Relname: old.Name, Location: st.Name.Location}); err != nil {
		return err
	}
	relation = relation.Copy()
	if err := describeConnector(c, relation, old, st); err != nil {
		return err
	}
	if c.MarkRepaired(relation); old != nil && old.Connector.Equal(relation.Connector) && stored.SameText(old.Query, relation.Query) {
		return nil
	}
	return stageConnector(c, relation, old, st.Options)
}

// stageConnector stages a new or changed connector, once the system at its other end has agreed to any new options.
func stageConnector(c *staging.Change, relation, old *catalog.Relation, options []sqlfront.Option, refreshed ...*catalog.Relation) error {
	findings, err := probe(c, relation, old, options, refreshed)
	switch {
	case err != nil:
		return err
	case old == nil:
		c.Add(relation)
	default:
		c.Put(relation)
	}
	for _, notice := range findings.Notices {
		c.Notice(notice)
	}
	return setMirrors(c, relation, findings.Tables)
}

// describeConnector gives a source or a sink its definition, and checks all of it that can be checked within the server.
// old is the one that it replaces, or nil.
func describeConnector(c *staging.Change, relation, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	relation.Connector = &catalog.Connector{Driver: catalog.Driver(st.Driver), SinceNow: st.SinceNow, Paused: old != nil && old.Connector.Paused}
	relation.Query = &catalog.Query{TimeZone: c.Eval().Zone.Name(), Style: c.Eval().Style, Time: c.Eval().Now}
	if old != nil {
		relation.Connector.Timeline = old.Connector.Timeline
	} else if relation.Connector.ReachesOut() {
		relation.Connector.Timeline = c.Engine().Timeline()
	}
	if err := checkDriver(relation, old, st); err != nil {
		return err
	}
	define := defineSink
	if st.Kind == sqlfront.DataSource {
		define = defineSource
	}
	if err := define(c, relation, old, st); err != nil || relation.Connector.ReachesOut() {
		return err
	}
	return checkOwnersPrivileges(c, relation, old)
}

// checkOwnersPrivileges makes sure that a connector's owner may do all that it does. For a connector to another
// system that comes before its driver is asked anything.
func checkOwnersPrivileges(c *staging.Change, relation, old *catalog.Relation) error {
	owner := c.Caller().Current
	if old != nil {
		owner = c.Catalog().Owner(old)
	}
	return connector.CheckPrivileges(relation, owner, c.Catalog())
}

// errCannotChange refuses a change to something on which a connector's progress depends.
func errCannotChange(old *catalog.Relation, what string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot change "+what+` of %s "%s"`, append(args, old.Kind, old.Name)...).
		WithDetail("Its progress depends on that.").WithHint("Drop it and create it again.")
}

func alterConnector(c *staging.Change, old *catalog.Relation, st *sqlfront.Alter) error {
	relation, changed := old.CopyWithQuery(), *old.Connector
	relation.Connector, changed.Paused = &changed, st.Pause || changed.Paused && !st.Resume
	var err error
	switch {
	case st.Resume && changed.ReachesOut():
		changed.Timeline = c.Engine().Timeline()
	case st.Pause || st.Resume:
	case st.Refresh:
		return refreshMirrors(c, relation, old, st.Tables)
	case old.Connector.ReachesOut():
		err = alterExternal(c, relation, old, st)
	case len(st.Reset) > 0:
		err = sqlerr.Unsupported("RESET of a %s within the server", old.Kind).At(st.Reset[0].Location).WithHint("Use SET, or CREATE OR REPLACE.")
	default:
		if err = c.Options().SetConnector(relation, st.Set); err == nil && changed.Generator.Sources > old.Connector.Generator.Sources {
			_, _, err = stored.Connector(relation, c.Catalog())
		}
	}
	if err != nil {
		return err
	}
	return stageConnector(c, relation, old, st.Set)
}
