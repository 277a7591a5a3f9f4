package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxConnectors bounds the cost of DDL, since each commit of it halts and restarts every connector.
const maxConnectors = 1000

var connectorKinds = map[sqlfront.ObjectKind]catalog.Kind{sqlfront.DataSource: catalog.Source, sqlfront.DataSink: catalog.Sink}

func createConnector(c *staging.Change, st *sqlfront.CreateConnector) (err error) {
	relation, old := &catalog.Relation{}, c.Catalog().Lookup(st.Name.Relname)
	if !st.OrReplace || old == nil {
		if relation, err = c.NewRelation(connectorKinds[st.Kind], st.Name, st.IfNotExists); relation == nil {
			return err
		}
		if len(c.Catalog().Connectors()) >= maxConnectors {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "there can be at most %d sources and sinks", maxConnectors)
		}
	} else if relation, err = c.FindOwned(st.Kind, st.Name); err != nil {
		return err
	}
	relation = relation.Copy()
	if err := describeConnector(c, relation, old, st); err != nil {
		return err
	}
	switch c.MarkRepaired(relation); {
	case old == nil:
		c.Add(relation)
	case !old.Connector.Equal(relation.Connector) || !stored.SameText(old.Query, relation.Query):
		c.Put(relation)
	}
	return nil
}

// describeConnector gives a source or a sink its definition. old is the one that it replaces, or nil.
func describeConnector(c *staging.Change, relation, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	into, err := inputStream(c, st.Into)
	if err != nil {
		return err
	}
	relation.Connector = &catalog.Connector{Into: into.Name, Paused: old != nil && old.Connector.Paused}
	relation.Query = &catalog.Query{TimeZone: c.Eval().Zone.Name(), Style: c.Eval().Style, Path: c.Caller().Path, Time: c.Eval().Now, Uses: []uint64{into.ID}}
	if st.Kind == sqlfront.DataSource {
		err = defineSource(c, relation, old, st)
	} else {
		err = defineSink(c, relation, old, st)
	}
	if err != nil {
		return err
	}
	owner := c.Caller().Current
	if old != nil {
		owner = c.Catalog().Owner(old)
	}
	return connector.CheckPrivileges(relation, owner, c.Catalog())
}

func inputStream(c *staging.Change, name *pg.RangeVar) (*catalog.Relation, error) {
	if _, err := staging.Find(c.Catalog(), sqlfront.Stream, name); err != nil {
		return nil, sqlerr.From(err).WithHint("A source or a sink writes to a stream that was made by CREATE STREAM with a list of columns.")
	}
	return translate.Target(&pg.RangeVar{Schemaname: catalog.PublicSchema, Relname: name.Relname, Location: name.Location}, c.Environment())
}

func defineSource(c *staging.Change, source, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	options := catalog.Generator{Arrivals: catalog.Periodic, Sources: 1, Seed: c.Eval().Now ^ int64(source.ID)}
	if old != nil {
		options.Seed = old.Connector.Generator.Seed
	}
	source.Connector.Driver, source.Connector.Generator, source.Query.SQL = catalog.GeneratorDriver, options, st.Query.SQL()
	if err := c.Options().SetConnector(source, st.Options); err != nil {
		return err
	}
	env := c.Environment()
	env.Path = c.Caller().Path
	plan, err := translate.Generator(source, st.Query, env)
	if err != nil {
		return err
	}
	source.Query.Uses = append(source.Query.Uses, plan.Uses...)
	return connector.CheckWalks(source, plan)
}

func defineSink(c *staging.Change, sink, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	from, err := staging.Find(c.Catalog(), sqlfront.Stream, st.From)
	switch {
	case err != nil:
		return sqlerr.From(err).WithHint("A sink reads a stream. Make one with CREATE STREAM … AS.")
	case from.Name == sink.Connector.Into:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `sink "%s" would copy each row of stream "%s" for ever`, sink.Name, from.Name).
			At(st.Into.Location).WithHint("Have it read a derived stream that passes on only some rows.")
	case old != nil && old.Connector.From != from.Name:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `cannot change the stream that sink "%s" reads`, sink.Name).
			At(st.From.Location).WithHint("Drop it and create it again.")
	}
	sink.Connector.Driver, sink.Connector.From = catalog.StreamDriver, from.Name
	if err := c.Options().SetConnector(sink, st.Options); err != nil {
		return err
	}
	start := int64(1)
	if old != nil {
		start = old.Query.Starts[from.ID]
	} else if !c.IsNew(from) {
		if start, err = c.Engine().RetainedFrom(from); err != nil {
			return err
		}
	}
	q := sink.Query
	q.Uses, q.Starts, q.Columns = append(q.Uses, from.ID), map[uint64]int64{from.ID: start}, map[uint64][]string{}
	for _, column := range from.Columns {
		q.Columns[from.ID] = append(q.Columns[from.ID], column.Name)
	}
	_, _, err = stored.Connector(sink, c.Catalog())
	return err
}

func alterConnector(c *staging.Change, old *catalog.Relation, st *sqlfront.Alter) error {
	relation, changed := old.Copy(), *old.Connector
	relation.Connector, changed.Paused = &changed, st.Pause || changed.Paused && !st.Resume
	if err := c.Options().SetConnector(relation, st.Set); err != nil {
		return err
	}
	if changed.Generator.Sources > old.Connector.Generator.Sources {
		if _, _, err := stored.Connector(relation, c.Catalog()); err != nil {
			return err
		}
	}
	c.Put(relation)
	return nil
}
