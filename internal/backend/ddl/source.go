package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/generator"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func defineSource(c *staging.Change, source, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	if isMirroring(source) {
		return defineMirroringSource(c, source, old, st)
	}
	if st.Into == nil {
		return sqlerr.New(sqlerr.SyntaxError, "a source of kind %s needs INTO", st.Driver).At(st.DriverLocation).
			WithHint("Write CREATE SOURCE name INTO stream FROM %s.", st.Driver)
	}
	if err := setTarget(c, source, st.Into); err != nil {
		return err
	}
	if st.Query != nil {
		source.Query.SQL = st.Query.SQL()
	}
	if !source.Connector.ReachesOut() {
		return defineGenerator(c, source, old, st)
	}
	if old != nil && old.Connector.Into != source.Connector.Into {
		return errCannotChange(old, "the target").At(st.Into.Location)
	}
	if err := defineExternal(c, source, old, st.Options); err != nil {
		return err
	}
	_, err := planSource(c, source, st.Query, translate.Source)
	return err
}

func defineMirroringSource(c *staging.Change, source, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	const hint = "It creates a table for each one that it mirrors. Make views over those."
	switch {
	case st.Into != nil:
		return sqlerr.New(sqlerr.SyntaxError, "a source of kind %s cannot have INTO", st.Driver).At(st.Into.Location).WithHint(hint)
	case st.Query != nil:
		return sqlerr.New(sqlerr.SyntaxError, "a source of kind %s cannot have AS SELECT", st.Driver).At(st.Query.Location).WithHint(hint)
	}
	return defineExternal(c, source, old, st.Options)
}

func defineGenerator(c *staging.Change, source, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	source.Connector.Generator = catalog.Generator{Arrivals: catalog.Periodic, Sources: 1, Seed: c.Eval().Now ^ int64(source.ID)}
	if old != nil {
		source.Connector.Generator.Seed = old.Connector.Generator.Seed
	}
	if err := c.Options().SetConnector(source, st.Options); err != nil {
		return err
	}
	plan, err := planSource(c, source, st.Query, translate.Generator)
	if err != nil {
		return err
	}
	return generator.CheckWalks(source, plan)
}

type sourcePlanner func(*catalog.Relation, *sqlfront.Query, *translate.Env) (*translate.ConnectorPlan, error)

// planSource translates a source's SELECT, and records the routines that it calls.
func planSource(c *staging.Change, source *catalog.Relation, query *sqlfront.Query, planner sourcePlanner) (*translate.ConnectorPlan, error) {
	plan, err := planner(source, query, c.Environment())
	if err == nil {
		source.Query.Uses, source.Query.Names = append(source.Query.Uses, plan.Uses...), plan.Names
	}
	return plan, err
}

// setTarget gives a connector the relation that it writes: an input stream or, for a source of another system, also a table.
func setTarget(c *staging.Change, writer *catalog.Relation, name *pg.RangeVar) error {
	kind, hint := sqlfront.Stream, "A source or a sink writes to a stream that was made by CREATE STREAM with a list of columns."
	if writer.Connector.ReachesOut() {
		hint = "A source writes to a table, or to a stream that was made by CREATE STREAM with a list of columns."
		if found := c.Lookup(name); found != nil && found.Kind == catalog.Table {
			kind = sqlfront.Table
		}
	}
	found, err := c.Find(kind, name)
	if err != nil {
		return sqlerr.From(err).WithHint("%s", hint)
	}
	into, err := translate.Target(&pg.RangeVar{Schemaname: found.Schema, Relname: name.Relname, Location: name.Location}, c.Environment())
	if err == nil {
		writer.Connector.Into, writer.Query.Uses = into.ID, append(writer.Query.Uses, into.ID)
	}
	return err
}
