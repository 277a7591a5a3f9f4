package database

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxConnectors bounds what each statement of DDL has to halt and start.
const maxConnectors = 1000

var connectorKinds = map[sqlfront.ObjectKind]catalog.Kind{sqlfront.DataSource: catalog.Source, sqlfront.DataSink: catalog.Sink}

// Connectors describes the sources and sinks.
func (db *Database) Connectors() []connector.Status { return db.connectors.Status() }

func (c *change) createConnector(st *sqlfront.CreateConnector) (err error) {
	relation, old := &catalog.Relation{}, c.catalog.Lookup(st.Name.Relname)
	if !st.OrReplace || old == nil {
		if relation, err = c.newRelation(connectorKinds[st.Kind], st.Name, st.IfNotExists); relation == nil {
			return err
		}
		if len(c.catalog.Connectors()) >= maxConnectors {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "there can be at most %d sources and sinks", maxConnectors)
		}
	} else if relation, err = c.findOwned(st.Kind, st.Name); err != nil {
		return err
	}
	relation = relation.Copy()
	if err := c.describeConnector(relation, old, st); err != nil {
		return err
	}
	switch c.mend(relation); {
	case old == nil:
		c.add(relation)
	case *old.Connector != *relation.Connector || !sameText(old.Query, relation.Query):
		c.put(relation)
	}
	return nil
}

// describeConnector gives a source or a sink its definition. old is the one that it replaces, or nil.
func (c *change) describeConnector(relation, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	into, err := c.inputStream(st.Into)
	if err != nil {
		return err
	}
	relation.Connector = &catalog.Connector{Into: into.Name, Paused: old != nil && old.Connector.Paused}
	relation.Query = &catalog.Query{TimeZone: c.at.Zone.Name(), Style: c.at.Style, Path: c.caller.Path, Time: c.at.Now, Uses: []uint64{into.ID}}
	if st.Kind == sqlfront.DataSource {
		err = c.defineSource(relation, old, st)
	} else {
		err = c.defineSink(relation, old, st)
	}
	if err != nil {
		return err
	}
	owner := c.caller.Current
	if old != nil {
		owner = c.catalog.Owner(old)
	}
	return checkConnectorRights(relation, owner, c.catalog)
}

func (c *change) inputStream(name *pg.RangeVar) (*catalog.Relation, error) {
	if _, err := Find(c.catalog, sqlfront.Stream, name); err != nil {
		return nil, sqlerr.From(err).WithHint("A source or a sink writes to a stream that was made by CREATE STREAM with a list of columns.")
	}
	return translate.Target(&pg.RangeVar{Schemaname: catalog.PublicSchema, Relname: name.Relname, Location: name.Location}, c.environment())
}

func (c *change) defineSource(source, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	options := catalog.Generator{Arrivals: catalog.Periodic, Sources: 1, Seed: c.at.Now ^ int64(source.ID)}
	if old != nil {
		options.Seed = old.Connector.Generator.Seed
	}
	source.Connector.Driver, source.Connector.Generator, source.Query.SQL = catalog.GeneratorDriver, options, st.Query.SQL()
	if err := c.setConnectorOptions(source, st.Options); err != nil {
		return err
	}
	env := c.environment()
	env.Path = c.caller.Path
	feed, err := translate.Generator(source, st.Query, env)
	if err != nil {
		return err
	}
	source.Query.Uses = append(source.Query.Uses, feed.Uses...)
	return checkWalks(source, feed)
}

func (c *change) defineSink(sink, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	from, err := Find(c.catalog, sqlfront.Stream, st.From)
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
	if err := c.setConnectorOptions(sink, st.Options); err != nil {
		return err
	}
	start := int64(1)
	if old != nil {
		start = old.Query.Starts[from.ID]
	} else if !c.isNew(from) {
		if start, err = c.db.engine.RetainedFrom(from); err != nil {
			return err
		}
	}
	q := sink.Query
	q.Uses, q.Starts, q.Columns = append(q.Uses, from.ID), map[uint64]int64{from.ID: start}, map[uint64][]string{}
	for _, column := range from.Columns {
		q.Columns[from.ID] = append(q.Columns[from.ID], column.Name)
	}
	_, _, err = planConnector(sink, c.catalog)
	return err
}

func (c *change) alterConnector(old *catalog.Relation, st *sqlfront.Alter) error {
	relation, changed := old.Copy(), *old.Connector
	relation.Connector, changed.Paused = &changed, st.Pause || changed.Paused && !st.Resume
	if err := c.setConnectorOptions(relation, st.Set); err != nil {
		return err
	}
	if changed.Generator.Sources > old.Connector.Generator.Sources {
		if _, _, err := planConnector(relation, c.catalog); err != nil {
			return err
		}
	}
	c.put(relation)
	return nil
}

// planConnector translates a stored source or sink, and gives what its expressions are to run in.
func planConnector(relation *catalog.Relation, among *catalog.Snapshot) (feed *translate.Feed, at eval.Env, err error) {
	at = eval.Env{Style: relation.Query.Style, Now: relation.Query.Time, Seed: uint64(relation.Query.Time) ^ relation.ID}
	if at.Zone, err = datetime.LoadZone(relation.Query.TimeZone); err != nil {
		return nil, at, err
	}
	env := Environment(among, &at)
	if relation.Kind == catalog.Sink {
		feed, err = translate.Sink(relation, env)
	} else if feed, err = translate.Generator(relation, nil, env); err == nil {
		err = checkWalks(relation, feed)
	}
	if err != nil {
		return nil, at, sqlerr.From(err).Elsewhere()
	}
	return feed, at, nil
}

// planAsOwner is planConnector for one that is about to run.
func planAsOwner(relation *catalog.Relation, among *catalog.Snapshot) (*translate.Feed, eval.Env, error) {
	if err := checkConnectorRights(relation, among.Owner(relation), among); err != nil {
		return nil, eval.Env{}, err
	}
	return planConnector(relation, among)
}

func checkConnectorRights(relation *catalog.Relation, owner access.RoleID, among *catalog.Snapshot) error {
	into := among.Lookup(relation.Connector.Into)
	if err := among.Check(owner, into, access.Insert); err != nil {
		return err
	}
	return among.CheckRead(owner, connectorReads(relation, into), among)
}

// connectorReads lists all that a connector uses, but for the stream that it writes to.
func connectorReads(relation, into *catalog.Relation) []uint64 {
	return slices.DeleteFunc(slices.Clone(relation.Query.Uses), func(id uint64) bool { return into != nil && id == into.ID })
}

// checkConnectors makes sure that the sources and sinks which use a changed relation would still work.
func (c *change) checkConnectors(changed *catalog.Relation) error {
	after := c.catalog.With(changed)
	for _, user := range after.Dependents(changed) {
		if !user.IsConnector() {
			continue
		}
		c.mend(user)
		if _, _, err := planConnector(user, after); err != nil {
			if err := c.tolerate(user, nil, errBreaks("change", changed, user, err)); err != nil {
				return err
			}
		}
	}
	return nil
}
