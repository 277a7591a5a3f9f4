package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func defineSink(c *staging.Change, sink, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	if st.Into != nil {
		if err := setTarget(c, sink, st.Into); err != nil {
			return err
		}
	}
	from, err := findSinkInput(c, sink, st.From)
	switch {
	case err != nil:
		return err
	case from.ID == sink.Connector.Into:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `sink "%s" would copy each row of stream "%s" for ever`, sink.Name, from.Name).
			At(st.Into.Location).WithHint("Have it read a derived stream that passes on only some rows.")
	case old != nil && old.Connector.From != from.ID:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `cannot change the %s that sink "%s" reads`, from.Target().Noun, sink.Name).
			At(st.From.Location).WithHint("Drop it and create it again.")
	case old != nil && old.Connector.SinceNow != st.SinceNow:
		return errCannotChange(old, "the SINCE NOW")
	}
	if err := setSinkInput(c, sink, old, from, st.Columns); err != nil {
		return err
	}
	if sink.Connector.ReachesOut() {
		return defineExternal(c, sink, old, st.Options)
	}
	if err := c.Options().SetConnector(sink, st.Options); err != nil {
		return err
	}
	_, _, err = stored.Connector(sink, c.Catalog())
	return err
}

// findSinkInput finds what a sink reads: a stream or, for a sink into another system, any stored relation.
func findSinkInput(c *staging.Change, sink *catalog.Relation, name *pg.RangeVar) (*catalog.Relation, error) {
	if !sink.Connector.ReachesOut() {
		from, err := c.Find(sqlfront.Stream, name)
		if err != nil {
			return nil, sqlerr.From(err).WithHint("A sink into a stream reads a stream. Make one with CREATE STREAM … AS.")
		}
		return from, nil
	}
	from, err := c.FindAny(sqlfront.Table, name)
	if err == nil && !from.IsStored() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `a sink cannot read %s "%s"`, from.Kind, from.Name).At(name.Location).
			WithHint("It reads a stream, a table or a materialized view. Store the rows with CREATE STREAM … AS or CREATE MATERIALIZED VIEW.")
	}
	return from, err
}

// setSinkInput records which columns of a relation a sink reads, and from which position. One that replaces another starts
// where that did, since it takes over its progress.
func setSinkInput(c *staging.Change, sink, old, from *catalog.Relation, names []string) error {
	columns, err := sinkColumns(from, names)
	if err != nil {
		return err
	}
	q, start := sink.Query, int64(1)
	if old != nil {
		start, q.Position, q.Contents = old.Query.Starts[from.ID], old.Query.Position, old.Query.Contents
	} else if !c.IsNew(from) {
		start, err = c.Engine().RetainedFrom(from)
	}
	sink.Connector.From, q.Uses, q.Starts = from.ID, append(q.Uses, from.ID), map[uint64]int64{from.ID: start}
	q.Seen = map[uint64][]catalog.BoundColumn{from.ID: columns}
	if old != nil && from.HasContents() { // the rows that it has sent would lack any other, and not match their retractions
		if q.Seen = old.Query.Seen; names != nil && !slices.Equal(names, deparse.SinkColumns(old, from)) {
			return errCannotChange(old, "the columns")
		}
	}
	return err
}

// sinkColumns gives those that a sink names, or else all of them.
func sinkColumns(from *catalog.Relation, names []string) ([]catalog.BoundColumn, error) {
	if names == nil {
		return from.BoundColumns(), nil
	}
	var places []int
	for _, name := range names {
		switch i := from.ColumnIndex(name); {
		case i < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, from.Name)
		case slices.Contains(places, i):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
		default:
			places = append(places, i)
		}
	}
	return lists.Pick(from.BoundColumns(), places), nil
}
